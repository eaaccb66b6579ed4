"""Count word and character n-grams as scikit-learn does, with no Python loop over the texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from tweetsift.core import storage
from tweetsift.core.arrays import Ints
from tweetsift.core.tokens import Tokens
from tweetsift.families.bow.keys import NO_NGRAM, KeyIndex, Runs
from tweetsift.families.bow.matrices import Block, count_pairs, document_frequency

# For each kind of n-gram, "word" or "char": a row a text and a column a term.
type Counts = dict[str, Block]


class _Pieces:
    """Some texts as runs of words, and their distinct words as runs of characters."""

    def __init__(self, texts: pa.Array) -> None:
        self.tokens = Tokens.words(texts)
        # A space on either side lets an n-gram tell the start or the end of a word.
        self.characters = Runs.of_characters(self.tokens.distinct, padding=" ")
        self.words = Runs.of_words(self.tokens, self.characters.keys())

    def runs(self, kind: str) -> Runs:
        return self.words if kind == "word" else self.characters

    def ngrams(self, kind: str, span: list[int]) -> Ints:
        # As in scikit-learn, a word that is too short for any n-gram counts as one itself.
        return self.runs(kind).ngrams(span[0], span[1], whole_if_short=kind == "char")

    def count(self, kind: str, ngrams: Ints, index: KeyIndex) -> Block:
        runs = self.runs(kind)
        known, columns = index.find(ngrams.ravel())
        holders = runs.owners.take(known, mode="wrap")
        counts = count_pairs(holders, columns, (len(runs), len(index)))
        if kind == "word":
            return Block(counts)
        shape = len(self.words), len(runs)
        return Block(count_pairs(self.words.owners, self.tokens.ids, shape), counts)

    def frequent_terms(self, kind: str, span: list[int], min_df: int) -> pa.Array:
        ngrams = self.ngrams(kind, span)
        keys, examples = np.unique(ngrams, return_index=True)
        keys, examples = keys[keys != NO_NGRAM], examples[keys != NO_NGRAM]
        counts = self.count(kind, ngrams, KeyIndex(keys)).whole()
        longer, starts = np.divmod(examples[document_frequency(counts) >= min_df], ngrams.shape[1])
        ends = starts + np.minimum(span[0] + longer, self.runs(kind).room()[starts])
        return self._spell(kind, zip(starts.tolist(), ends.tolist(), strict=True)).sort()

    def _spell(self, kind: str, spans: Iterable[tuple[int, int]]) -> pa.Array:
        if kind == "word":
            words = self.tokens.distinct.take(self.tokens.ids).to_pylist()
            return pa.array([" ".join(words[start:end]) for start, end in spans], pa.string())
        characters = "".join(f" {word} " for word in self.tokens.distinct.to_pylist())
        return pa.array([characters[start:end] for start, end in spans], pa.string())


@dataclass(frozen=True)
class Vocabulary:
    lengths: dict[str, list[int]]
    terms: dict[str, pa.Array]

    @classmethod
    def learn(cls, texts: pa.Array, lengths: dict[str, list[int]], min_df: int) -> Self:
        pieces = _Pieces(texts)
        terms = {kind: pieces.frequent_terms(kind, span, min_df) for kind, span in lengths.items()}
        return cls(lengths, terms)

    def keep(self, columns: dict[str, Ints]) -> Self:
        kept = {kind: terms.take(columns[kind]) for kind, terms in self.terms.items()}
        return type(self)(self.lengths, kept)

    def count(self, texts: pa.Array) -> dict[str, sparse.csr_array]:
        return {kind: block.whole() for kind, block in self.count_by_word(texts).items()}

    def count_by_word(self, texts: pa.Array) -> Counts:
        pieces = _Pieces(texts)
        return {
            kind: pieces.count(kind, pieces.ngrams(kind, span), self._indexes[kind])
            for kind, span in self.lengths.items()
        }

    @cached_property
    def _indexes(self) -> dict[str, KeyIndex]:
        def runs(kind: str, terms: pa.Array) -> Runs:
            return _Pieces(terms).words if kind == "word" else Runs.of_characters(terms)

        return {kind: KeyIndex(runs(kind, terms).keys()) for kind, terms in self.terms.items()}

    def save(self, folder: Path) -> None:
        storage.write_json(folder / "ngrams.json", self.lengths)
        for kind, terms in self.terms.items():
            storage.write_table(folder / f"{kind}-terms.parquet", pa.table({"term": terms}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        lengths = storage.read_json(folder / "ngrams.json")
        tables = {kind: storage.read_table(folder / f"{kind}-terms.parquet") for kind in lengths}
        return cls(lengths, {kind: storage.column(table, "term") for kind, table in tables.items()})


def write_counts(folder: Path, texts: pa.Array, lengths: dict[str, list[int]], min_df: int) -> None:
    """Each training fold prunes this vocabulary again, by its own rows."""
    vocabulary = Vocabulary.learn(texts, lengths, min_df)
    vocabulary.save(folder)
    for kind, block in vocabulary.count_by_word(texts).items():
        block.save(folder / f"{kind}-counts")


def load_counts(folder: Path, vocabulary: Vocabulary) -> Counts:
    return {kind: Block.load(folder / f"{kind}-counts") for kind in vocabulary.terms}
