"""How like the training texts each new text is."""

from dataclasses import replace

import numpy as np

from tweetsift.core.arrays import Floats
from tweetsift.core.errors import TweetsiftError
from tweetsift.ensemble.manifest import Manifest
from tweetsift.families.common.member import Texts, member_class
from tweetsift.text.probes import restore_cleaner


class Familiarity:
    def __init__(self, manifest: Manifest) -> None:
        if manifest.familiarity is None:
            raise TweetsiftError(
                f"{manifest.folder} cannot tell how familiar a text is; train it again with "
                "encoder_head.enabled: true"
            )
        manifest.verify(manifest.familiarity)
        family, _, name = manifest.familiarity.partition("/")
        self._clean = restore_cleaner(manifest.cleaning[family], manifest.folder)
        self._model = member_class(family).load(manifest.folder, name, manifest.task)

    def __call__(self, texts: Texts) -> Floats:
        """The share of training texts that are less like the others than each of these is."""
        if not len(texts):
            return np.empty(0)
        return self._model.scores(replace(texts, text=self._clean(texts.text)))[:, 0]
