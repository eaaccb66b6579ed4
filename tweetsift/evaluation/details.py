"""The figures behind the scores: metrics/details.json."""

from typing import Any

from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.curves import Points, reported_classes
from tweetsift.evaluation.resampling import Resampler
from tweetsift.evaluation.statistics import Figures, by_class, confusion, overall


def details(predictions: Predictions) -> dict[str, Any]:
    labels = predictions.labels
    matrix = confusion(predictions.decisions["final"], labels.truth)
    return {
        "scored_on": "hold-out" if len(labels.holdout_rows) else "folds",
        "rows": len(labels),
        "classes": labels.task.classes,
        "positive_label": None
        if labels.task.positive is None
        else labels.task.classes[labels.task.positive],
        "confusion": matrix.tolist(),
        "overall": _rounded(overall(matrix)),
        "by_class": {
            labels.task.classes[code]: _rounded(by_class(matrix, code))
            for code in reported_classes(labels)
        },
        "intervals": {model: _intervals(predictions, model) for model in predictions.decisions},
    }


def confusion_points(predictions: Predictions) -> Points:
    labels = predictions.labels
    return [
        {"model": model, "actual": actual, "predicted": predicted, "rows": count}
        for model, decisions in predictions.decisions.items()
        for predicted, row in zip(
            labels.task.classes, confusion(decisions, labels.truth), strict=True
        )
        for actual, count in zip(labels.task.classes, row.tolist(), strict=True)
    ]


def _intervals(predictions: Predictions, model: str) -> dict[str, list[float]]:
    decisions = predictions.decisions[model]
    resampler = Resampler(predictions.labels, decisions, decisions)
    return {
        metric: [round(end, 4) for end in resampler.interval(metric, of_change=False)]
        for metric in ("accuracy", "f1")
    }


def _rounded(figures: Figures) -> Figures:
    return {
        name: None if value is None else float(f"{value:.6g}") for name, value in figures.items()
    }
