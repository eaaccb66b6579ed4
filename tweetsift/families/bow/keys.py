"""N-grams as 64-bit hashes, which NumPy can make and look up without cutting any text.

Keys are never saved. An unknown n-gram is taken for one of a million terms about once in 10^13.
"""

from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.arrays import Ints
from tweetsift.core.tokens import Tokens

# Any two unrelated odd numbers would do.
_CHARACTER_BASE, _WORD_BASE = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)

# In place of a key, where an n-gram would pass the end of its run.
NO_NGRAM = 0


class Runs:
    """Runs of characters or of words. A key is the sum of each nth symbol times base ** n."""

    def __init__(self, symbols: Ints, offsets: Ints, base: np.uint64) -> None:
        # Run n is symbols[offsets[n] : offsets[n + 1]].
        self.symbols, self.offsets, self.base = symbols, offsets, base
        self.lengths = offsets[1:] - offsets[:-1]
        # The run that each symbol is in.
        self.owners = np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    @classmethod
    def of_characters(cls, texts: pa.Array, padding: str = "") -> Self:
        joined = padding + (2 * padding).join(texts.to_pylist()) + padding if len(texts) else ""
        offsets = np.zeros(len(texts) + 1, np.int32)
        (pc.utf8_length(texts).to_numpy() + 2 * len(padding)).cumsum(out=offsets[1:])
        # With 1 added, even a null character changes the key.
        symbols = np.frombuffer(joined.encode("utf-32-le"), "<u4") + np.uint64(1)
        return cls(symbols, offsets, _CHARACTER_BASE)

    @classmethod
    def of_words(cls, tokens: Tokens, word_keys: Ints) -> Self:
        return cls(word_keys.take(tokens.ids), tokens.offsets, _WORD_BASE)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def keys(self) -> Ints:
        """The key of each whole run, none of which may be empty."""
        starts, lengths = self.offsets[:-1], self.lengths
        places = np.arange(len(self.symbols)) - starts.repeat(lengths)
        powers = self._powers(int(lengths.max(initial=0)))
        return np.asarray(np.add.reduceat(self.symbols * powers[places], starts))

    def room(self) -> Ints:
        """How many symbols there are from each one to the end of its run."""
        places = np.arange(len(self.symbols), dtype=np.int32)
        return np.asarray(self.offsets[1:].repeat(self.lengths) - places)

    def ngrams(self, shortest: int, longest: int, whole_if_short: bool) -> Ints:
        """Keys, with a row for each length and a column for each place to start."""
        room, count = self.room(), len(self.symbols)
        longest = max(shortest, min(longest, int(self.lengths.max(initial=0))))
        keys = np.empty((longest - shortest + 1, count), np.uint64)
        rolling = np.zeros(count, np.uint64)
        for n, power in enumerate(self._powers(longest), 1):
            added = self.symbols[n - 1 :] * power
            rolling[: len(added)] += added
            if n >= shortest:
                np.multiply(rolling, room >= n, out=keys[n - shortest])
        if whole_if_short and (short := self.lengths < shortest).any():
            keys[0, self.offsets[:-1][short]] = self.keys()[short]
        return keys

    def _powers(self, count: int) -> Ints:
        return np.full(count, self.base).cumprod()


class KeyIndex:
    """Finds keys among some known ones. Arrow's `index_in` would index them again on every call."""

    def __init__(self, keys: Ints) -> None:
        order = keys.argsort()
        # The greatest key of all ends every search.
        self._keys = np.append(keys[order], ~np.uint64(0))
        self._places = np.append(order, 0).astype(np.int32)
        # The first known key for each value of the leading bits. Few values have a second.
        bits = len(keys).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount(self._slots(self._keys), minlength=2**bits)
        self._first = sizes.cumsum() - sizes

    def __len__(self) -> int:
        return len(self._keys) - 1

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """Which of these keys are known, and their places among the known ones."""
        places = self._first.take(self._slots(keys))
        found = self._keys.take(places)
        further = (found < keys).nonzero()[0]
        while len(further):
            places[further] += 1
            found[further] = later = self._keys.take(places.take(further))
            further = further[later < keys.take(further)]
        known = (found == keys).nonzero()[0]
        return known, self._places.take(places.take(known))

    def _slots(self, keys: Ints) -> Ints:
        return (keys >> self._shift).view(np.int64)
