"""The headline score, and the warnings that go with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tweetsift.core.arrays import Marks
from tweetsift.core.labels import Labels
from tweetsift.core.task import ACTUAL, HITS
from tweetsift.evaluation.measures import full_name_of, name_of
from tweetsift.evaluation.scoring import guessing_score
from tweetsift.evaluation.uncertainty import Tallies, large_groups

# A class is almost never found when its recall is below this.
_RARELY = 0.25
_MOST_NAMED = 10


@dataclass(frozen=True)
class Headline:
    metric: str
    name: str
    value: float
    interval: list[float]
    # How many of the user's groups the interval rests on, if it is for one new group.
    groups: int | None
    warnings: list[str]

    @classmethod
    def of(cls, labels: Labels, decisions: Marks, metric: str) -> Self:
        tallies, groups = Tallies(labels, decisions), len(large_groups(labels))
        estimate = tallies.overall(metric)
        warnings = find_warnings(labels, tallies)
        if groups == 1:
            warnings.append(
                "Only one group was scored, so a new one may fall outside the interval."
            )
        return cls(
            metric,
            full_name_of(metric, labels.task),
            round(float(estimate.values[0]), 4),
            estimate.interval(),
            groups if groups > 1 else None,
            warnings,
        )

    def describe(self) -> str:
        scope = f" for a new group, from only {self.groups}" if self.groups else ""
        low, high = self.interval
        name = self.name[0].upper() + self.name[1:]
        return f"{name}: {self.value:.4f} (95% interval{scope}: {low:.3f} to {high:.3f})"


def find_warnings(labels: Labels, tallies: Tallies) -> list[str]:
    return list(filter(None, [_guessing(labels, tallies), _rarely_found(labels, tallies)]))


def unseen_notice(unseen: dict[str, int]) -> list[str]:
    names = [f"“{name}” ({rows:,})" for name, rows in unseen.items()]
    notice = f"Labels that the model has never seen, which count as mistakes: {_some_of(names)}."
    return [notice] if unseen else []


def _some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _guessing(labels: Labels, tallies: Tallies) -> str | None:
    """A model that surely beats guessing on either accuracy or F1 has learned something."""
    guesses = {name: guessing_score(labels, name) for name in ("accuracy", "f1")}
    # Where every text has the same label, nothing could beat a guess.
    if any(tallies.on_like_rows(n).lows[0] > guess or guess == 1 for n, guess in guesses.items()):
        return None
    scores = " or ".join(f"{name_of(n, labels.task)} {guess:.3f}" for n, guess in guesses.items())
    return f"On these texts the model is no better than guessing, which can reach {scores}."


def _rarely_found(labels: Labels, tallies: Tallies) -> str | None:
    found, rows = tallies.total[HITS].astype(int), tallies.total[ACTUAL].astype(int)
    missed = [
        f"“{labels.task.classes[code]}” ({found[code]:,} of {rows[code]:,})"
        for code in np.argsort(-rows, kind="stable")
        if found[code] < _RARELY * rows[code]
    ]
    return f"The model almost never finds {_some_of(missed)}." if missed else None
