"""What each model said about some labelled rows. The report and `compare` need nothing else."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Marks
from tweetsift.core.labels import Labels


@dataclass(frozen=True)
class Predictions:
    # id, text and keyword
    texts: pa.Table
    labels: Labels
    # For each family, and for "final".
    probabilities: dict[str, Floats]
    decisions: dict[str, Marks]
    # What the run aimed at: accuracy, f1 or recall. 0.1's runs did not record it.
    metric: str | None = None

    def save(self, path: Path) -> None:
        known, task = self.labels.to_table(), self.labels.task
        columns = {
            name: table[name] for table in (self.texts, known) for name in table.column_names
        }
        columns |= storage.to_columns(self.probabilities)
        columns |= {f"{model}_label": task.to_codes(each) for model, each in self.decisions.items()}
        storage.write_table(path, pa.table(columns), self.labels.notes() | {"metric": self.metric})

    @classmethod
    def load(cls, path: Path) -> Self:
        table = storage.read_table(path)
        labels, probabilities = Labels.from_table(table), storage.to_matrices(table)
        decisions = {
            model: labels.task.from_codes(storage.column(table, f"{model}_label"))
            for model in probabilities
        }
        texts = table.select(["id", "text", "keyword"])
        return cls(texts, labels, probabilities, decisions, storage.notes_of(table).get("metric"))
