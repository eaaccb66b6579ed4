"""A kernel classifier on each text's mean vector."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from tweetsift.core.arrays import Arrays, Floats

CHUNK_ROWS = 4096
# Least squares estimates probabilities, and near one half log-odds change four times as fast.
_TO_LOG_ODDS = 2


@dataclass(frozen=True)
class KernelHead:
    mean: Floats
    scale: Floats
    # Training vectors as the encoder gave them. A text is scored by how near it is to each.
    landmarks: Floats
    gamma: Floats
    weights: Floats
    bias: Floats

    @property
    def cost(self) -> float:
        return (self.landmarks.size + self.weights.size) / 1e6

    def scores(self, vectors: Floats) -> Floats:
        scores = [
            self.nearness(vectors[start : start + CHUNK_ROWS]) @ self.weights
            for start in range(0, len(vectors), CHUNK_ROWS)
        ]
        return _TO_LOG_ODDS * (np.concatenate(scores) + self.bias)

    def on_sphere(self, vectors: Floats) -> Floats:
        standard: Floats = (vectors - self.mean) / self.scale
        standard /= np.maximum(np.linalg.norm(standard, axis=1, keepdims=True), 1e-6)
        return standard

    def nearness(self, vectors: Floats) -> Floats:
        """The RBF kernel. On the unit sphere, a squared distance is 2 - 2 x the dot product."""
        kernel: Floats = self.on_sphere(vectors) @ self._landmarks_on_sphere.T
        kernel -= 1
        kernel *= 2 * self.gamma
        return np.exp(kernel, out=kernel)

    @cached_property
    def _landmarks_on_sphere(self) -> Floats:
        return self.on_sphere(self.landmarks)

    def arrays(self) -> Arrays:
        return {each.name: getattr(self, each.name) for each in fields(self)}
