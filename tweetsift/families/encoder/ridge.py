"""Kernel ridge regression through a sample of landmarks, so that time is linear in the rows."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from tweetsift.core.arrays import Floats
from tweetsift.families.encoder.kernel_head import CHUNK_ROWS, KernelHead


def blank_head(landmarks: Floats, gamma: float) -> KernelHead:
    sample = landmarks.astype(np.float32)
    return KernelHead(
        mean=sample.mean(axis=0),
        scale=spread_of(sample),
        landmarks=landmarks,
        gamma=np.array([gamma], np.float32),
        weights=np.empty(0),
        bias=np.empty(0),
    )


def spread_of(vectors: Floats) -> Floats:
    """Some encoders have a dimension that never varies."""
    spread = vectors.std(axis=0)
    return np.asarray(np.maximum(spread, 1e-2 * spread.mean() + 1e-12))


def fit_ridge(
    blanks: list[KernelHead], vectors: Floats, targets: list[Floats], weights: Floats, alpha: float
) -> list[KernelHead]:
    """One head for each blank and its targets. The blanks share landmarks, and so the work."""
    kernel = blanks[0]
    left = np.hstack(
        [each - blank.likeness(vectors) for blank, each in zip(blanks, targets, strict=True)]
    )
    bias, roots = np.average(left, 0, weights), np.sqrt(weights)[:, None]
    left = (left - bias) * roots
    products = np.zeros((len(kernel.landmarks), len(kernel.landmarks)))
    moments = np.zeros((len(kernel.landmarks), left.shape[1]))
    for start in range(0, len(vectors), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        near = kernel.nearness(vectors[rows]) * roots[rows]
        products += near.T @ near
        moments += near.T @ left[rows]
    roughness = kernel.nearness(kernel.landmarks)
    # Landmarks that the encoder cannot tell apart would make the system singular.
    roughness[np.diag_indices_from(roughness)] += 1e-3

    def solve(penalty: float) -> Floats:
        # The matrix is symmetric, and LAPACK works in place on its transpose.
        system = (products + penalty * roughness).T
        factor = linalg.cho_factor(system, overwrite_a=True, check_finite=False)
        return np.asarray(linalg.cho_solve(factor, moments, check_finite=False))

    # The best penalty follows the noise in the labels, which a first fit estimates.
    first = solve(1.0)
    explained = np.sum(first * (2 * moments - products @ first)) / max(np.sum(left**2), 1e-12)
    solved = solve(alpha * max(1 - float(explained), 0.02)).astype(np.float32)
    parts = zip(blanks, np.hsplit(solved, len(blanks)), np.split(bias, len(blanks)), strict=True)
    return [replace(blank, weights=weights, bias=bias) for blank, weights, bias in parts]
