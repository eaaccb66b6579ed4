"""Fitted classifiers as plain arrays, which score without scikit-learn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from tweetsift.core.arrays import Arrays, Floats
from tweetsift.families.bow.matrices import Inputs, from_sparse_parts, sparse_parts

_KERNEL_CELLS = 20_000_000


@dataclass(frozen=True)
class Scorer:
    """Gives one score a class, on a scale that the ensemble calibrates."""

    kind: str
    arrays: Arrays

    @classmethod
    def linear(cls, weights: Floats, bias: Floats) -> Self:
        return cls("linear", {"weights": weights.astype(np.float32, order="C"), "bias": bias})

    @classmethod
    def kernel(cls, support: sparse.csr_array, weights: Floats, bias: Floats, gamma: float) -> Self:
        fitted = {"weights": weights, "bias": bias, "gamma": np.array([gamma])}
        return cls("kernel", sparse_parts(support) | fitted)

    @classmethod
    def trees(cls, booster_json: bytearray) -> Self:
        return cls("trees", {"json": np.frombuffer(booster_json, np.uint8)})

    @property
    def cost(self) -> float:
        """A kernel visits every stored entry. A linear model adds little to the counting."""
        return {"linear": 0.0, "trees": 5.0, "kernel": len(self.arrays.get("data", [])) / 4e4}[
            self.kind
        ]

    def __call__(self, inputs: Inputs) -> Floats:
        scores: Floats
        if self.kind == "trees":
            scores = self._tree_scores(inputs.whole)
        elif self.kind == "kernel":
            scores = self._kernel_scores(inputs.whole) + self.arrays["bias"]
        else:
            scores = inputs.times(self.arrays["weights"]) + self.arrays["bias"]
        return with_every_class(scores)

    def _kernel_scores(self, features: sparse.csr_array) -> Floats:
        support, gamma = from_sparse_parts(self.arrays), float(self.arrays["gamma"][0])
        step = max(1, _KERNEL_CELLS // max(1, support.shape[0]))
        return np.concatenate(
            [
                rbf_kernel(features[start : start + step], support, gamma) @ self.arrays["weights"]
                for start in range(0, features.shape[0], step)
            ]
        )

    def _tree_scores(self, features: sparse.csr_array) -> Floats:
        import xgboost

        # Its threads would hang in a forked child. A large batch is split between threads anyway.
        with xgboost.config_context(nthread=1):
            rows = xgboost.DMatrix(sparse.csr_matrix(features))
            margins = self._booster.predict(rows, output_margin=True)
        return np.reshape(margins, (features.shape[0], -1))

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.arrays["json"]))


def with_every_class(scores: Floats) -> Floats:
    """Two classes share one score, that of the second against the first."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def rbf_kernel(left: sparse.csr_array, right: sparse.csr_array, gamma: float) -> Floats:
    # Nearly every pair of texts shares a common term, and BLAS multiplies those far faster.
    common = np.bincount(right.indices, minlength=right.shape[1]) > right.shape[0] / 50
    kernel: Floats = left[:, common].toarray() @ right[:, common].toarray().T
    kernel += (left[:, ~common] @ right[:, ~common].T).toarray()
    kernel *= 2
    kernel -= squared_lengths(left)[:, None]
    kernel -= squared_lengths(right)
    kernel *= gamma
    return np.exp(kernel, out=kernel)


def squared_lengths(rows: sparse.csr_array) -> Floats:
    return np.asarray(rows.multiply(rows).sum(axis=1))
