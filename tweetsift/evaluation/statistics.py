"""Scores, and the statistics of a confusion matrix as R's caret defines them."""

import numpy as np
from scipy import special
from sklearn.metrics import confusion_matrix

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.curves import reported_classes, sweep

Figures = dict[str, float | None]


def scores(predictions: Predictions, model: str) -> dict[str, float]:
    labels = predictions.labels
    counts = labels.task.tally(predictions.decisions[model], predictions.labels.truth)
    found = {
        name: float(labels.task.measure(name, counts))
        for name in ("accuracy", "f1", "precision", "recall")
    }
    areas = [
        sweep(predictions.probabilities[model][:, code], labels.strata == code).roc_area()
        for code in reported_classes(labels)
    ]
    return {
        name: round(value, 4)
        for name, value in (found | {"roc_auc": float(np.mean(areas))}).items()
    }


def confusion(decisions: Marks, truth: Marks) -> Ints:
    """Rows are predicted classes, and columns true ones."""
    codes = truth.argmax(axis=1), decisions.argmax(axis=1)
    return np.asarray(confusion_matrix(*codes, labels=range(truth.shape[1])).T)


def exact_interval(hits: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval."""
    low = special.betaincinv(hits, total - hits + 1, 0.025) if hits else 0
    high = special.betaincinv(hits + 1, total - hits, 0.975) if hits < total else 1
    return float(low), float(high)


def overall(matrix: Ints) -> Figures:
    total, hits = int(matrix.sum()), int(matrix.trace())
    base_rate = float(matrix.sum(axis=0).max() / total)
    by_chance = float((matrix.sum(axis=0) / total) @ (matrix.sum(axis=1) / total))
    low, high = exact_interval(hits, total)
    return {
        "accuracy": hits / total,
        "accuracy_low": low,
        "accuracy_high": high,
        "no_information_rate": base_rate,
        "p_above_no_information_rate": float(special.bdtrc(hits - 1, total, base_rate)),
        "kappa": _ratio(hits / total - by_chance, 1 - by_chance),
        "mcnemar_p": _mcnemar(matrix),
    }


def by_class(matrix: Ints, code: int) -> Figures:
    """A figure whose denominator is zero is None."""
    total, hits = int(matrix.sum()), int(matrix[code, code])
    predicted, actual = int(matrix[code].sum()), int(matrix[:, code].sum())
    rejected = total - predicted - actual + hits
    sensitivity, specificity = hits / actual, rejected / (total - actual)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "positive_predictive_value": _ratio(hits, predicted),
        "negative_predictive_value": _ratio(rejected, total - predicted),
        "f1": 2 * hits / (predicted + actual),
        "prevalence": actual / total,
        "detection_rate": hits / total,
        "detection_prevalence": predicted / total,
        "balanced_accuracy": (sensitivity + specificity) / 2,
    }


def _mcnemar(matrix: Ints) -> float | None:
    """With continuity correction for two classes; Bowker's test of symmetry for more."""
    above = np.triu_indices(len(matrix), 1)
    gaps: Floats = np.abs(matrix - matrix.T)[above].astype(float)
    sums = (matrix + matrix.T)[above]
    if not sums.all():
        return None
    if len(matrix) == 2 and gaps[0]:
        gaps -= 1
    return float(special.chdtrc(len(gaps), np.sum(gaps**2 / sums)))


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
