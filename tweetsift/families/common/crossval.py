"""Cross-validation, for every model family."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from tweetsift.core.arrays import Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.core.progress import tracked


def cross_validate[Model](
    fit: Callable[[Ints], Model],
    score: Callable[[Model, Ints], Scores],
    labels: Labels,
    average: Callable[[list[Model]], Model] | None = None,
    *,
    side_by_side: bool = False,
) -> tuple[Model, Scores]:
    """The model to ship, and scores for every row from a model that never saw its label.

    A family that is slow to fit passes `average`, and ships its fold models in place of one more
    fit. One whose steps are too small to share between cores asks for fits `side_by_side`, each
    in a thread of its own.
    """
    splits = labels.fold_splits()
    if not average:
        splits += labels.scoring_splits() if len(labels.holdout_rows) else []
        splits.append((np.arange(len(labels)), np.arange(0)))
    members: Scores = {}
    kept: list[Model] = []

    def record(model: Model, rows: Ints) -> None:
        for name, scores in score(model, rows).items():
            members.setdefault(name, np.empty(labels.truth.shape, np.float32))[rows] = scores

    with ThreadPoolExecutor(pa.cpu_count()) as pool, threadpool_limits(1 if side_by_side else None):
        models = (pool.map if side_by_side else map)(fit, [train for train, _ in splits])
        for _, held_out in tracked(splits, "Cross-validating", "fits", len(splits)):
            kept = [*kept, next(models)] if average else [next(models)]
            if len(held_out):
                record(kept[-1], held_out)
    shipped = average(kept) if average else kept[-1]
    if average and len(labels.holdout_rows):
        record(shipped, labels.holdout_rows)
    return shipped, members


def random_for(rows: Ints, seed: int) -> np.random.Generator:
    """A fit's own random numbers, so that the order in which fits run changes nothing."""
    return np.random.default_rng([seed, len(rows), int(rows.sum())])
