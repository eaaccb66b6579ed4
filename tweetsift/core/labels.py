"""Each labelled row's classes, and the three ways in which rows belong together."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Ints, Marks
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import task_from_json

HOLDOUT = -1


@dataclass(frozen=True)
class Labels:
    task: Task
    truth: Marks
    # Copies of one text share a number.
    repeats: Ints
    # What must not span folds: the user's events, authors or threads, or else the repeats.
    groups: Ints
    # With a hold-out, the folds divide only the training share.
    folds: Ints
    # The name of each group, when the user gave them.
    group_names: list[str] | None = None

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def strata(self) -> Ints:
        return self.task.strata(self.truth)

    @property
    def training_rows(self) -> Ints:
        return self._apart_from(self.folds == HOLDOUT)

    @property
    def holdout_rows(self) -> Ints:
        return np.flatnonzero(self.folds == HOLDOUT)

    def fold_splits(self) -> list[tuple[Ints, Ints]]:
        return [
            (
                self._apart_from((self.folds == fold) | (self.folds == HOLDOUT)),
                np.flatnonzero(self.folds == fold),
            )
            for fold in np.unique(self.folds[self.folds != HOLDOUT])
        ]

    def scoring_splits(self) -> list[tuple[Ints, Ints]]:
        """The rows to learn from and the rows to score, for every figure that is reported."""
        if len(self.holdout_rows):
            return [(self.training_rows, self.holdout_rows)]
        return self.fold_splits()

    def fairly_scored(self) -> Marks:
        """Whether each row's classes were all known to the model that scored its fold."""
        fair = np.ones(len(self), dtype=bool)
        for train, held in self.fold_splits():
            fair[held] = ~self.truth[held][:, ~self.truth[train].any(axis=0)].any(axis=1)
        return fair

    def _apart_from(self, held: Marks) -> Ints:
        # Two of the user's groups can share a text, which must not teach its own copy.
        return np.flatnonzero(~np.isin(self.repeats, self.repeats[held]))

    def take(self, rows: Ints) -> Self:
        parts = {
            name: getattr(self, name)[rows] for name in ("truth", "repeats", "groups", "folds")
        }
        return replace(self, **parts)

    def to_table(self) -> pa.Table:
        together = {"repeat": self.repeats, "group": self.groups, "fold": self.folds}
        return pa.table({"label": self.task.to_codes(self.truth)} | together)

    def notes(self) -> dict[str, Any]:
        return self.task.to_json() | {"group_names": self.group_names}

    def save(self, path: Path) -> None:
        storage.write_table(path, self.to_table(), self.notes())

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        notes = storage.notes_of(table)
        task = task_from_json(notes)
        # In 0.1's runs, which `compare` reads, the groups were the repeats.
        repeats = "repeat" if "repeat" in table.column_names else "group"
        return cls(
            task,
            task.from_codes(storage.column(table, "label")),
            table[repeats].to_numpy(),
            table["group"].to_numpy(),
            table["fold"].to_numpy(),
            notes.get("group_names"),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_table(storage.read_table(path))
