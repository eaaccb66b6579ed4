"""Names for the kinds of array that modules pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Arrays = dict[str, NDArray[Any]]
# Class probabilities, one row a text, by the name of the model that gave them.
Members = dict[str, Floats]


def softmax(scores: Floats) -> Floats:
    # scipy.special has one, but importing it would slow every cold start.
    raised = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    probabilities: Floats = raised / raised.sum(axis=1, keepdims=True)
    return probabilities


def batches_of_equal_length(lengths: Ints, tokens_per_batch: int) -> list[Ints]:
    """Row numbers in batches that need no padding, so that no text can affect another."""
    order = np.argsort(lengths, kind="stable")
    distinct, starts = np.unique(lengths[order], return_index=True)
    batches: list[Ints] = []
    for length, rows in zip(distinct.tolist(), np.split(order, starts)[1:], strict=True):
        batches += np.array_split(rows, min(len(rows), -(-len(rows) * length // tokens_per_batch)))
    return batches
