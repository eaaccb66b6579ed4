"""Accuracy, precision, recall and F1 from counts that add up over rows."""

import numpy as np

from tweetsift.core.arrays import Floats, Ints

HITS, PREDICTED, ACTUAL = range(3)


def one_hot(codes: Ints, class_count: int) -> Floats:
    return np.eye(class_count)[codes]


def tally(decisions: Ints, truth: Floats) -> Floats:
    """Each class's hits, predictions and true rows. `truth` is one-hot, or probabilities."""
    classes = truth.shape[1]
    hits = np.bincount(decisions, truth[np.arange(len(truth)), decisions], classes)
    return np.stack([hits, np.bincount(decisions, minlength=classes), truth.sum(axis=0)])


def measure(name: str, tallies: Floats, positive: int | None) -> Floats:
    """The positive class's figure, or the macro average. Leading axes of `tallies` are kept."""
    hits, predicted, actual = np.moveaxis(tallies, -2, 0)
    if name == "accuracy":
        return np.asarray(hits.sum(axis=-1) / actual.sum(axis=-1))
    whole = {"precision": predicted, "recall": actual, "f1": (predicted + actual) / 2}[name]
    by_class = hits / np.maximum(whole, 1e-12)
    return np.asarray(by_class.mean(axis=-1) if positive is None else by_class[..., positive])
