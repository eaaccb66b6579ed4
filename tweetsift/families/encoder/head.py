"""A kernel classifier on an encoder's vectors."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, softmax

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

    def predict_proba(self, vectors: Floats) -> Floats:
        landmarks = self.on_sphere(self.landmarks)
        scores = [
            self.nearness(self.on_sphere(vectors[start : start + CHUNK_ROWS]), landmarks)
            @ self.weights
            for start in range(0, len(vectors), CHUNK_ROWS)
        ]
        return softmax(_TO_LOG_ODDS * (np.concatenate(scores) + self.bias))

    def on_sphere(self, vectors: Floats) -> Floats:
        standard: Floats = (vectors - self.mean) / self.scale
        standard /= np.maximum(np.linalg.norm(standard, axis=1, keepdims=True), 1e-6)
        return standard

    def nearness(self, points: Floats, landmarks: Floats) -> Floats:
        """The RBF kernel. On the unit sphere, a squared distance is 2 - 2 x the dot product."""
        return np.exp(2 * self.gamma * (points @ landmarks.T - 1))

    def save(self, path: Path) -> None:
        storage.write_arrays(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**storage.read_arrays(path))
