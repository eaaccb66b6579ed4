"""95% intervals for a score, and for the change in it between two runs.

Every score is a function of tallies, so its slopes say how far each group of rows moves it (the
delta method). Copies of a text move it together, and so do not count as new evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse, stats

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.task import ACTUAL, HITS, PREDICTED, by_class

# One or more scores from a tally.
type Measure = Callable[[Floats], Floats]

# A group with this many rows, such as an event, has a score of its own.
LARGE_GROUP = 30
_NUDGE = 1e-6
# Training again with another seed moves a score too. It is given as much variance as the choice
# of rows, and a part that more rows do not shrink: this share of all that the runs disagree on.
_TRAINING_FACTOR = 2
_TRAINING_SHARE = 0.05


@dataclass(frozen=True)
class Estimates:
    values: Floats
    lows: Floats
    highs: Floats

    def interval(self, place: int = 0) -> list[float]:
        return [round(float(ends[place]), 4) for ends in (self.lows, self.highs)]


@dataclass(frozen=True)
class Changes(Estimates):
    before: Floats
    after: Floats
    p_values: Floats


def large_groups(labels: Labels) -> Ints:
    """The user's groups that have a score of their own, if most rows are in such groups."""
    groups, sizes = np.unique(labels.groups, return_counts=True)
    large = sizes >= LARGE_GROUP
    return groups[large & bool(labels.group_names and 2 * sizes[large].sum() > len(labels))]


class Tallies:
    """One model's decisions, tallied for each group of rows that may share their mistakes."""

    def __init__(self, labels: Labels, decisions: Marks) -> None:
        self._task, self._large = labels.task, large_groups(labels)
        rows = _row_tallies(labels, decisions)
        self._groups = _summed(rows, labels.groups)
        self._parts = _summed(rows, labels.repeats) if len(self._large) else self._groups
        self._present = np.unique(labels.groups)
        self.total: Floats = rows.sum(axis=0).reshape(5, -1)

    def of_group(self, group: int) -> Floats:
        place = int(self._present.searchsorted(group))
        return np.asarray(self._groups[[place]].toarray().reshape(self.total.shape))

    def overall(self, metric: str) -> Estimates:
        """With large groups, such as events, the interval is for the score of one new group."""
        measure, count = self._measure(metric), len(self._large)
        if count < 2:
            return self.on_like_rows(metric)
        scores = np.array([measure(self.of_group(group)) for group in self._large])
        spread = np.sum((scores - measure(self.total)) ** 2) / (count - 1) * (1 + 1 / count)
        # A few groups can agree by luck, but a new one varies at least as its rows do.
        variance = np.maximum(spread, self._variance(measure) * (count + 1))
        return _bounded(measure(self.total), variance, count - 1, self._trials(metric))

    def on_like_rows(self, metric: str) -> Estimates:
        """The interval for more rows from the same source."""
        return self._estimates(self._measure(metric), self._trials(metric))

    def by_class(self, metric: str) -> Estimates:
        return self._estimates(partial(by_class, metric), _class_trials(metric, self.total))

    def change_to(self, after: Tallies, metric: str) -> Changes:
        return self._changes(after, self._measure(metric))

    def class_changes_to(self, after: Tallies, metric: str) -> Changes:
        return self._changes(after, partial(by_class, metric))

    def _changes(self, after: Tallies, measure: Measure) -> Changes:
        """If the runs are as good as each other, each group is as likely to gain as to lose."""
        old, new = measure(self.total), measure(after.total)
        effects = (after._parts - self._parts) @ _slopes(measure, (self.total + after.total) / 2)
        # Slopes miss a jump, as when one stray guess brings a class into a macro average.
        jump = new - old - effects.sum(axis=0)
        error = np.sqrt(
            _TRAINING_FACTOR * effects.power(2).sum(axis=0)
            + (_TRAINING_SHARE * abs(effects).sum(axis=0)) ** 2
            + jump**2
        )
        margin = stats.norm.ppf(0.975) * error
        p_values = 2 * stats.norm.sf(np.abs(new - old) / np.maximum(error, 1e-12))
        return Changes(new - old, new - old - margin, new - old + margin, old, new, p_values)

    def _measure(self, metric: str) -> Measure:
        return lambda tally: self._task.measure(metric, tally)[None]

    def _estimates(self, measure: Measure, trials: Floats) -> Estimates:
        freedom = max(self._parts.shape[0] - 1, 1)
        return _bounded(measure(self.total), self._variance(measure), freedom, trials)

    def _variance(self, measure: Measure) -> Floats:
        return np.asarray((self._parts @ _slopes(measure, self.total)).power(2).sum(axis=0))

    def _trials(self, metric: str) -> Floats:
        if metric == "accuracy":
            return self.total[-1, :1]
        return np.array([_class_trials(metric, self.total)[self._task.reported_classes].sum()])


def _row_tallies(labels: Labels, decisions: Marks) -> sparse.csr_array:
    """Each row's tally, flattened. Of the counts of whole texts, only the first is filled in."""
    right = labels.task.right(decisions, labels.truth)
    blocks = [
        sparse.csr_array(each) for each in (decisions & labels.truth, decisions, labels.truth)
    ]
    for whole_texts in (right, np.ones(len(right))):
        blocks.append(sparse.csr_array(whole_texts[:, None]))
        blocks[-1].resize(decisions.shape)
    return sparse.hstack(blocks, format="csr", dtype=np.float64)


def _summed(rows: sparse.csr_array, groups: Ints) -> sparse.csr_array:
    places = np.unique(groups, return_inverse=True)[1], np.arange(len(groups))
    return sparse.csr_array((np.ones(len(groups)), places)) @ rows


def _slopes(measure: Measure, tally: Floats) -> sparse.csr_array:
    """A row for each count in the tally, and a column for each score."""
    base = measure(tally)
    slopes = np.zeros((tally.size, len(base)))
    for place in np.flatnonzero(tally):
        nudged, step = tally.copy(), tally.flat[place] * _NUDGE
        nudged.flat[place] += step
        slopes[place] = (measure(nudged) - base) / step
    return sparse.csr_array(slopes)


def _class_trials(metric: str, tally: Floats) -> Floats:
    """The most independent trials that each class's score can rest on."""
    wholes = {"precision": tally[PREDICTED], "recall": tally[ACTUAL]}
    return np.asarray(wholes.get(metric, (tally[PREDICTED] + tally[ACTUAL]) / 2 + tally[HITS]))


def _bounded(values: Floats, variance: Floats, freedom: int, trials: Floats) -> Estimates:
    """Korn and Graubard's interval: the exact binomial one, for trials that give this variance.

    It stays between 0 and 1, and is still wide when a few rows are all right or all wrong.
    """
    spread = values * (1 - values)
    worth = np.divide(spread, variance, out=trials.copy(), where=spread * variance > 1e-18)
    worth = np.minimum(worth, trials) * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, freedom)) ** 2
    hits, misses = values * worth, (1 - values) * worth
    lows = np.where(hits > 0, stats.beta.ppf(0.025, hits, misses + 1), 0)
    highs = np.where(misses > 0, stats.beta.ppf(0.975, hits + 1, misses), 1)
    return Estimates(values, lows, highs)
