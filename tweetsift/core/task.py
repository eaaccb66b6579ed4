"""What a label is: one class a text, or several.

A task owns the link from scores to probabilities, the loss, the decision and the measures.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tweetsift.core.arrays import Floats, Ints, Marks

# The rows of a tally, which has a column for each class. RIGHT and ROWS count whole texts, and
# are the same in every column. Tallies add up over texts, so they can be resampled.
HITS, PREDICTED, ACTUAL, RIGHT, ROWS = range(5)


@dataclass(frozen=True)
class Task(ABC):
    kind: ClassVar[str]
    classes: list[str]
    # The class whose precision, recall and F1 are reported. None asks for macro averages.
    positive: int | None = None

    @abstractmethod
    def link(self, scores: Floats) -> Floats:
        """Probabilities from scores."""

    @abstractmethod
    def unlink(self, probabilities: Floats) -> Floats:
        """Scores that give these probabilities."""

    @abstractmethod
    def evidence(self, scores: Floats) -> Floats:
        """Scores that are bounded, and zero when they say nothing, so that they can be stacked."""

    @abstractmethod
    def sharpen(self, estimates: Floats, factor: float) -> Floats:
        """Firmer probabilities, from least-squares estimates of them."""

    @abstractmethod
    def losses(self, probabilities: Floats, truth: Marks) -> Floats:
        """Each row's log loss. Its slope in the scores is `probabilities - truth`."""

    @abstractmethod
    def network_losses(self, ops: Any, scores: Any, truth: Any) -> Any:
        """The same loss from scores, written in `keras.ops`."""

    @abstractmethod
    def decide(self, probabilities: Floats, class_weights: Floats | float = 1.0) -> Marks:
        """Each text's classes. A weight multiplies its class's odds."""

    @abstractmethod
    def gains(self, probabilities: Floats, class_weights: Floats) -> Floats:
        """What giving each class is worth. `decide` gets the greatest sum of these."""

    @abstractmethod
    def odds(self, probabilities: Floats, code: int) -> Floats:
        """A text is given this class when its weight times these odds is above 1."""

    @abstractmethod
    def certainty(self, probabilities: Floats, class_weights: Floats | float = 1.0) -> Floats:
        """How sure each text's decision is, from 0 to 1."""

    @abstractmethod
    def support(self, probabilities: Floats, decisions: Marks) -> Floats:
        """The log-odds of each text's decision."""

    @abstractmethod
    def right(self, decisions: Marks, truth: Marks | Floats) -> Floats:
        """1 for each text whose decision is wholly right. Given probabilities, the chance of it."""

    @abstractmethod
    def strata(self, truth: Marks) -> Ints:
        """One number a text, for folds to spread evenly."""

    @abstractmethod
    def balance(self, truth: Marks, power: float) -> Floats:
        """A weight for each row, 1 on average, that falls with its class's size to this power."""

    @abstractmethod
    def to_codes(self, marks: Marks) -> pa.Array:
        """Each text's place in `classes`, or its list of places."""

    @abstractmethod
    def from_codes(self, codes: pa.Array) -> Marks: ...

    @abstractmethod
    def to_names(self, marks: Marks) -> pa.Array:
        """Each text's class, or its list of classes."""

    @abstractmethod
    def to_array(self, marks: Marks) -> NDArray[Any]:
        """The same for NumPy."""

    @property
    def free_columns(self) -> list[int]:
        """The classes that need a score of their own."""
        return list(range(len(self.classes)))

    @property
    def thresholded_classes(self) -> list[int]:
        """The classes whose threshold can move without changing the decision on another."""
        return list(range(len(self.classes)))

    @property
    def reported_classes(self) -> list[int]:
        return list(range(len(self.classes))) if self.positive is None else [self.positive]

    def average(self, scores: list[Floats] | Floats) -> Floats:
        """The scores of several models' mean probabilities."""
        return self.unlink(np.mean([self.link(each) for each in scores], axis=0))

    def tally(self, decisions: Marks, truth: Marks | Floats) -> Floats:
        """`truth` may be probabilities, which gives the expected counts."""
        counts = np.empty((5, len(self.classes)))
        counts[HITS], counts[PREDICTED] = (truth * decisions).sum(axis=0), decisions.sum(axis=0)
        counts[ACTUAL] = truth.sum(axis=0)
        counts[RIGHT], counts[ROWS] = self.right(decisions, truth).sum(), len(truth)
        return counts

    def measure(self, name: str, tallies: Floats) -> Floats:
        """accuracy, micro_f1, or the reported classes' mean precision, recall or f1.

        Leading axes of `tallies` are kept.
        """
        if name == "accuracy":
            return np.asarray(tallies[..., RIGHT, 0] / np.maximum(tallies[..., ROWS, 0], 1))
        if name == "micro_f1":
            return by_class("f1", tallies.sum(axis=-1, keepdims=True))[..., 0]
        figures = by_class(name, tallies)
        if self.positive is not None:
            return figures[..., self.positive]
        counted = self._counted(tallies)
        return np.asarray((figures * counted).sum(axis=-1) / np.maximum(counted.sum(axis=-1), 1))

    def _counted(self, tallies: Floats) -> Marks:
        """The classes that a macro average covers, as in scikit-learn."""
        return np.ones_like(tallies[..., HITS, :], dtype=bool)

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "classes": self.classes, "positive": self.positive}


def by_class(name: str, tallies: Floats) -> Floats:
    """Each class's precision, recall or f1."""
    predicted, actual = tallies[..., PREDICTED, :], tallies[..., ACTUAL, :]
    whole = {"precision": predicted, "recall": actual, "f1": (predicted + actual) / 2}[name]
    return np.asarray(tallies[..., HITS, :] / np.maximum(whole, 1e-12))
