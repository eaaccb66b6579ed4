"""How like the training texts each new text is."""

import numpy as np

from tweetsift.core.arrays import Floats
from tweetsift.core.errors import TweetsiftError
from tweetsift.ensemble.manifest import Manifest
from tweetsift.families.common.member import Texts
from tweetsift.prediction.members import LoadedMember


class Familiarity:
    def __init__(self, manifest: Manifest) -> None:
        if manifest.familiarity is None:
            raise TweetsiftError(
                f"{manifest.folder} cannot tell how familiar a text is; train it again with "
                "encoder_head.enabled: true"
            )
        self._gauge = LoadedMember(manifest, manifest.familiarity)

    def __call__(self, texts: Texts) -> Floats:
        """The share of training texts that are less like the others than each of these is."""
        if not len(texts):
            return np.empty(0)
        return self._gauge.scores(texts)[:, 0]
