"""What a bag-of-words classifier learns from."""

from dataclasses import dataclass
from typing import Self

from tweetsift.core.arrays import Floats, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.families.bow.matrices import Inputs


@dataclass(frozen=True)
class Lesson:
    inputs: Inputs
    task: Task
    truth: Marks
    row_weights: Floats

    @classmethod
    def of(cls, inputs: Inputs, labels: Labels, balance: float) -> Self:
        return cls(inputs, labels.task, labels.truth, labels.task.balance(labels.truth, balance))

    @property
    def targets(self) -> Marks:
        """A column of yes or no for each class that needs a score of its own."""
        return self.truth[:, self.task.free_columns]
