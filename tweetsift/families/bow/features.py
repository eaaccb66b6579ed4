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
from tweetsift.families.bow.ngrams import Counts, document_frequency


def frequent_columns(counts: Counts, min_df: int, max_features: int | None) -> dict[str, Ints]:
    kept: dict[str, Ints] = {}
    for kind, matrix in counts.items():
        columns = np.flatnonzero(document_frequency(matrix) >= min_df)
        if max_features:
            by_use = np.argsort(-matrix.sum(axis=0)[columns], kind="stable")
            columns = np.sort(columns[by_use[:max_features]])
        kept[kind] = columns
    return kept


@dataclass(frozen=True)
class KeywordCoding:
    names: pa.Array
    # A row for each name, and a last one for every keyword that is missing or was never seen.
    rows: sparse.csr_array

    def __call__(self, keywords: pa.Array) -> sparse.csr_array:
        return self.rows[keyword_places(keywords, self.names)]


def tidy_keywords(keywords: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(keywords))


def keyword_places(keywords: pa.Array, names: pa.Array) -> Ints:
    return np.asarray(pc.index_in(tidy_keywords(keywords), names).fill_null(len(names)))


@dataclass(frozen=True)
class Features:
    weighting: str
    idf: Arrays
    keywords: KeywordCoding

    @classmethod
    def learn(cls, counts: Counts, weighting: str, keywords: KeywordCoding) -> Self:
        idf = {
            kind: 1 + np.log((1 + matrix.shape[0]) / (1 + document_frequency(matrix)), dtype="f4")
            for kind, matrix in counts.items()
        }
        return cls(weighting, idf, keywords)

    def __call__(self, counts: Counts, coded_keywords: sparse.csr_array) -> sparse.csr_array:
        blocks = [self._weigh(matrix, self.idf[kind]) for kind, matrix in counts.items()]
        return sparse.hstack([*blocks, coded_keywords], format="csr")

    def _weigh(self, counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
        def holding(values: Floats) -> sparse.csr_array:
            return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)

        if self.weighting != "tfidf":
            return holding(np.sign(counts.data)) if self.weighting == "binary" else counts
        values = np.log(counts.data)
        values += 1
        values *= idf[counts.indices]
        norms = np.sqrt(holding(np.square(values)) @ np.ones_like(idf))
        values /= np.repeat(norms, np.diff(counts.indptr))
        return holding(values)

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


def sparse_parts(matrix: sparse.csr_array) -> Arrays:
    parts = {name: getattr(matrix, name) for name in ("data", "indices", "indptr")}
    return parts | {"shape": np.array(matrix.shape)}


def from_sparse_parts(parts: Arrays) -> sparse.csr_array:
    entries = parts["data"], parts["indices"], parts["indptr"]
    matrix = sparse.csr_array(entries, tuple(parts["shape"]))
    # SciPy's kernels trust the indices, and a model may come from anyone.
    matrix.check_format()
    return matrix
