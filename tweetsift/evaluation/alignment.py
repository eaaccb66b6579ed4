"""Line up two runs on the rows that both scored."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tweetsift.core.arrays import Ints
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.predictions import Predictions
from tweetsift.core.task import Task
from tweetsift.evaluation.answers import widened

_ELSEWHERE = "compare their models on a labelled file, with --on FILE"


def joint_task(before: Task, after: Task) -> Task:
    """It has the classes of both."""
    if before.kind != after.kind:
        raise TweetsiftError("one run gives a text one label and the other several")
    old, new = (None if t.positive is None else t.classes[t.positive] for t in (before, after))
    if None not in (old, new) and old != new and set(before.classes) == set(after.classes):
        raise TweetsiftError(
            "the runs have different positive labels, so their F1 scores differ in kind"
        )
    if not set(before.classes) & set(after.classes):
        raise TweetsiftError("the runs were trained on different labels")
    return replace(after, classes=list(dict.fromkeys(after.classes + before.classes)))


def on_shared_rows(before: Predictions, after: Predictions) -> tuple[Predictions, Predictions]:
    """A row is shared when both runs have its text with the same labels."""
    task = joint_task(before.labels.task, after.labels.task)
    sizes = f"the runs scored different rows ({len(before.labels):,} and {len(after.labels):,})"
    if bool(len(before.labels.holdout_rows)) != bool(len(after.labels.holdout_rows)):
        raise TweetsiftError(f"{sizes}, as only one has a hold-out; {_ELSEWHERE}")
    before, after = _with_task(before, task), _with_task(after, task)
    pairs = _keys(after).merge(_keys(before), on=["text", "labels", "copy"])
    if 2 * len(pairs) < min(len(before.labels), len(after.labels)):
        raise TweetsiftError(f"{sizes}, and share only {len(pairs):,}; {_ELSEWHERE}")
    after = _take(after, pairs.row_x.to_numpy())
    # Both must be tallied over the same groups.
    return replace(_take(before, pairs.row_y.to_numpy()), labels=after.labels), after


def have_same_rows(before: Predictions, after: Predictions) -> bool:
    old, new = (run.labels.task.to_names(run.labels.truth) for run in (before, after))
    return bool(before.texts["text"].equals(after.texts["text"]) and old.equals(new))


def _with_task(run: Predictions, task: Task) -> Predictions:
    own, every = run.labels.task.classes, task.classes
    return replace(
        run,
        labels=replace(run.labels, task=task, truth=widened(run.labels.truth, own, every)),
        probabilities={name: widened(each, own, every) for name, each in run.probabilities.items()},
        decisions={name: widened(each, own, every) for name, each in run.decisions.items()},
    )


def _keys(run: Predictions) -> pd.DataFrame:
    labels = list(map(bytes, np.packbits(run.labels.truth, axis=1)))
    keys = pd.DataFrame({"text": run.texts["text"].to_pandas(), "labels": labels})
    return keys.assign(copy=keys.groupby(["text", "labels"]).cumcount(), row=keys.index)


def _take(run: Predictions, rows: Ints) -> Predictions:
    return replace(
        run,
        texts=run.texts.take(rows),
        labels=run.labels.take(rows),
        probabilities={name: each[rows] for name, each in run.probabilities.items()},
        decisions={name: each[rows] for name, each in run.decisions.items()},
    )
