"""Plot data, short enough to keep in git. Without a positive class, curves are macro averages."""

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from tweetsift.core.arrays import Floats, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.scoring import mixed_classes
from tweetsift.evaluation.statistics import confusion, shown_classes

# Rows as `dvc plots` reads them: the name of a line, then x, then y.
type Points = list[dict[str, str | float]]

_GRID = np.linspace(0, 1, 51)
# A ROC curve does most of its rising near zero.
_ROC_GRID = _GRID**2
_CALIBRATION_BINS = 10
# More classes than this take longer and do not change the picture.
_MOST_AVERAGED = 100


def plot_data(predictions: Predictions) -> dict[str, Points]:
    plots: dict[str, Points] = {"roc": [], "precision_recall": [], "calibration": []}
    classes = curved_classes(predictions.labels)
    truth = predictions.labels.truth[:, classes]
    for model, every_class in predictions.probabilities.items() if classes else ():
        probabilities = every_class[:, classes]
        recall = np.mean(list(map(_roc, truth.T, probabilities.T, strict=True)), axis=0)
        precision = np.mean(list(map(_precision, truth.T, probabilities.T, strict=True)), axis=0)
        stated, observed = _calibration(truth.ravel(), probabilities.ravel())
        plots["roc"] += line(model, false_positive_rate=_ROC_GRID, true_positive_rate=recall)
        plots["precision_recall"] += line(model, recall=_GRID[1:], precision=precision)
        plots["calibration"] += line(model, predicted=stated, observed=observed)
    return plots | {"confusion": _confusion_points(predictions)}


def curved_classes(labels: Labels) -> list[int]:
    classes = sorted(set(labels.task.reported_classes) & set(mixed_classes(labels.truth)))
    return classes[:: 1 + len(classes) // (_MOST_AVERAGED + 1)]


def learning_curve(curves: list[list[dict[str, float]]]) -> Points:
    """The mean over the folds, for as many epochs as they all ran."""
    points: Points = []
    for key, name in {"loss": "lstm training", "validation_loss": "lstm validation"}.items():
        losses = [[point[key] for point in curve if key in point] for curve in curves]
        if epochs := min(map(len, losses), default=0):
            loss = np.mean([fold[:epochs] for fold in losses], axis=0)
            points += line(name, epoch=np.arange(1.0, epochs + 1), loss=loss)
    return points


def line(model: str, **axes: Floats) -> Points:
    rounded = zip(*(values.round(4).tolist() for values in axes.values()), strict=True)
    return [{"model": model, **dict(zip(axes, point, strict=True))} for point in rounded]


def _roc(truth: Marks, probabilities: Floats) -> Floats:
    false_rate, recall, _ = roc_curve(truth, probabilities)
    return np.asarray(np.interp(_ROC_GRID, false_rate, recall))


def _precision(truth: Marks, probabilities: Floats) -> Floats:
    """At the highest threshold that reaches each recall."""
    precision, recall, _ = precision_recall_curve(truth, probabilities)
    return np.asarray(precision[::-1][recall[::-1].searchsorted(_GRID[1:])])


def _calibration(truth: Marks, stated: Floats) -> tuple[Floats, Floats]:
    # scikit-learn's calibration_curve hides the bins' sizes, and a bin of two rows is only noise.
    bins = np.minimum(stated * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    sizes = np.bincount(bins)
    used = sizes >= min(10, int(sizes.max()))
    mean_stated, observed = (
        np.bincount(bins, each)[used] / sizes[used] for each in (stated, truth)
    )
    return mean_stated, observed


def _confusion_points(predictions: Predictions) -> Points:
    labels, names = predictions.labels, predictions.labels.task.classes
    matrices = {model: confusion(labels, each) for model, each in predictions.decisions.items()}
    shown = shown_classes(matrices["final"])
    return [
        {"model": model, "actual": names[a], "predicted": names[p], "rows": int(matrix[p, a])}
        for model, matrix in matrices.items()
        for p in shown
        for a in shown
    ]
