"""Find the labels that are most likely wrong, from out-of-fold predictions alone."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions

# What the label of one copy of a text adds to that class's score.
_VOTE = 1.5
# The share of labels that is taken to be wrong, until the rows show otherwise.
_USUAL_ERROR_RATE = 0.02
_LIKELY = 0.5


@dataclass(frozen=True)
class Doubts:
    # Every row whose label differs from its suggestion, the most doubtful first.
    rows: Ints
    # The classes suggested for each of `rows`.
    suggested: Marks
    # The first this many of `rows` are more likely wrong than right.
    likely_wrong: int


def find_doubts(predictions: Predictions) -> Doubts:
    """A label is doubtful when a slip explains it better than the text does."""
    labels, final = predictions.labels, predictions.probabilities["final"]
    task, truth = labels.task, labels.truth
    own_vote = np.where(truth, _VOTE, -_VOTE)
    votes, disputed = _votes_of_copies(labels)
    scores = task.unlink(final) + votes
    believed = task.link(scores - own_vote)
    suggested = np.where(disputed[:, None], task.decide(task.link(scores)), task.decide(believed))

    slips = _slip_rates(final, truth)
    wrongly_given = slips / np.maximum(believed, 1e-30)
    wrongly_left_out = slips.sum() / np.maximum(1 - believed, 1e-30)
    doubt = np.where(truth, wrongly_given, wrongly_left_out).max(axis=1)
    # Copies of a text cannot all be right when their labels differ.
    doubt[disputed] = np.maximum(doubt[disputed], _LIKELY)

    rows = np.flatnonzero((suggested != truth).any(axis=1))
    rows = rows[np.argsort(-doubt[rows], kind="stable")]
    return Doubts(rows, suggested[rows], int(np.sum(doubt[rows] >= _LIKELY)))


def _votes_of_copies(labels: Labels) -> tuple[Floats, Marks]:
    """For each row, the votes of its text's copies and itself, and whether they disagree."""
    _, text, copies = np.unique(labels.repeats, return_inverse=True, return_counts=True)
    ayes = np.zeros((len(copies), labels.truth.shape[1]), np.float32)
    np.add.at(ayes, text, labels.truth)
    noes = copies[:, None] - ayes
    return _VOTE * (ayes - noes)[text], ((ayes > 0) & (noes > 0)).any(axis=1)[text]


def _slip_rates(probabilities: Floats, truth: Marks) -> Floats:
    """How often each class is given to a text that clearly is not of it.

    The rate is fitted as one power of the class's size. A rate of its own would let a rare class
    that the model cannot recognise pass for a class full of slips.
    """
    sizes = truth.sum(axis=0) + 1.0
    shares = sizes / (len(truth) + 2)
    cuts = [np.quantile(p, (1 - s) / 2) for p, s in zip(probabilities.T, shares, strict=True)]
    clearly_not = probabilities <= cuts
    chances, slips = clearly_not.sum(axis=0), (clearly_not & truth).sum(axis=0)

    def rates(power: float) -> Floats:
        spread = sizes**power / np.sum(sizes**power)
        return np.asarray(spread * (slips.sum() + 1) / (chances @ spread + 1 / _USUAL_ERROR_RATE))

    return max(map(rates, np.linspace(1, 0, 5)), key=lambda each: xlogy(slips, each).sum())
