"""Count word and character n-grams as scikit-learn does, with no Python loop over the texts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tweetsift.core import storage
from tweetsift.core.arrays import Ints
from tweetsift.core.tokens import Tokens

# One matrix for each kind of n-gram, "word" or "char": a row a text and a column a term.
Counts = dict[str, sparse.csr_array]


@dataclass(frozen=True)
class Ngrams:
    """Every n-gram in some texts, and who holds it: a text or, for characters, a distinct word."""

    terms: pa.ChunkedArray
    holders: Ints
    holder_count: int

    def count(self, vocabulary: pa.Array) -> sparse.csr_array:
        columns = pc.index_in(self.terms, vocabulary).fill_null(-1).to_numpy()
        known = columns >= 0
        places = self.holders[known], columns[known]
        shape = self.holder_count, len(vocabulary)
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape)


def word_ngrams(tokens: Tokens, shortest: int, longest: int) -> Ngrams:
    words, rows = tokens.distinct.take(tokens.ids), tokens.rows()
    terms, holders = [], [rows[:0]]
    for n in range(shortest, min(longest, len(words)) + 1):
        count = len(words) - n + 1
        in_one_text = rows[:count] == rows[n - 1 :]
        parts = [words.slice(k, count) for k in range(n)]
        joined = pc.binary_join_element_wise(*parts, " ") if n > 1 else words
        terms.append(joined.filter(in_one_text))
        holders.append(rows[:count][in_one_text])
    return Ngrams(pa.chunked_array(terms, pa.string()), np.concatenate(holders), len(tokens))


def char_ngrams(words: pa.Array, shortest: int, longest: int) -> Ngrams:
    """The n-grams of each word, with a space on either side of it."""
    padded = pc.binary_join_element_wise(" ", words, " ", "")
    lengths = pc.utf8_length(padded).to_numpy()
    size = int(pc.sum(pc.binary_length(padded), min_count=0).as_py())
    letters = padded.buffers()[2]
    # In UTF-8, every byte starts a character except those of the form 10xxxxxx.
    starts_character = np.frombuffer(letters, np.uint8, size) & 0xC0 != 0x80
    starts = np.append(np.flatnonzero(starts_character), size).astype(np.int32)
    word_at = np.repeat(np.arange(len(words), dtype=np.int32), lengths)

    short = np.flatnonzero(lengths < shortest).astype(np.int32)
    terms, holders = [padded.take(short)], [short]
    for n in range(shortest, min(longest, lengths.max(initial=0)) + 1):
        # Cutting the same bytes at every nth character, from each of n starts, copies nothing.
        for first in range(n):
            cuts = np.ascontiguousarray(starts[first::n])
            pieces = pa.StringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), letters)
            begins_in = word_at[first::n][: len(pieces)]
            in_one_word = begins_in == word_at[first + n - 1 :: n]
            terms.append(pieces.filter(in_one_word))
            holders.append(begins_in[in_one_word])
    return Ngrams(pa.chunked_array(terms), np.concatenate(holders), len(words))


@dataclass(frozen=True)
class Vocabulary:
    lengths: dict[str, list[int]]
    terms: dict[str, pa.Array]

    @classmethod
    def learn(cls, texts: pa.Array, lengths: dict[str, list[int]], min_df: int) -> Self:
        tokens = Tokens.words(texts)
        terms = {
            kind: pc.unique(_ngrams(tokens, kind, span).terms) for kind, span in lengths.items()
        }
        every = cls(lengths, terms)
        common = every.keep(
            {
                kind: np.flatnonzero(document_frequency(counts) >= min_df)
                for kind, counts in every.count(texts).items()
            }
        )
        return cls(lengths, {kind: kept.sort() for kind, kept in common.terms.items()})

    def keep(self, columns: dict[str, Ints]) -> Self:
        kept = {kind: terms.take(columns[kind]) for kind, terms in self.terms.items()}
        return type(self)(self.lengths, kept)

    def count(self, texts: pa.Array) -> Counts:
        tokens = Tokens.words(texts)
        counts = {
            kind: _ngrams(tokens, kind, span).count(self.terms[kind])
            for kind, span in self.lengths.items()
        }
        if "char" in counts:
            shape = len(tokens), len(tokens.distinct)
            ones = np.ones(len(tokens.ids), np.float32)
            words_in_text = sparse.csr_array((ones, tokens.ids, tokens.offsets), shape)
            counts["char"] = words_in_text @ counts["char"]
        return counts

    def save(self, folder: Path) -> None:
        storage.write_json(folder / "ngrams.json", self.lengths)
        for kind, terms in self.terms.items():
            storage.write_table(folder / f"{kind}-terms.parquet", pa.table({"term": terms}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        lengths = storage.read_json(folder / "ngrams.json")
        tables = {kind: storage.read_table(folder / f"{kind}-terms.parquet") for kind in lengths}
        return cls(lengths, {kind: storage.column(table, "term") for kind, table in tables.items()})


def _ngrams(tokens: Tokens, kind: str, span: list[int]) -> Ngrams:
    return word_ngrams(tokens, *span) if kind == "word" else char_ngrams(tokens.distinct, *span)


def document_frequency(counts: sparse.csr_array) -> Ints:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def write_counts(folder: Path, texts: pa.Array, lengths: dict[str, list[int]], min_df: int) -> None:
    """Each training fold prunes this vocabulary again, by its own rows."""
    vocabulary = Vocabulary.learn(texts, lengths, min_df)
    vocabulary.save(folder)
    for kind, matrix in vocabulary.count(texts).items():
        entries = {
            "column": pa.ListArray.from_arrays(matrix.indptr, matrix.indices),
            "count": pa.ListArray.from_arrays(matrix.indptr, matrix.data),
        }
        storage.write_table(folder / f"{kind}-counts.parquet", pa.table(entries))


def load_counts(folder: Path, vocabulary: Vocabulary) -> Counts:
    counts = {}
    for kind, terms in vocabulary.terms.items():
        table = storage.read_table(folder / f"{kind}-counts.parquet")
        columns, values = storage.column(table, "column"), storage.column(table, "count")
        parts = tuple(part.to_numpy() for part in (values.values, columns.values, columns.offsets))
        counts[kind] = sparse.csr_array(parts, (len(table), len(terms)))
    return counts
