"""Turn n-gram counts and keywords into a classifier's input, as learned from some rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tweetsift.core import storage
from tweetsift.core.arrays import Arrays, Floats, Ints
from tweetsift.core.tokens import all_bytes
from tweetsift.families.bow.matrices import (
    Block,
    Inputs,
    document_frequency,
    from_sparse_parts,
    holding,
    sparse_parts,
)
from tweetsift.families.bow.ngrams import Counts


def frequent_columns(counts: sparse.csr_array, min_df: int, max_features: int | None) -> Ints:
    columns = np.flatnonzero(document_frequency(counts) >= min_df)
    if not max_features:
        return columns
    by_use = np.argsort(-counts.sum(axis=0)[columns], kind="stable")
    return np.sort(columns[by_use[:max_features]])


def inverse_document_frequency(counts: sparse.csr_array) -> Floats:
    return np.asarray(
        1 + np.log((1 + counts.shape[0]) / (1 + document_frequency(counts)), dtype="f4")
    )


@dataclass(frozen=True)
class KeywordCoding:
    names: pa.Array
    # A row for each name, and a last one for every keyword that is missing or was never seen.
    rows: sparse.csr_array

    def __call__(self, keywords: pa.Array) -> Block:
        places = keyword_places(keywords, self.names)
        entries = np.ones(len(places), np.float32), places, np.arange(len(places) + 1, dtype="i4")
        return Block(sparse.csr_array(entries, (len(places), len(self.names) + 1)), self.rows)


def tidy_keywords(keywords: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(keywords))


def keyword_places(keywords: pa.Array, names: pa.Array) -> Ints:
    # New texts seldom have keywords.
    if not all_bytes(keywords):
        return np.full(len(keywords), len(names), np.int32)
    return np.asarray(pc.index_in(tidy_keywords(keywords), names).fill_null(len(names)))


@dataclass(frozen=True)
class Features:
    weighting: str
    idf: Arrays
    keywords: KeywordCoding

    def __call__(self, counts: Counts, coded_keywords: Block) -> Inputs:
        blocks = [self._weigh(block, self.idf[kind]) for kind, block in counts.items()]
        return Inputs([*blocks, coded_keywords])

    def _weigh(self, counts: Block, idf: Floats) -> Block:
        if self.weighting == "counts":
            return counts
        if self.weighting == "binary":
            return Block(counts.whole().sign())
        if self.weighting == "tfidf" or counts.inner is None:
            whole = counts.whole()
            return Block(_unit_rows(whole, _damped(whole) * idf.take(whole.indices)))
        # By word, a text is the sum of its words' vectors, scaled as if they shared no n-gram.
        texts, words = counts.outer, counts.inner
        values = _damped(words) * idf.take(words.indices)
        sizes = _row_sums(words, np.square(values)).take(texts.indices)
        return Block(_unit_rows(texts, _damped(texts), sizes), holding(words, values))

    def save(self, folder: Path) -> None:
        settings = {"weighting": self.weighting, "keywords": self.keywords.names.to_pylist()}
        storage.write_json(folder / "features.json", settings)
        storage.write_arrays(folder / "idf.safetensors", self.idf)
        storage.write_arrays(folder / "keywords.safetensors", sparse_parts(self.keywords.rows))

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = storage.read_json(folder / "features.json")
        rows = from_sparse_parts(storage.read_arrays(folder / "keywords.safetensors"))
        keywords = KeywordCoding(pa.array(settings["keywords"], pa.string()), rows)
        return cls(settings["weighting"], storage.read_arrays(folder / "idf.safetensors"), keywords)


def _damped(counts: sparse.csr_array) -> Floats:
    return np.asarray(np.log(counts.data) + 1)


def _unit_rows(
    cells: sparse.csr_array, values: Floats, sizes: Floats | float = 1.0
) -> sparse.csr_array:
    """`sizes` are the squared lengths of the vectors that the values multiply."""
    # Only a text with no known n-gram is shorter than 1.
    lengths = np.sqrt(np.maximum(_row_sums(cells, np.square(values) * sizes), 1))
    return holding(cells, values / lengths.repeat(cells.indptr[1:] - cells.indptr[:-1]))


def _row_sums(cells: sparse.csr_array, values: Floats) -> Floats:
    starts = cells.indptr[:-1]
    filled = starts < cells.indptr[1:]
    sums = np.zeros(len(starts), values.dtype)
    sums[filled] = np.add.reduceat(values, starts[filled])
    return sums
