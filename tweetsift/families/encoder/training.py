"""Cross-validate one head for each encoder."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from tweetsift.core.arrays import Floats, Ints, Members
from tweetsift.core.schema import EncoderHead
from tweetsift.data.labels import Labels
from tweetsift.families.crossval import cross_validate
from tweetsift.families.encoder.head import CHUNK_ROWS, KernelHead

Heads = dict[str, KernelHead]

_LANDMARKS = 3000, 8000


def train_heads(
    vectors: dict[str, Floats], labels: Labels, settings: EncoderHead, seed: int
) -> tuple[Heads, Members]:
    def fit(rows: Ints) -> Heads:
        return {
            name: fit_head(each[rows], labels.take(rows), settings, seed)
            for name, each in vectors.items()
        }

    def predict(heads: Heads, rows: Ints) -> Members:
        return {name: head.predict_proba(vectors[name][rows]) for name, head in heads.items()}

    return cross_validate(fit, predict, labels, len(next(iter(vectors.values()))))


def fit_head(vectors: Floats, labels: Labels, settings: EncoderHead, seed: int) -> KernelHead:
    """Kernel ridge regression through a sample of landmarks, so that time is linear in the rows."""
    one_of_each_group = np.unique(labels.groups, return_index=True)[1]
    count = settings.landmarks or np.clip(len(vectors) // 4, *_LANDMARKS)
    chosen = np.random.default_rng(seed).permutation(one_of_each_group)[:count]
    sample = vectors[chosen].astype(np.float32)
    spread = sample.std(axis=0)
    targets = np.eye(len(labels.classes))[labels.codes]
    head = KernelHead(
        mean=sample.mean(axis=0),
        # Some encoders have a dimension that never varies.
        scale=np.maximum(spread, 1e-2 * spread.mean() + 1e-12),
        landmarks=vectors[chosen],
        gamma=np.array([settings.gamma], np.float32),
        weights=np.empty(0),
        bias=targets.mean(axis=0),
    )
    landmarks = head.on_sphere(sample)
    products = np.zeros((len(landmarks), len(landmarks)))
    moments = np.zeros((len(landmarks), targets.shape[1]))
    for start in range(0, len(vectors), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        near = head.nearness(head.on_sphere(vectors[rows]), landmarks).astype(np.float64)
        products += near.T @ near
        moments += near.T @ (targets[rows] - head.bias)
    roughness = head.nearness(landmarks, landmarks)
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
