"""Sparse matrices with a row a text, kept in the parts that are quickest to multiply."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from tweetsift.core import storage
from tweetsift.core.arrays import Arrays, Floats, Ints


@dataclass(frozen=True)
class Block:
    """The matrix `outer @ inner`, or `outer` alone.

    A text's character n-grams are those of its words. With the texts' words in `outer` and each
    word's n-grams in `inner`, a word is worked on once however often it is used.
    """

    outer: sparse.csr_array
    inner: sparse.csr_array | None = None

    @property
    def width(self) -> int:
        return int((self.outer if self.inner is None else self.inner).shape[1])

    def whole(self) -> sparse.csr_array:
        return self.outer if self.inner is None else self.outer @ self.inner

    def take(self, rows: Ints) -> Self:
        return replace(self, outer=self.outer[rows])

    def keep(self, columns: Ints) -> Self:
        if self.inner is None:
            return replace(self, outer=self.outer[:, columns])
        return replace(self, inner=self.inner[:, columns])

    def times(self, weights: Floats) -> Floats:
        return np.asarray(self.outer @ (weights if self.inner is None else self.inner @ weights))

    def transposed_times(self, values: Floats) -> Floats:
        found = self.outer.T @ values
        return np.asarray(found if self.inner is None else self.inner.T @ found)

    def save(self, folder: Path) -> None:
        for name, matrix in vars(self).items():
            if matrix is not None:
                storage.write_arrays(folder / f"{name}.safetensors", sparse_parts(matrix))

    @classmethod
    def load(cls, folder: Path) -> Self:
        files = folder.glob("*.safetensors")
        return cls(**{file.stem: from_sparse_parts(storage.read_arrays(file)) for file in files})


@dataclass(frozen=True)
class Inputs:
    """A classifier's input: blocks side by side."""

    blocks: list[Block]

    @cached_property
    def whole(self) -> sparse.csr_array:
        return sparse.hstack([block.whole() for block in self.blocks], format="csr")

    def squared(self) -> Inputs:
        """Each cell squared, were no n-gram in two of a text's words."""
        return Inputs(
            [
                Block(block.outer.power(2), None if block.inner is None else block.inner.power(2))
                for block in self.blocks
            ]
        )

    def times(self, weights: Floats) -> Floats:
        spans = pairwise(accumulate((block.width for block in self.blocks), initial=0))
        parts = zip(self.blocks, spans, strict=True)
        return np.asarray(sum(block.times(weights[start:end]) for block, (start, end) in parts))

    def transposed_times(self, values: Floats) -> Floats:
        return np.concatenate([block.transposed_times(values) for block in self.blocks])


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each row is paired with each column. SciPy's own way is far slower for one text."""
    # A cell's number holds its row and then its column. Narrow numbers sort twice as fast.
    bits = shape[1].bit_length()
    kind: Any = np.uint32 if shape[0] << bits < 2**32 else np.uint64
    cells = rows.astype(kind) << bits | columns.astype(kind)
    cells.sort()
    changes = np.ones(len(cells) + 1, bool)
    np.not_equal(cells[1:], cells[:-1], out=changes[1:-1])
    edges = changes.nonzero()[0]
    cells, counts = cells.take(edges[:-1]), (edges[1:] - edges[:-1]).astype(np.float32)
    starts = cells.searchsorted(np.arange(shape[0] + 1, dtype=kind) << bits).astype(np.int32)
    return sparse.csr_array((counts, (cells & 2**bits - 1).astype(np.int32), starts), shape)


def holding(matrix: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """The matrix with other values in the same cells."""
    other = copy(matrix)
    other.data = values
    return other


def document_frequency(counts: sparse.csr_array) -> Ints:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def sparse_parts(matrix: sparse.csr_array) -> Arrays:
    parts = {name: getattr(matrix, name) for name in ("data", "indices", "indptr")}
    return parts | {"shape": np.array(matrix.shape)}


def from_sparse_parts(parts: Arrays) -> sparse.csr_array:
    entries = parts["data"], parts["indices"], parts["indptr"]
    matrix = sparse.csr_array(entries, tuple(parts["shape"]))
    # SciPy's kernels trust the indices, and a model may come from anyone.
    matrix.check_format()
    return matrix
