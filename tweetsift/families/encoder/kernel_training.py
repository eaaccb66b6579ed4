"""Cross-validate a kernel head."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from tweetsift.core.arrays import Floats, Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.families.common.crossval import cross_validate
from tweetsift.families.encoder.kernel_head import CHUNK_ROWS, KernelHead
from tweetsift.families.encoder.settings import EncoderHead

Heads = dict[str, KernelHead]

_LANDMARKS = 3000, 8000


def train_kernel_head(
    name: str, vectors: Floats, labels: Labels, settings: EncoderHead, seed: int
) -> tuple[Heads, Scores]:
    def fit(rows: Ints) -> Heads:
        return {name: fit_head(vectors[rows], labels.take(rows), settings, seed)}

    def score(heads: Heads, rows: Ints) -> Scores:
        return {name: head.scores(vectors[rows]) for name, head in heads.items()}

    return cross_validate(fit, score, labels)


def fit_head(vectors: Floats, labels: Labels, settings: EncoderHead, seed: int) -> KernelHead:
    """Kernel ridge regression through a sample of landmarks, so that time is linear in the rows."""
    one_of_each_text = np.unique(labels.repeats, return_index=True)[1]
    count = settings.landmarks or np.clip(len(vectors) // 4, *_LANDMARKS)
    chosen = np.random.default_rng(seed).permutation(one_of_each_text)[:count]
    sample = vectors[chosen].astype(np.float32)
    spread = sample.std(axis=0)
    targets = labels.truth.astype(np.float64)
    head = KernelHead(
        mean=sample.mean(axis=0),
        # Some encoders have a dimension that never varies.
        scale=np.maximum(spread, 1e-2 * spread.mean() + 1e-12),
        landmarks=vectors[chosen],
        gamma=np.array([settings.gamma], np.float32),
        weights=np.empty(0),
        bias=targets.mean(axis=0),
    )
    products = np.zeros((len(sample), len(sample)))
    moments = np.zeros((len(sample), targets.shape[1]))
    for start in range(0, len(vectors), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        near = head.nearness(vectors[rows]).astype(np.float64)
        products += near.T @ near
        moments += near.T @ (targets[rows] - head.bias)
    roughness = head.nearness(sample)
    # Landmarks that the encoder cannot tell apart would make the system singular.
    roughness[np.diag_indices_from(roughness)] += 1e-3

    def solve(penalty: float) -> Floats:
        factor = linalg.cho_factor(
            products + penalty * roughness, overwrite_a=True, check_finite=False
        )
        return np.asarray(linalg.cho_solve(factor, moments, check_finite=False))

    # The best penalty follows the noise in the labels, which a first fit estimates.
    first = solve(1.0)
    explained = np.sum(first * (2 * moments - products @ first)) / np.sum(
        (targets - head.bias) ** 2
    )
    return replace(head, weights=solve(settings.alpha * max(1 - float(explained), 0.02)))
