"""What a user gains and loses by flagging a class from a threshold of their own."""

import numpy as np
from sklearn.metrics import precision_recall_curve

from tweetsift.core.arrays import Floats, Marks
from tweetsift.evaluation.curves import Points, line

_TARGETS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
# A precision from fewer texts than this is luck.
_FEWEST_FLAGGED = 5


def threshold_table(truth: Marks, probabilities: Floats) -> list[dict[str, float]]:
    """For each target precision that can be reached, the threshold that finds the most."""
    precision, recall, thresholds, flagged = _sweep(truth, probabilities, steps=1000)
    rows = {}
    for target in _TARGETS:
        reached = np.flatnonzero((precision >= target) & (flagged >= _FEWEST_FLAGGED))
        if len(reached):
            # Of the thresholds that find as many, the highest flags the fewest.
            best = int(reached[recall[reached] == recall[reached[0]]][-1])
            rows[best] = {
                "target": target,
                "threshold": float(thresholds[best]),
                "recall": float(recall[best]),
                "flagged": int(flagged[best]),
            }
    return list(rows.values())


def by_threshold(truth: Marks, probabilities: Floats) -> Points:
    precision, recall, thresholds, _ = _sweep(truth, probabilities, steps=50)
    lines = {"precision": precision, "recall": recall}
    return [p for name, each in lines.items() for p in line(name, threshold=thresholds, share=each)]


def _sweep(truth: Marks, probabilities: Floats, steps: int) -> tuple[Floats, ...]:
    # Thresholds are round numbers, so that the one that is printed gives the figures beside it.
    stepped = np.floor(probabilities.astype(float) * steps) / steps
    precision, recall, thresholds = precision_recall_curve(truth, stepped)
    flagged = len(stepped) - np.sort(stepped).searchsorted(thresholds)
    return precision[:-1], recall[:-1], thresholds, flagged
