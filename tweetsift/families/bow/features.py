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
from tweetsift.core.schema import Vectorizer
from tweetsift.families.bow.ngrams import Counts, document_frequency

# A keyword with this many rows is trusted as much as the overall class balance.
_SMOOTHING = 20
# Beside unit-length TF-IDF rows, a keyword at full weight would be leant on, and new text has none.
_KEYWORD_WEIGHT = {"tfidf": 0.3, "counts": 1.0, "binary": 1.0}


def frequent_columns(counts: Counts, settings: Vectorizer) -> dict[str, Ints]:
    kept: dict[str, Ints] = {}
    for kind, matrix in counts.items():
        columns = np.flatnonzero(document_frequency(matrix) >= settings.min_df)
        if settings.max_features:
            by_use = np.argsort(-matrix.sum(axis=0)[columns], kind="stable")
            columns = np.sort(columns[by_use[: settings.max_features]])
        kept[kind] = columns
    return kept


@dataclass(frozen=True)
class KeywordCoding:
    names: pa.Array
    # A row for each name, and a last one for every keyword that is missing or was never seen.
    rows: sparse.csr_array

    @classmethod
    def learn(cls, keywords: pa.Array, targets: Floats, settings: Vectorizer) -> Self:
        """`targets` has a row for each keyword, with a 1 in its class's column."""
        names = pc.unique(_tidy(keywords)).sort()
        names = names.filter(pc.not_equal(names, ""))[: 0 if settings.keyword == "none" else None]
        weight = _KEYWORD_WEIGHT[settings.weighting]
        if settings.keyword != "target":
            one_hot = sparse.eye_array(len(names) + 1, len(names), dtype=np.float32, format="csr")
            return cls(names, one_hot * weight)
        votes = np.zeros((len(names) + 1, targets.shape[1]))
        np.add.at(votes, _places(keywords, names), targets)
        votes[-1] = 0
        votes += _SMOOTHING * targets.mean(axis=0)
        return cls(
            names, sparse.csr_array(votes / votes.sum(axis=1, keepdims=True), dtype=np.float32)
        )

    def __call__(self, keywords: pa.Array) -> sparse.csr_array:
        return self.rows[_places(keywords, self.names)]


def _tidy(keywords: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(keywords))


def _places(keywords: pa.Array, names: pa.Array) -> Ints:
    return np.asarray(pc.index_in(_tidy(keywords), names).fill_null(len(names)))


@dataclass(frozen=True)
class Features:
    weighting: str
    idf: Arrays
    keywords: KeywordCoding

    @classmethod
    def learn(
        cls, counts: Counts, keywords: pa.Array, targets: Floats, settings: Vectorizer
    ) -> Self:
        idf = {
            kind: np.log((1 + len(targets)) / (1 + document_frequency(matrix)), dtype=np.float32)
            + 1
            for kind, matrix in counts.items()
        }
        return cls(settings.weighting, idf, KeywordCoding.learn(keywords, targets, settings))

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
