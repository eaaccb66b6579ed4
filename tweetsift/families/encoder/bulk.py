"""Encode many texts for training, with the saved encoder or on a GPU."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from tweetsift.core.arrays import Floats
from tweetsift.core.progress import bar
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.settings import Encoder
from tweetsift.pretrained import hub
from tweetsift.pretrained.extra import has_extra

_TEXTS_AT_ONCE = 2000
_CHECKED_TEXTS = 32
# Heads that learn from a GPU's vectors will be given the saved encoder's, so the two must be close.
_GREATEST_DISTANCE = 0.2


class Encodes(Protocol):
    name: str

    def means(self, texts: Texts) -> Floats: ...

    def tokens(self, texts: Texts, layer: int) -> list[Floats]: ...


def on_device(saved: FrozenEncoder, settings: Encoder, device: str, texts: Texts) -> Encodes:
    if device == "cpu":
        return saved
    if not has_extra():
        return _on_cpu(saved, "a GPU needs the finetune extra")
    from tweetsift.pretrained.devices import find_gpu

    if not (gpu := find_gpu()):
        return _on_cpu(saved, "PyTorch finds no GPU")
    from tweetsift.families.encoder.gpu import GpuEncoder

    source = hub.find(settings.model, settings.revision, f"encoders.{saved.name}")
    encoder = GpuEncoder(saved, source, settings, gpu)
    sample = texts.take(np.random.default_rng(0).permutation(len(texts))[:_CHECKED_TEXTS])
    sample = Texts.without_keywords(sample.text)
    distances = [
        distance(*(np.concatenate(each.tokens(sample, layer)) for each in (saved, encoder)))
        for layer in sorted(settings.token_layers)
    ]
    apart = np.max([*distances, distance(saved.means(sample), encoder.means(sample))])
    if not apart <= _GREATEST_DISTANCE:
        advice = f"try encoders.{saved.name}.precision: float32"
        return _on_cpu(saved, f"the GPU's vectors are too far from those for predicting; {advice}")
    print(f"Encoding with {saved.name} on {gpu}.", flush=True)
    return encoder


def _on_cpu(saved: FrozenEncoder, reason: str) -> FrozenEncoder:
    print(f"Encoding with {saved.name} on the CPU, because {reason}.", flush=True)
    return saved


def distance(found: Floats, exact: Floats) -> float:
    """The heads standardise their input, so the difference is set against the vectors' spread."""
    exact = exact.astype(np.float32)
    spread = float(np.linalg.norm(exact - exact.mean(axis=0)))
    return float(np.linalg.norm(found - exact)) / max(spread, 1e-12)


def in_parts(texts: Texts, what: str) -> Iterator[Texts]:
    """Token vectors are large, so each part forgets those of the one before."""
    with bar(what, "texts", len(texts)) as progress:
        for start in range(0, len(texts) or 1, _TEXTS_AT_ONCE):
            part = texts.text.slice(start, _TEXTS_AT_ONCE)
            yield Texts.without_keywords(part, texts.cache)
            progress.update(len(part))


def mean_vectors(encoder: Encodes, texts: Texts) -> Floats:
    parts = in_parts(texts, f"Encoding with {encoder.name}")
    return np.concatenate([encoder.means(part) for part in parts])
