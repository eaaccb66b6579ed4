"""Each labelled row's class, group of repeats and fold."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Ints

HOLDOUT = -1


@dataclass(frozen=True)
class Labels:
    classes: list[str]
    # The class whose precision, recall and F1 are reported; None with more than two classes.
    positive: int | None
    codes: Ints
    groups: Ints
    # With a hold-out, the folds divide only the training share.
    folds: Ints

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def training_rows(self) -> Ints:
        return np.flatnonzero(self.folds != HOLDOUT)

    @property
    def holdout_rows(self) -> Ints:
        return np.flatnonzero(self.folds == HOLDOUT)

    def fold_splits(self) -> list[tuple[Ints, Ints]]:
        rows = self.training_rows
        return [
            (rows[self.folds[rows] != fold], rows[self.folds[rows] == fold])
            for fold in range(self.folds.max() + 1)
        ]

    def scoring_splits(self) -> list[tuple[Ints, Ints]]:
        """The rows to learn from and the rows to score, for every figure that is reported."""
        if len(self.holdout_rows):
            return [(self.training_rows, self.holdout_rows)]
        return self.fold_splits()

    def to_table(self) -> pa.Table:
        return pa.table({"label": self.codes, "group": self.groups, "fold": self.folds})

    def notes(self) -> dict[str, object]:
        return {"classes": self.classes, "positive": self.positive}

    def take(self, rows: Ints) -> Self:
        parts = self.codes[rows], self.groups[rows], self.folds[rows]
        return type(self)(self.classes, self.positive, *parts)

    def save(self, path: Path) -> None:
        storage.write_table(path, self.to_table(), self.notes())

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        notes = storage.notes_of(table)
        parts = (table[name].to_numpy() for name in ("label", "group", "fold"))
        return cls(notes["classes"], notes["positive"], *parts)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_table(storage.read_table(path))
