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
            return Block(_unit_rows(_damped(counts.whole(), idf), np.ones_like(idf)))
        # By word, a text is the sum of its words' vectors, scaled as if they shared no n-gram.
        words = _damped(counts.inner, idf)
        sizes = _squared_lengths(words, np.ones_like(idf))
        return Block(_unit_rows(_damped(counts.outer), sizes), words)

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


def _damped(counts: sparse.csr_array, idf: Floats | None = None) -> sparse.csr_array:
    values = np.log(counts.data)
    values += 1
    if idf is not None:
        values *= idf.take(counts.indices)
    return holding(counts, values)


def _squared_lengths(rows: sparse.csr_array, column_sizes: Floats) -> Floats:
    return np.asarray(holding(rows, np.square(rows.data)) @ column_sizes)


def _unit_rows(rows: sparse.csr_array, column_sizes: Floats) -> sparse.csr_array:
    # Only a text with no known n-gram is shorter than 1.
    lengths = np.sqrt(np.maximum(_squared_lengths(rows, column_sizes), 1))
    return holding(rows, rows.data / lengths.repeat(rows.indptr[1:] - rows.indptr[:-1]))
