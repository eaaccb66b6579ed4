"""Find the labels that are most likely wrong, from out-of-fold predictions alone."""

from dataclasses import dataclass

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.core.task_kinds import SeveralLabels

# What the label of one copy of a text adds to that class's score.
_VOTE = 1.5
# At least this share of any labels is taken to be wrong.
_USUAL_ERROR_RATE = 0.02
_LIKELY = 0.5
# Of the texts outside a class, this share with its lowest probabilities are clearly outside it.
_CLEAR = 0.125
# So many labels may land on such texts without showing that anyone was careless.
_FLUKES = 2
# A low probability says little about a class that the model never gives a high one. A label is
# doubted only when it is about this many times less likely than the class's best rows.
_CONTRAST = 30
_TINY = 1e-30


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

    doubt = _doubt(believed, final, labels)
    # Copies of a text cannot all be right when their labels differ.
    doubt[disputed] = np.maximum(doubt[disputed], _LIKELY)

    rows = np.flatnonzero((suggested != truth).any(axis=1))
    rows = rows[np.argsort(-doubt[rows], kind="stable")]
    return Doubts(rows, suggested[rows], int(np.sum(doubt[rows] >= _LIKELY)))


def _doubt(believed: Floats, final: Floats, labels: Labels) -> Floats:
    """The chance of a slip over the chance of the label, for the row's least likely class."""
    truth = labels.truth
    slips = np.minimum(_slip_rates(final, truth), _best_odds(final, truth) / _CONTRAST)
    # With one label a text, leaving a class out is no slip of its own.
    omissions = slips.sum() if isinstance(labels.task, SeveralLabels) else 0.0
    chances = np.maximum(np.where(truth, believed, 1 - believed), _TINY)
    return np.asarray((np.where(truth, slips, omissions) / chances).max(axis=1))


def _votes_of_copies(labels: Labels) -> tuple[Floats, Marks]:
    """For each row, the votes of its text's copies and itself, and whether they disagree."""
    _, text, copies = np.unique(labels.repeats, return_inverse=True, return_counts=True)
    ayes = np.zeros((len(copies), labels.truth.shape[1]), np.float32)
    np.add.at(ayes, text, labels.truth)
    noes = copies[:, None] - ayes
    disputed = np.minimum(ayes, noes).max(axis=1) > 0
    return _VOTE * (ayes - noes)[text], disputed[text]


def _slip_rates(probabilities: Floats, truth: Marks) -> Floats:
    """How often each class is given by mistake, as a share of all rows.

    People mostly err towards the common classes. Careless slips land on every class alike, and
    show as labels on texts that are clearly outside the class.
    """
    shares = truth.mean(axis=0)
    cuts = [np.quantile(p, (1 - s) * _CLEAR) for p, s in zip(probabilities.T, shares, strict=True)]
    outside = probabilities <= cuts
    careless = (np.sum(outside & truth) - _FLUKES) / outside.sum()
    return np.asarray(np.maximum(careless, _USUAL_ERROR_RATE * shares))


def _best_odds(probabilities: Floats, truth: Marks) -> Floats:
    """For each class, the odds that the model gives to the tenth of its rows that it knows best."""
    columns = zip(probabilities.T, truth.T, strict=True)
    best = np.array([np.quantile(p[rows], 0.9) if rows.any() else 0 for p, rows in columns])
    return np.asarray(best / np.maximum(1 - best, _TINY))
