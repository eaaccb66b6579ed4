"""Put a saved model's answers beside the labels that a file gives."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.core.task import Task
from tweetsift.data.repeats import find_repeats


@dataclass(frozen=True)
class Answered:
    """What a model said about some rows, whose `labels` are lists of names, or null."""

    rows: pa.Table
    task: Task
    probabilities: Floats
    decisions: Marks

    @classmethod
    def load(cls, rows: Path, answers: Path, task: Task) -> Self:
        saved = storage.read_matrices(answers)
        return cls(storage.read_table(rows), task, saved["probabilities"], saved["decisions"])

    @property
    def is_labelled(self) -> bool:
        names = self.rows["labels"] if "labels" in self.rows.column_names else pa.nulls(0)
        return bool(names.null_count < len(names))

    def unseen_labels(self) -> dict[str, int]:
        """Those that the model cannot give, and how many rows have each."""
        known = set(self.task.classes)
        counts = pc.value_counts(storage.column(self.rows, "labels").flatten()).to_pylist()
        return {each["values"]: each["counts"] for each in counts if each["values"] not in known}

    def predictions(self) -> Predictions:
        """The labelled rows. A label that the model lacks becomes a class that it never gives."""
        classes = [*self.task.classes, *sorted(self.unseen_labels())]
        kept = np.flatnonzero(self.rows["labels"].is_valid())
        rows, task = self.rows.take(kept), replace(self.task, classes=classes)
        truth = _marks(storage.column(rows, "labels"), task)
        repeats = find_repeats(storage.column(rows, "text"))
        return Predictions(
            rows.select(["id", "text", "keyword"]),
            Labels(task, truth, repeats, repeats, np.zeros(len(rows), int)),
            {"final": widened(self.probabilities[kept], self.task.classes, classes)},
            {"final": widened(self.decisions[kept], self.task.classes, classes)},
        )


def widened(matrix: Any, names: list[str], classes: list[str]) -> Any:
    """A column for each of `classes`, which is empty for those not among `names`."""
    wide = np.zeros((len(matrix), len(classes)), matrix.dtype)
    wide[:, pc.index_in(pa.array(names), pa.array(classes)).to_numpy()] = matrix
    return wide


def _marks(names: pa.ListArray, task: Task) -> Marks:
    marks = np.zeros((len(names), len(task.classes)), dtype=bool)
    codes = pc.index_in(names.flatten(), pa.array(task.classes))
    marks[names.value_parent_indices().to_numpy(), codes.to_numpy()] = True
    return marks
