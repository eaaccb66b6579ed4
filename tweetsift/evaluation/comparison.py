"""Whether one run is really better than another."""

from typing import Any

import numpy as np

from tweetsift.core.arrays import Ints
from tweetsift.core.predictions import Predictions
from tweetsift.core.task import ACTUAL
from tweetsift.evaluation.alignment import on_shared_rows
from tweetsift.evaluation.examples import distinct, examples
from tweetsift.evaluation.measures import aimed_at, metrics_of
from tweetsift.evaluation.uncertainty import Changes, Tallies

_EXAMPLES = 3


def compare(
    before: Predictions, after: Predictions, metric: str, wanted: str | None = None
) -> dict[str, Any]:
    """On the rows that both runs scored. `wanted` is the class whose recall was aimed at."""
    sizes = [len(before.labels), len(after.labels)]
    before, after = on_shared_rows(before, after)
    labels = aimed_at(after.labels, wanted)
    tallies = {
        model: (Tallies(labels, before.decisions[model]), Tallies(labels, decisions))
        for model, decisions in after.decisions.items()
        if model in before.decisions
    }
    # Recall means little without the precision that it was bought at.
    metrics = metrics_of(labels.task)[: None if metric == "recall" else -2]
    old, new = tallies["final"]
    was_right, is_right = (
        labels.task.right(run.decisions["final"], labels.truth) > 0 for run in (before, after)
    )
    return {
        "verdict": _verdict(metric, old.change_to(new, metric)),
        "rows": len(labels),
        "rows_of_each": sizes,
        "models": [
            {"model": model, "metric": name} | _change(first.change_to(second, name))
            for model, (first, second) in tallies.items()
            for name in metrics
        ],
        "classes": _classes(labels.task.classes, old, new),
        "fixed": _examples(np.flatnonzero(is_right & ~was_right), after, before),
        "broken": _examples(np.flatnonzero(was_right & ~is_right), before, after),
    }


def _verdict(metric: str, changes: Changes) -> dict[str, Any]:
    result = "better" if changes.lows[0] > 0 else "worse" if changes.highs[0] < 0 else "noise"
    p_value = float(changes.p_values[0])
    return {"metric": metric} | _change(changes) | {"p_value": p_value, "result": result}


def _change(changes: Changes, place: int = 0) -> dict[str, Any]:
    return {
        "before": float(changes.before[place]),
        "after": float(changes.after[place]),
        "change": float(changes.values[place]),
        "interval": [float(changes.lows[place]), float(changes.highs[place])],
    }


def _classes(names: list[str], old: Tallies, new: Tallies) -> list[dict[str, Any]]:
    """Each class's F1, with the largest changes first."""
    changes, rows = old.class_changes_to(new, "f1"), new.total[ACTUAL]
    return [
        {"class": names[code], "rows": int(rows[code]), "metric": "f1"} | _change(changes, code)
        for code in np.argsort(-np.abs(changes.values), kind="stable")
        if rows[code]
    ]


def _examples(rows: Ints, right: Predictions, wrong: Predictions) -> dict[str, Any]:
    """The rows on which the runs disagree most."""
    task, truth = right.labels.task, right.labels.truth[rows]
    high, low = (task.right(truth, run.probabilities["final"][rows]) for run in (right, wrong))
    shown = distinct(rows[np.argsort(low - high, kind="stable")], right.labels)[:_EXAMPLES]
    return {"count": len(rows), "examples": examples(wrong, shown)}
