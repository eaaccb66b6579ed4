"""Texts as rows of token numbers."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core import storage
from tweetsift.core.arrays import Ints
from tweetsift.core.tokens import Tokens
from tweetsift.pretrained.subwords import Subwords

PADDING, UNKNOWN, FIRST_TOKEN = 0, 1, 2


@dataclass(frozen=True)
class Sequencer:
    kind: str
    length: int
    # Words or characters; subwords are the business of a pretrained tokenizer.
    vocabulary: pa.Array
    tokenizer: Path | None = None
    _subwords: Subwords | None = None

    @classmethod
    def learn(cls, texts: pa.Array, kind: str, length: int) -> Self:
        return cls(kind, length, _cut(texts, kind).distinct.sort())

    @classmethod
    def pretrained(cls, tokenizer: Path, length: int) -> Self:
        no_words = pa.array([], pa.string())
        return cls("subword", length, no_words, tokenizer, Subwords(tokenizer, length))

    @property
    def token_count(self) -> int:
        return FIRST_TOKEN + len(self.vocabulary if self._subwords is None else self._subwords)

    def __call__(self, texts: pa.Array) -> Ints:
        """Padded at the end. An empty text is one unknown token, since an LSTM needs a step."""
        if self._subwords is not None:
            encoded = self._subwords.encode(texts.to_pylist(), start_and_end=False)
            lists = pa.array(encoded, pa.list_(pa.int32()))
            tokens = Tokens(self.vocabulary, lists.values.to_numpy(), lists.offsets.to_numpy())
            numbers = tokens.ids + FIRST_TOKEN
        else:
            tokens = _cut(texts, self.kind)
            places = pc.index_in(tokens.distinct, self.vocabulary).fill_null(UNKNOWN - FIRST_TOKEN)
            numbers = places.to_numpy()[tokens.ids] + FIRST_TOKEN
        rows = tokens.rows()
        steps = np.arange(len(rows)) - tokens.offsets[rows]
        kept = steps < self.length
        sequences = np.full((len(tokens), steps[kept].max(initial=0) + 1), PADDING, np.int32)
        sequences[:, 0] = UNKNOWN
        sequences[rows[kept], steps[kept]] = numbers[kept]
        return sequences

    def save(self, folder: Path) -> None:
        notes = {"kind": self.kind, "length": self.length}
        storage.write_table(folder / "tokens.parquet", pa.table({"token": self.vocabulary}), notes)
        if self.tokenizer:
            shutil.copyfile(self.tokenizer, folder / "tokenizer.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        table = storage.read_table(folder / "tokens.parquet")
        notes = storage.notes_of(table)
        if notes["kind"] == "subword":
            return cls.pretrained(folder / "tokenizer.json", notes["length"])
        return cls(notes["kind"], notes["length"], storage.column(table, "token"))


def _cut(texts: pa.Array, kind: str) -> Tokens:
    return Tokens.words(texts) if kind == "word" else Tokens.characters(texts)


def lengths_of(sequences: Ints) -> Ints:
    return np.asarray(np.count_nonzero(sequences != PADDING, axis=1))
