"""Intervals and paired tests that resample groups of repeats, since copies are not new evidence."""

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.task import ACTUAL, HITS, PREDICTED, RIGHT, ROWS

DRAWS = 4000
_DRAWS_AT_ONCE = 200


class Resampler:
    """Compares two sets of decisions on the same rows. Pass one set twice for its own interval."""

    def __init__(self, labels: Labels, before: Marks, after: Marks, seed: int = 0) -> None:
        self._task, self._random = labels.task, np.random.default_rng(seed)
        groups = np.unique(labels.groups, return_inverse=True)[1]
        tallies = np.zeros((groups.max() + 1, 2, 5, len(labels.task.classes)), np.int32)
        for side, decisions in enumerate((before, after)):
            right = labels.task.right(decisions, labels.truth).astype(int)[:, None]
            counts = {HITS: decisions & labels.truth, PREDICTED: decisions, ACTUAL: labels.truth}
            for kind, each in (counts | {RIGHT: right, ROWS: 1}).items():
                np.add.at(tallies[:, side, kind], groups, np.asarray(each))
        # Most groups have the same few tallies, so a draw only has to count each kind.
        flat = tallies.reshape(len(tallies), -1)
        as_bytes = flat.view(f"V{flat[0].nbytes}").ravel()
        _, first, self._copies = np.unique(as_bytes, return_index=True, return_counts=True)
        self._kinds = tallies[first].astype(float)

    def values(self, metric: str) -> tuple[float, float]:
        before, after = self._measure(metric, self._copies, self._kinds)
        return float(before), float(after)

    def interval(self, metric: str, *, of_change: bool) -> tuple[float, float]:
        groups = self._copies.sum()
        drawn = [
            self._measure(metric, draw, self._kinds)
            for draw in (
                self._random.multinomial(groups, self._copies / groups, _DRAWS_AT_ONCE)
                for _ in range(DRAWS // _DRAWS_AT_ONCE)
            )
        ]
        before, after = np.concatenate(drawn).T
        low, high = np.quantile(after - before if of_change else after, [0.025, 0.975])
        return float(low), float(high)

    def p_value(self, metric: str) -> float:
        """How often swapping the two runs' answers, group by group, gives a change this large."""
        both_ways = np.concatenate([self._kinds, self._kinds[:, ::-1]])
        changes = []
        for _ in range(DRAWS // _DRAWS_AT_ONCE):
            kept = self._random.binomial(self._copies, 0.5, (_DRAWS_AT_ONCE, len(self._copies)))
            swapped = self._measure(metric, np.hstack([kept, self._copies - kept]), both_ways)
            changes.append(np.abs(np.diff(swapped)))
        excess = np.concatenate(changes) - abs(np.diff(self.values(metric)))
        if np.allclose(excess, 0, atol=1e-12):
            return 1.0
        # Counts move in steps, so ties are common. Counting them as half keeps 5% at 5%.
        larger, tied = np.sum(excess > 1e-12), np.sum(np.abs(excess) <= 1e-12)
        return float((1 + larger + tied / 2) / (1 + DRAWS))

    def _measure(self, metric: str, copies: Ints, kinds: Floats) -> Floats:
        return self._task.measure(metric, np.tensordot(copies, kinds, 1))
