"""One model's scores: overall, for each class and for each of the user's groups."""

from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from tweetsift.core.arrays import Floats, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.core.task import ACTUAL, HITS, PREDICTED, ROWS
from tweetsift.evaluation.measures import CLASS_METRICS, metrics_of
from tweetsift.evaluation.uncertainty import Tallies, large_groups

# A figure that the rows cannot give is None.
type Figures = dict[str, float | None]


class Scored:
    def __init__(self, predictions: Predictions, model: str = "final") -> None:
        self.labels, self.task = predictions.labels, predictions.labels.task
        self.tallies = Tallies(self.labels, predictions.decisions[model])
        self._areas = _roc_areas(predictions.probabilities[model], self.labels.truth)

    def scores(self) -> Figures:
        areas = [self._areas[code] for code in self.task.reported_classes if code in self._areas]
        area = float(np.mean(areas)) if areas else None
        return self._measures(self.tallies.total) | {"roc_auc": area}

    def intervals(self) -> dict[str, list[float]]:
        return {name: self.tallies.overall(name).interval() for name in metrics_of(self.task)}

    def classes(self) -> dict[str, dict[str, Any]]:
        """Each class is scored against all the others."""
        tally, rows = self.tallies.total, len(self.labels)
        estimates = {name: self.tallies.by_class(name) for name in CLASS_METRICS}
        wrong = tally[PREDICTED] + tally[ACTUAL] - 2 * tally[HITS]
        return {
            name: {"accuracy": float(1 - wrong[code] / rows)}
            | {metric: float(each.values[code]) for metric, each in estimates.items()}
            | {
                "roc_auc": self._areas.get(code),
                "rows": int(tally[ACTUAL, code]),
                "predicted": int(tally[PREDICTED, code]),
                "found": int(tally[HITS, code]),
                "intervals": {metric: each.interval(code) for metric, each in estimates.items()},
            }
            for code, name in enumerate(self.task.classes)
        }

    def groups(self) -> dict[str, dict[str, Any]]:
        """Those that are large enough to have a score."""
        names = self.labels.group_names or []
        tallies = {names[n]: self.tallies.of_group(n) for n in large_groups(self.labels)}
        return {
            name: {"rows": int(tally[ROWS, 0])} | self._measures(tally)
            for name, tally in tallies.items()
        }

    def summary(self) -> dict[str, Any]:
        rest = {"rows": len(self.labels), "intervals": self.intervals(), "classes": self.classes()}
        return self.scores() | rest

    def _measures(self, tally: Floats) -> Figures:
        return {name: float(self.task.measure(name, tally)) for name in metrics_of(self.task)}


def _roc_areas(probabilities: Floats, truth: Marks) -> dict[int, float]:
    return {
        code: float(roc_auc_score(truth[:, code], probabilities[:, code]))
        for code in mixed_classes(truth)
    }


def mixed_classes(truth: Marks) -> list[int]:
    """Those that some rows have and some lack. No other class has a curve."""
    return list(np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)).tolist())


def guessing_score(labels: Labels, metric: str) -> float:
    """The best accuracy or F1 to be had without reading the texts."""
    task, shares = labels.task, labels.truth.mean(axis=0)
    if metric == "accuracy":
        commonest = np.broadcast_to(task.decide(shares[None]), labels.truth.shape)
        return float(task.right(commonest, labels.truth).mean())
    if task.thresholded_classes:
        # Give the class to every text.
        return float(np.mean((2 * shares / (1 + shares))[task.reported_classes]))
    # Give each class at random, as often as it occurs.
    return float(1 / np.count_nonzero(shares))


def rounded(figures: Any) -> Any:
    if isinstance(figures, dict):
        return {name: rounded(value) for name, value in figures.items()}
    return round(figures, 4) if isinstance(figures, float) else figures
