"""Cross-validation, for every model family."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from tweetsift.core.arrays import Ints, Members
from tweetsift.data.labels import Labels
from tweetsift.progress import tracked

Model = TypeVar("Model")


def cross_validate(
    fit: Callable[[Ints], Model],
    predict: Callable[[Model, Ints], Members],
    labels: Labels,
    row_count: int,
    average: Callable[[list[Model]], Model] | None = None,
) -> tuple[Model, Members]:
    """The model to ship, and probabilities for every row from a model that never saw its label.

    The rows after the labelled ones are the test rows. A family that is slow to fit passes
    `average`, and ships its fold models in place of one more fit.
    """
    members: Members = {}
    fold_models: list[Model] = []

    def record(model: Model, rows: Ints) -> None:
        for name, probabilities in predict(model, rows).items():
            members.setdefault(name, np.empty((row_count, len(labels.classes))))
            members[name][rows] = probabilities

    def trained_on(rows: Ints) -> Model:
        return average(fold_models) if average else fit(rows)

    splits = labels.fold_splits()
    for train, held_out in tracked(splits, "Cross-validating", "folds", len(splits)):
        model = fit(train)
        record(model, held_out)
        if average:
            fold_models.append(model)
    if len(labels.holdout_rows):
        record(trained_on(labels.training_rows), labels.holdout_rows)
    shipped = trained_on(np.arange(len(labels)))
    if row_count > len(labels):
        record(shipped, np.arange(len(labels), row_count))
    return shipped, members
