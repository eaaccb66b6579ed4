"""Texts cut into words or characters."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.arrays import Ints


def all_bytes(texts: pa.Array) -> bytes:
    """The texts end to end, to see quickly what none holds. A slice gives its neighbours too."""
    return bytes(texts.buffers()[2] or b"")


def split_words(texts: pa.Array) -> pa.ListArray:
    """Like str.split, except that a blank text gives one empty word."""
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))


@dataclass(frozen=True)
class Tokens:
    distinct: pa.Array
    # Text n is made of distinct[ids[offsets[n] : offsets[n + 1]]].
    ids: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def rows(self) -> Ints:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    @classmethod
    def words(cls, texts: pa.Array) -> Self:
        return cls._from_lists(split_words(texts))

    @classmethod
    def characters(cls, texts: pa.Array) -> Self:
        return cls._from_lists(pa.array(map(list, texts.to_pylist()), pa.list_(pa.string())))

    @classmethod
    def _from_lists(cls, lists: pa.ListArray) -> Self:
        coded, offsets = lists.flatten().dictionary_encode(), lists.offsets.to_numpy()
        distinct, ids = coded.dictionary, coded.indices.to_numpy()
        # A blank text's one empty word is no token.
        for empty in (pc.binary_length(distinct).to_numpy() == 0).nonzero()[0]:
            distinct = pa.concat_arrays([distinct[:empty], distinct[empty + 1 :]])
            blanks = (ids == empty).nonzero()[0]
            offsets = offsets - blanks.searchsorted(offsets).astype(np.int32)
            ids = np.delete(ids - (ids > empty), blanks)
        return cls(distinct, ids, offsets)
