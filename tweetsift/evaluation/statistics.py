"""The confusion matrix, and its statistics as R's caret defines them."""

import numpy as np
from scipy import sparse, stats
from sklearn.metrics import confusion_matrix

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.evaluation.measures import has_several_labels
from tweetsift.evaluation.scoring import Figures

# A larger matrix can be neither read nor fitted on a phone.
MOST_SHOWN = 10


def confusion(labels: Labels, decisions: Marks) -> Ints:
    """Rows are predicted classes, and columns true ones.

    With several labels a text, a class is confused with another when a text that should have had
    it was wrongly given the other.
    """
    truth = labels.truth
    if has_several_labels(labels.task):
        extra, missed = (
            sparse.csr_array(each, dtype=np.int64)
            for each in (decisions & ~truth, truth & ~decisions)
        )
        return np.asarray((extra.T @ missed).toarray() + np.diag((truth & decisions).sum(axis=0)))
    codes = labels.strata, labels.task.strata(decisions)
    return np.asarray(confusion_matrix(*codes, labels=range(truth.shape[1])).T)


def commonest_confusions(matrix: Ints, count: int) -> list[tuple[int, int]]:
    """Pairs of a true class and the class that was predicted in its place."""
    actual, predicted = np.nonzero(matrix.T - np.diag(matrix.diagonal()))
    order = np.argsort(-matrix[predicted, actual], kind="stable")[:count]
    return list(zip(actual[order].tolist(), predicted[order].tolist(), strict=True))


def shown_classes(matrix: Ints) -> list[int]:
    """Every class, or of many, those in the commonest confusions."""
    confused = [code for pair in commonest_confusions(matrix, MOST_SHOWN**2) for code in pair]
    return sorted(list(dict.fromkeys([*confused, *range(len(matrix))]))[:MOST_SHOWN])


def accuracy_test(hits: int, total: int, base_rate: float) -> Figures:
    exact = stats.binomtest(hits, total).proportion_ci()
    return {
        "accuracy": hits / total,
        "accuracy_low": exact.low,
        "accuracy_high": exact.high,
        "no_information_rate": base_rate,
        "p_above_no_information_rate": float(stats.binom.sf(hits - 1, total, base_rate)),
    }


def overall(matrix: Ints) -> Figures:
    total, hits = int(matrix.sum()), int(matrix.trace())
    by_chance = float((matrix.sum(axis=0) / total) @ (matrix.sum(axis=1) / total))
    return accuracy_test(hits, total, float(matrix.sum(axis=0).max() / total)) | {
        "kappa": _ratio(hits / total - by_chance, 1 - by_chance),
        "mcnemar_p": _mcnemar(matrix),
    }


def of_class(total: int, hits: int, predicted: int, actual: int) -> Figures:
    rejected = total - predicted - actual + hits
    sensitivity, specificity = _ratio(hits, actual), _ratio(rejected, total - actual)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "positive_predictive_value": _ratio(hits, predicted),
        "negative_predictive_value": _ratio(rejected, total - predicted),
        "f1": _ratio(2 * hits, predicted + actual),
        "prevalence": actual / total,
        "detection_rate": hits / total,
        "detection_prevalence": predicted / total,
        "balanced_accuracy": None
        if sensitivity is None or specificity is None
        else (sensitivity + specificity) / 2,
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
    return float(stats.chi2.sf(np.sum(gaps**2 / sums), len(gaps)))


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
