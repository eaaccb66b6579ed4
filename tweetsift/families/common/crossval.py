"""Cross-validation, for every model family."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from tweetsift.core.arrays import Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.core.progress import tracked

Model = TypeVar("Model")


def cross_validate(
    fit: Callable[[Ints], Model],
    score: Callable[[Model, Ints], Scores],
    labels: Labels,
    average: Callable[[list[Model]], Model] | None = None,
) -> tuple[Model, Scores]:
    """The model to ship, and scores for every row from a model that never saw its label.

    A family that is slow to fit passes `average`, and ships its fold models in place of one more
    fit.
    """
    members: Scores = {}
    fold_models: list[Model] = []

    def record(model: Model, rows: Ints) -> None:
        for name, scores in score(model, rows).items():
            members.setdefault(name, np.empty(labels.truth.shape, np.float32))[rows] = scores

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
    return trained_on(np.arange(len(labels))), members
