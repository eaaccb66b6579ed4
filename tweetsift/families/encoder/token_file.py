"""Every text's token vectors at one layer, on disk. They would not all fit in memory."""

import threading
from typing import IO

import numpy as np

from tweetsift.core.arrays import Floats, Ints


class TokenFile:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._starts, self.width = file, [0], 0
        self._reading = threading.Lock()
        self.lengths: list[int] = []

    def extend(self, texts: list[Floats]) -> None:
        for tokens in texts:
            self._starts.append(self._starts[-1] + self._file.write(tokens.tobytes()))
            self.lengths.append(len(tokens))
            self.width = tokens.shape[1]

    def read(self, rows: Ints) -> list[Floats]:
        with self._reading:
            return [self._read_one(row) for row in rows.tolist()]

    def batch(self, rows: Ints) -> Floats:
        """A short text repeats its last token, which leaves its maximum as it is."""
        padded = np.empty((len(rows), max(self.lengths[row] for row in rows), self.width), "f2")
        for place, tokens in enumerate(self.read(rows)):
            padded[place, : len(tokens)], padded[place, len(tokens) :] = tokens, tokens[-1]
        return padded

    def _read_one(self, row: int) -> Floats:
        self._file.seek(self._starts[row])
        values = self._file.read(self._starts[row + 1] - self._starts[row])
        return np.frombuffer(values, np.float16).reshape(-1, self.width)
