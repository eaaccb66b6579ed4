"""Texts to show, with their labels."""

from typing import Any

import numpy as np

from tweetsift.core.arrays import Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.core.task import Task

type Records = list[dict[Any, Any]]


def label_lists(task: Task, marks: Marks) -> list[str]:
    """Each text's labels as one string."""
    names = np.array(task.classes, dtype=object)
    return [", ".join(names[row]) or "no label" for row in marks]


def distinct(rows: Ints, labels: Labels) -> Ints:
    """The first of these rows for each text that is repeated."""
    return rows[np.sort(np.unique(labels.repeats[rows], return_index=True)[1])]


def examples(predictions: Predictions, rows: Ints) -> Records:
    task, final = predictions.labels.task, predictions.probabilities["final"][rows]
    decisions = predictions.decisions["final"][rows]
    columns = predictions.texts.take(rows).select(["id", "text"]).to_pydict() | {
        "label": label_lists(task, predictions.labels.truth[rows]),
        "predicted": label_lists(task, decisions),
        "probability": task.right(decisions, final).tolist(),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
