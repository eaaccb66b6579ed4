"""How likely a label must be for it to be right as often as the user asks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tweetsift.core.arrays import Marks
from tweetsift.core.errors import TweetsiftError
from tweetsift.ensemble.cascade import NEVER, Answers

_PRECISIONS = [*(percent / 100 for percent in range(50, 100)), 0.995, 0.999]
# The probabilities' own claim counts as this many rows, which steadies a class with few.
_PRIOR_ROWS = 20


@dataclass(frozen=True)
class Reliability:
    precisions: list[float]
    # For each precision, the least probability at which each class's labels reach it.
    thresholds: list[list[float]]

    @classmethod
    def learn(cls, answers: Answers, truth: Marks) -> Self:
        thresholds = np.full((len(_PRECISIONS), truth.shape[1]), NEVER)
        for code, given in enumerate(answers.decisions.T):
            order = np.argsort(-answers.probabilities[given, code], kind="stable")
            falling, hits = answers.probabilities[given, code][order], truth[given, code][order]
            count = np.arange(1, len(order) + 1)
            claimed = np.cumsum(falling) / count
            precision = (np.cumsum(hits) + _PRIOR_ROWS * claimed) / (count + _PRIOR_ROWS)
            # One standard error is held back, as the lowest threshold that passes is partly luck.
            precision -= np.sqrt(precision * np.abs(1 - precision) / (count + _PRIOR_ROWS))
            # A threshold cannot part equal probabilities.
            precision[:-1][falling[:-1] == falling[1:]] = 0
            for place, wanted in enumerate(_PRECISIONS):
                thresholds[place, code] = falling[precision >= wanted].min(initial=NEVER)
        return cls(_PRECISIONS, (np.floor(thresholds * 1e6) / 1e6).tolist())

    def reliable(self, answers: Answers, min_precision: float) -> Marks:
        """For each text, whether every label that it was given reaches this precision."""
        if not 0 < min_precision <= self.precisions[-1]:
            raise TweetsiftError(
                f"the minimum precision must be above 0 and at most {self.precisions[-1]}, "
                f"not {min_precision}"
            )
        thresholds = self.thresholds[int(np.searchsorted(self.precisions, min_precision - 1e-9))]
        return np.asarray(~(answers.decisions & (answers.probabilities < thresholds)).any(axis=1))
