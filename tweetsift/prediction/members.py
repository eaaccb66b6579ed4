"""Load a model's members, each with only the libraries that it needs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import ceil

import numpy as np
import pyarrow as pa

from tweetsift.core.arrays import Floats
from tweetsift.ensemble.manifest import Manifest
from tweetsift.families.common.member import Texts, member_class
from tweetsift.text.probes import restore_cleaner

_ROWS_PER_THREAD = 2000
# Larger arrays come fresh from the system each time, and filling their pages is slow.
_ROWS_PER_PART = 10_000


class LoadedMember:
    """A model behind its family's cleaner, so that it takes raw text."""

    def __init__(self, manifest: Manifest, member: str) -> None:
        manifest.verify(member)
        family, _, name = member.partition("/")
        self._task = manifest.task
        self._clean = restore_cleaner(manifest.cleaning[family], manifest.folder)
        self._model = member_class(family).load(manifest.folder, name, manifest.task)

    def scores(self, texts: Texts) -> Floats:
        return self._model.scores(replace(texts, text=self._clean(texts.text)))

    def evidence(self, texts: Texts) -> Floats:
        threads = min(pa.cpu_count(), len(texts) // _ROWS_PER_THREAD)
        count = max(threads, ceil(len(texts) / _ROWS_PER_PART))
        if count <= 1 or not self._model.uses_one_core:
            return self._evidence(texts)
        parts = map(texts.take, np.array_split(np.arange(len(texts)), count))
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(self._evidence, parts)))

    def _evidence(self, texts: Texts) -> Floats:
        return self._task.evidence(self.scores(texts))
