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
    # A column for each class: where its name lies.
    directions: Floats | None = None

    @property
    def cost(self) -> float:
        return (self.landmarks.size + self.weights.size) / 1e6

    def scores(self, vectors: Floats) -> Floats:
        return _TO_LOG_ODDS * self.estimates(vectors)

    def estimates(self, vectors: Floats) -> Floats:
        """Of each class's probability, though they can fall outside 0 to 1."""
        near = [self.nearness(part) @ self.weights for part in _chunks(vectors)]
        return np.asarray(np.concatenate(near) + self.likeness(vectors) + self.bias)

    def likeness(self, vectors: Floats) -> Floats | float:
        if self.directions is None:
            return 0.0
        return np.concatenate([self.on_sphere(part) @ self.directions for part in _chunks(vectors)])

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
        found = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: array for name, array in found.items() if array is not None}


def _chunks(vectors: Floats) -> list[Floats]:
    return [vectors[start : start + CHUNK_ROWS] for start in range(0, len(vectors), CHUNK_ROWS)]
