"""Load a model's members, each with only the libraries that it needs."""

from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np
import pyarrow as pa

from tweetsift.core import paths
from tweetsift.core.arrays import Floats
from tweetsift.prediction.manifest import Manifest
from tweetsift.text.fingerprint import load_cleaner

_ROWS_PER_THREAD = 2000


class Model(Protocol):
    """What every family offers. The texts are already cleaned."""

    def predict_proba(self, texts: pa.Array, keywords: pa.Array) -> Floats: ...


class Member:
    """A model behind its family's cleaner, so that it takes raw text."""

    def __init__(self, manifest: Manifest, member: str) -> None:
        manifest.verify(member)
        self._family, _, name = member.partition("/")
        self._clean = load_cleaner(manifest.folder / paths.CLEANING, self._family)
        self._model = _load_model(manifest, self._family, name)

    def predict_proba(self, texts: pa.Array, keywords: pa.Array) -> Floats:
        # Arrow's and SciPy's kernels each use one core and release the GIL. The other families'
        # runtimes use every core already.
        threads = (
            min(pa.cpu_count(), len(texts) // _ROWS_PER_THREAD) if self._family == "bow" else 1
        )
        size = -(-len(texts) // max(threads, 1))

        def score(start: int) -> Floats:
            cleaned = self._clean(texts.slice(start, size))
            return self._model.predict_proba(cleaned, keywords.slice(start, size))

        if threads <= 1:
            return score(0)
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(score, range(0, len(texts), size))))


def _load_model(manifest: Manifest, family: str, name: str) -> Model:
    folder = manifest.folder
    if family == "bow":
        from tweetsift.families.bow.model import BowModel

        return BowModel.load(folder / paths.BOW, name)
    if family == "lstm":
        from tweetsift.families.lstm.model import LstmModel

        return LstmModel.load(folder / paths.LSTM)
    from tweetsift.families.encoder.frozen import FrozenEncoder
    from tweetsift.families.encoder.head import KernelHead
    from tweetsift.families.encoder.model import EncoderModel

    head = KernelHead.load(folder / paths.HEADS / f"{name}.safetensors")
    return EncoderModel(FrozenEncoder(folder / paths.ENCODERS / name), head)
