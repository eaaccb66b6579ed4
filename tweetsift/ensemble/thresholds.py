"""Choose a ladder's thresholds together, for the least cost at each loss."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.ensemble.cascade import ALWAYS, NEVER
from tweetsift.ensemble.goal import Goal

# What asking every member costs, in mistakes a text. Each price gives one set of thresholds.
_PRICES = np.geomspace(1e-4, 30, 40)
_SWEEPS = 3
# A threshold fits the rows that chose it, and the next row may well be the first to prove it
# wrong. Each is charged this share of one row, which matters only when rows are few.
_ROWS_LOST_TO_A_THRESHOLD = 0.25


@dataclass(frozen=True)
class Rung:
    """How one tier would answer every row."""

    # Of all its members together.
    cost: float
    probabilities: Floats


@dataclass(frozen=True)
class Trial:
    loss: float
    cost: float
    sure_at: list[float]


def trials(
    rungs: list[Rung], whole: Rung, class_weights: Floats, truth: Marks, goal: Goal
) -> Iterator[Trial]:
    """The observed loss rests on a few rows and can be small by luck. The loss that the whole
    stack's probabilities predict is far steadier, so a trial is charged the greater of the two.
    """
    task, every_row = goal.task, np.arange(len(truth))
    decisions = np.array([task.decide(rung.probabilities, class_weights) for rung in rungs])
    certainty = np.array([task.certainty(rung.probabilities, class_weights) for rung in rungs])
    surest_first = np.argsort(-certainty, axis=1, kind="stable")
    costs = np.array([rung.cost for rung in rungs])

    best = task.decide(whole.probabilities, class_weights)
    gains = task.gains(whole.probabilities, class_weights)
    gains /= (whole.probabilities @ class_weights).mean()
    regrets = np.array(
        [(gains * best).sum(axis=1) - (gains * each).sum(axis=1) for each in decisions]
    )

    def figures(given: Marks) -> Floats:
        return np.append(goal.figures(given, truth), goal.figures(given, whole.probabilities))

    full, sure_at = figures(best), np.append(np.full(len(rungs) - 1, NEVER), ALWAYS)
    for price in _PRICES:
        before = sure_at.copy()
        burdens = regrets + price * costs[:, None] / whole.cost
        for tier in [*reversed(range(len(rungs) - 1))] * _SWEEPS:
            waiting = _exits(certainty, sure_at) >= tier
            rows = surest_first[tier][waiting[surest_first[tier]]]
            later = tier + 1 + _exits(certainty[tier + 1 :, rows], sure_at[tier + 1 :])
            saved = burdens[later, rows] - burdens[tier, rows]
            if len(rows):
                sure_at[tier] = _best_threshold(certainty[tier, rows], saved)
        if price == _PRICES[0] or (sure_at != before).any():
            exits = _exits(certainty, sure_at)
            loss = max((full - figures(decisions[exits, every_row])).max(), 0)
            loss += _ROWS_LOST_TO_A_THRESHOLD * len(np.unique(exits)) / len(truth)
            yield Trial(float(loss), float(costs[exits].mean()), sure_at.tolist())


def _exits(certainty: Floats, sure_at: Floats) -> Ints:
    return np.asarray((certainty >= sure_at[:, None]).argmax(axis=0))


def _best_threshold(falling: Floats, saved: Floats) -> float:
    """`saved` is what each row gains if it is answered here and not later."""
    below = np.append(falling[1:], -1)
    totals = np.where(falling > below, np.cumsum(saved), -np.inf)
    last = int(totals.argmax())
    if totals[last] <= 0:
        return NEVER
    return ALWAYS if last + 1 == len(falling) else float(falling[last] + below[last]) / 2
