"""The figures behind the scores: metrics/details.json."""

import json
from typing import Any

from tweetsift.core.arrays import Ints
from tweetsift.core.predictions import Predictions
from tweetsift.core.task import ACTUAL, HITS, PREDICTED, RIGHT
from tweetsift.evaluation import statistics
from tweetsift.evaluation.measures import has_several_labels
from tweetsift.evaluation.scoring import Figures, Scored, guessing_score, rounded

# The matrix grows with the square of the classes, and this file is kept in git.
_MOST_CLASSES_IN_MATRIX = 100
_CONFUSIONS = 20


def details(predictions: Predictions, scored: dict[str, Scored]) -> dict[str, Any]:
    labels, final = predictions.labels, scored["final"]
    names, positive = labels.task.classes, labels.task.positive
    matrix = statistics.confusion(labels, predictions.decisions["final"])
    counts = final.tallies.total[[HITS, PREDICTED, ACTUAL]].astype(int).T.tolist()
    return {
        "scored_on": "hold-out" if len(labels.holdout_rows) else "folds",
        "rows": len(labels),
        "classes": names,
        "positive_label": None if positive is None else names[positive],
        "confusion": matrix.tolist() if len(names) <= _MOST_CLASSES_IN_MATRIX else None,
        "confusions": [
            {"actual": names[actual], "predicted": names[given], "rows": int(matrix[given, actual])}
            for actual, given in statistics.commonest_confusions(matrix, _CONFUSIONS)
        ],
        "overall": _significant(_overall(final, matrix)),
        "by_class": {
            names[code]: _significant(statistics.of_class(len(labels), *counts[code]))
            for code in labels.task.reported_classes
        },
        "intervals": {model: each.intervals() for model, each in scored.items()},
        "groups": rounded(final.groups()),
    }


def as_short_json(value: Any, depth: int = 2, indent: str = "") -> str:
    """Below the top levels a value has one line, which keeps a file and git's diffs short."""
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner = indent + "  "
    if isinstance(value, list):
        ends, lines = "[]", [as_short_json(each, depth - 1, inner) for each in value]
    else:
        pairs = ((as_short_json(k), as_short_json(v, depth - 1, inner)) for k, v in value.items())
        ends, lines = "{}", list(map(": ".join, pairs))
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{ends[1]}"


def _overall(final: Scored, matrix: Ints) -> Figures:
    if not has_several_labels(final.task):
        return statistics.overall(matrix)
    right, guess = int(final.tallies.total[RIGHT, 0]), guessing_score(final.labels, "accuracy")
    return statistics.accuracy_test(right, len(final.labels), guess)


def _significant(figures: Figures) -> Figures:
    return {
        name: None if value is None else float(f"{value:.6g}") for name, value in figures.items()
    }
