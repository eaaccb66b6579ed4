"""Plot data, short enough to keep in git. With over two classes, curves are macro averages."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tweetsift.core.arrays import Floats
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions

# Rows as `dvc plots` reads them: the name of a line, then x, then y.
Points = list[dict[str, str | float]]

_GRID = np.linspace(0, 1, 51)
# A ROC curve does most of its rising near zero.
_ROC_GRID = _GRID**2
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Sweep:
    """What is called positive as the threshold falls through each distinct probability."""

    thresholds: Floats
    recall: Floats
    false_rate: Floats
    precision: Floats

    def roc_area(self) -> float:
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_rate)))


def sweep(probabilities: Floats, positive: NDArray[np.bool_]) -> Sweep:
    falling, step = np.unique(-probabilities, return_inverse=True)
    hits, called = np.cumsum(np.bincount(step, positive)), np.cumsum(np.bincount(step))
    return Sweep(-falling, hits / hits[-1], (called - hits) / (called - hits)[-1], hits / called)


def reported_classes(labels: Labels) -> list[int]:
    return (
        list(range(len(labels.task.classes)))
        if labels.task.positive is None
        else [labels.task.positive]
    )


def plot_data(predictions: Predictions) -> dict[str, Points]:
    labels = predictions.labels
    plots: dict[str, Points] = {"roc": [], "precision_recall": [], "calibration": []}
    for model, probabilities in predictions.probabilities.items():
        sweeps = [sweep(probabilities[:, c], labels.strata == c) for c in reported_classes(labels)]
        recall = np.mean([np.interp(_ROC_GRID, s.false_rate, s.recall) for s in sweeps], axis=0)
        precision = np.mean([s.precision[s.recall.searchsorted(_GRID[1:])] for s in sweeps], axis=0)
        stated, observed = _calibration(probabilities, predictions)
        plots["roc"] += _line(model, false_positive_rate=_ROC_GRID, true_positive_rate=recall)
        plots["precision_recall"] += _line(model, recall=_GRID[1:], precision=precision)
        plots["calibration"] += _line(model, predicted=stated, observed=observed)
    return plots


def by_threshold(predictions: Predictions) -> Points:
    labels, final = predictions.labels, predictions.probabilities["final"]
    sweeps = [sweep(final[:, code], labels.strata == code) for code in reported_classes(labels)]
    # Above its highest probability a class is never predicted, and has no precision.
    grid = _GRID[: _GRID.searchsorted(min(each.thresholds[0] for each in sweeps), "right")]
    places = [np.searchsorted(-each.thresholds, -grid, "right") - 1 for each in sweeps]
    points: Points = []
    for name in ("precision", "recall"):
        values = [getattr(each, name)[at] for each, at in zip(sweeps, places, strict=True)]
        points += _line(name, threshold=grid, value=np.mean(values, axis=0))
    return points


def learning_curve(curves: list[list[dict[str, float]]]) -> Points:
    """The mean over the folds, for as many epochs as they all ran."""
    points: Points = []
    for key, name in {"loss": "lstm training", "validation_loss": "lstm validation"}.items():
        losses = [[point[key] for point in curve if key in point] for curve in curves]
        if epochs := min(map(len, losses), default=0):
            loss = np.mean([fold[:epochs] for fold in losses], axis=0)
            points += _line(name, epoch=np.arange(1.0, epochs + 1), loss=loss)
    return points


def _calibration(probabilities: Floats, predictions: Predictions) -> tuple[Floats, Floats]:
    classes = reported_classes(predictions.labels)
    stated, truth = probabilities[:, classes].ravel(), predictions.labels.truth[:, classes].ravel()
    bins = np.minimum(stated * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    sizes = np.bincount(bins)
    used = sizes >= min(10, sizes.max())
    return np.bincount(bins, stated)[used] / sizes[used], np.bincount(bins, truth)[used] / sizes[
        used
    ]


def _line(model: str, **axes: Floats) -> Points:
    rounded = zip(*(values.round(4).tolist() for values in axes.values()), strict=True)
    return [{"model": model, **dict(zip(axes, point, strict=True))} for point in rounded]
