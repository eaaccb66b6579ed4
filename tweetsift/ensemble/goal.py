"""What a run aims at, and the weights on the classes that serve it best."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task, by_class
from tweetsift.ensemble.settings import Ensemble

# Classes are balanced while the largest is under this many times the smallest.
_BALANCED = 1.5
# How hard the weights may lean towards rare classes. Ties go to the earliest, the plainest rule.
_POWERS = (0, 0.2, 0.4, 0.6, 0.8, 1)


@dataclass(frozen=True)
class Goal:
    task: Task
    metric: str
    # The class whose recall is wanted, at this precision.
    wanted: int | None
    min_precision: float
    # The user's own weights, which come on top of the learned ones.
    preferences: Floats

    @classmethod
    def of(cls, settings: Ensemble, labels: Labels) -> Self:
        task, sizes = labels.task, labels.truth.sum(axis=0)
        metric: str = settings.metric
        if metric == "auto":
            balanced = sizes.max() < _BALANCED * sizes.min() and sizes.sum() == len(labels)
            metric = "accuracy" if balanced else "f1"
        wanted = task.positive
        if settings.recall_label is not None:
            wanted = _code_of(settings.recall_label, task, "recall_label")
        if metric == "recall" and wanted is None:
            raise TweetsiftError(
                "ensemble.metric: recall needs the class to find; set ensemble.recall_label"
            )
        preferences = np.ones(len(task.classes))
        for name, weight in settings.class_weights.items():
            preferences[_code_of(name, task, "class_weights")] = weight
        return cls(task, metric, wanted, settings.min_precision, preferences)

    def figures(self, decisions: Marks, truth: Marks | Floats) -> Floats:
        """The metric, and after recall the precision that has to hold as well."""
        tallies = self.task.tally(decisions, truth)
        if self.metric == "recall":
            return np.array([by_class(n, tallies)[self.wanted] for n in ("recall", "precision")])
        return np.array([self.task.measure(self.metric, tallies)])

    def class_weights(self, probabilities: Floats, truth: Marks, sizes: Ints) -> Floats:
        """With calibrated probabilities, equal weights are already the most accurate."""
        weights: Floats = np.ones(len(self.task.classes))
        if self.metric == "recall" and self.wanted is not None:
            weights[self.wanted] = self._weight_of(self.wanted, probabilities, truth)
        elif self.metric == "f1" and self.task.thresholded_classes:
            for code in self.task.thresholded_classes:
                weights[code] = self._weight_of(code, probabilities, truth)
        elif self.metric == "f1":
            weights = self._leaning_to_rare_classes(probabilities, truth, sizes)
        return weights * self.preferences

    def _weight_of(self, code: int, probabilities: Floats, truth: Marks) -> float:
        if not truth[:, code].any():
            return 1.0
        odds = np.clip(self.task.odds(probabilities, code), 1e-30, 1e30)
        order = np.argsort(-odds, kind="stable")
        odds, called = odds[order], np.arange(1, len(odds) + 1)
        hits = np.cumsum(truth[order, code])
        if self.metric == "recall":
            precision = hits / called
            # Of two thresholds that find as many, the first is the more precise.
            merit = np.where(precision >= self.min_precision, hits, precision - 1)
        else:
            # A few rows are a noisy guide, so the F1 that the probabilities predict counts too.
            expected = np.cumsum(probabilities[order, code])
            merit = hits / (called + hits[-1]) + expected / (called + expected[-1])
        below = np.append(odds[1:], odds[-1] / 2)
        best = np.where(odds > below, merit, -np.inf).argmax()
        return float((odds[best] * below[best]) ** -0.5)

    def _leaning_to_rare_classes(self, probabilities: Floats, truth: Marks, sizes: Ints) -> Floats:
        """One number is chosen for all classes, as a rare one has too few rows to tune its own."""
        shares = np.maximum(sizes, sizes[sizes > 0].min()) / sizes.sum()

        def merit(power: float) -> float:
            decisions = self.task.decide(probabilities, shares**-power)
            return float(sum(self.figures(decisions, each)[0] for each in (truth, probabilities)))

        return np.asarray(shares ** -max(_POWERS, key=merit))


def _code_of(name: str, task: Task, key: str) -> int:
    codes = {each.casefold(): code for code, each in enumerate(task.classes)}
    if name.casefold() not in codes:
        raise TweetsiftError(
            f"ensemble.{key} names {name!r}; the labels are {', '.join(task.classes)}"
        )
    return codes[name.casefold()]
