"""Names for the kinds of array that modules pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Arrays = dict[str, NDArray[Any]]
# Which classes each text has, or was given: a row a text and a column a class.
type Marks = NDArray[np.bool_]
# Scores, a row a text and a column a class, by the name of the member that gave them.
type Scores = dict[str, Floats]


def batches_of_equal_length(lengths: Ints, tokens_per_batch: int) -> list[Ints]:
    """Row numbers in batches that need no padding, so that no text can affect another."""
    order = np.argsort(lengths, kind="stable")
    distinct, starts = np.unique(lengths[order], return_index=True)
    batches: list[Ints] = []
    for length, rows in zip(distinct.tolist(), np.split(order, starts)[1:], strict=True):
        batches += np.array_split(rows, min(len(rows), -(-len(rows) * length // tokens_per_batch)))
    return batches
