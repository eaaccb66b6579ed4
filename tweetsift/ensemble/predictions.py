"""What each model said about the scored rows. The report and `compare` need nothing else."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Ints, Members
from tweetsift.data.labels import Labels
from tweetsift.ensemble.measures import one_hot


@dataclass(frozen=True)
class Predictions:
    # id, text and keyword
    texts: pa.Table
    labels: Labels
    probabilities: Members
    decisions: dict[str, Ints]

    @property
    def truth(self) -> Floats:
        return one_hot(self.labels.codes, len(self.labels.classes))

    def save(self, path: Path) -> None:
        known = self.labels.to_table()
        columns = {
            name: table[name] for table in (self.texts, known) for name in table.column_names
        }
        columns |= storage.to_columns(self.probabilities)
        columns |= {f"{model}_label": codes for model, codes in self.decisions.items()}
        storage.write_table(path, pa.table(columns), self.labels.notes())

    @classmethod
    def load(cls, path: Path) -> Self:
        table = storage.read_table(path)
        probabilities = storage.to_matrices(table)
        decisions = {model: table[f"{model}_label"].to_numpy() for model in probabilities}
        texts = table.select(["id", "text", "keyword"])
        return cls(texts, Labels.from_table(table), probabilities, decisions)
