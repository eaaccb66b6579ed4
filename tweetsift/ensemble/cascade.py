"""How the members' scores become an answer. Scoring, submitting and predicting share it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Marks, Scores
from tweetsift.core.task import Task

# Gives a member's evidence for some rows.
type Ask = Callable[[str, Ints], Floats]

# Thresholds at which a tier answers no text, and every text.
NEVER, ALWAYS = 2.0, 0.0


@dataclass(frozen=True)
class Blend:
    """A logistic stack. With one member, it only calibrates."""

    # For each member, cheapest first: one weight, or a weight for each class.
    weights: Mapping[str, float | list[float]]
    bias: list[float]

    def scores(self, evidence: Scores) -> Floats:
        total = sum(evidence[name] * weight for name, weight in self.weights.items())
        return np.asarray(np.add(total, self.bias))


@dataclass(frozen=True)
class Answers:
    probabilities: Floats
    decisions: Marks
    tiers: Ints

    @classmethod
    def join(cls, parts: list[Self], order: Ints | slice = slice(None)) -> Self:
        columns = zip(
            *((part.probabilities, part.decisions, part.tiers) for part in parts), strict=True
        )
        return cls(*(np.concatenate(column)[order] for column in columns))


@dataclass(frozen=True)
class Cascade:
    task: Task
    # Each tier adds costlier members to those before it.
    tiers: list[Blend]
    class_weights: Floats
    # Each tier answers when it is at least this sure.
    sure_at: list[float]

    @property
    def members(self) -> list[str]:
        return list(self.tiers[-1].weights)

    def answer(self, ask: Ask, count: int) -> Answers:
        probabilities = np.empty((count, len(self.task.classes)))
        tiers, rows = np.zeros(count, dtype=np.int64), np.arange(count)
        known: Scores = {}
        for tier, (blend, sure_at) in enumerate(zip(self.tiers, self.sure_at, strict=True)):
            if not len(rows):
                break
            known |= {name: ask(name, rows) for name in blend.weights if name not in known}
            found = self.task.link(blend.scores(known))
            probabilities[rows], tiers[rows] = found, tier
            if sure_at != ALWAYS:
                unsure = self.task.certainty(found, self.class_weights) < sure_at
                rows, known = rows[unsure], {name: each[unsure] for name, each in known.items()}
        return Answers(probabilities, self.task.decide(probabilities, self.class_weights), tiers)

    def answer_from(self, evidence: Scores) -> Answers:
        count = len(next(iter(evidence.values())))
        return self.answer(lambda name, rows: evidence[name][rows], count)


@dataclass(frozen=True)
class Setting:
    """One position of the speed dial."""

    # What it gives up in the metric, against asking every member.
    loss: float
    ladder: int
    sure_at: list[float]


@dataclass(frozen=True)
class Dial:
    """Cascades from the most accurate to the cheapest."""

    # A ladder is a choice of members, with a blend for each number of them.
    ladders: list[list[Blend]]
    class_weights: list[float]
    settings: list[Setting]

    @classmethod
    def fixed(cls, blend: Blend, class_weights: list[float]) -> Self:
        return cls([[blend]], class_weights, [Setting(0.0, 0, [ALWAYS])])

    def cascade(self, task: Task, max_loss: float) -> Cascade:
        """The cheapest that loses no more than this."""
        chosen = [setting for setting in self.settings if setting.loss <= max_loss][-1]
        steps = list(zip(self.ladders[chosen.ladder], chosen.sure_at, strict=True))
        used = [step for step in steps[: chosen.sure_at.index(ALWAYS) + 1] if step[1] != NEVER]
        tiers, sure_at = [blend for blend, _ in used], [threshold for _, threshold in used]
        return Cascade(task, tiers, np.array(self.class_weights), sure_at)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(
            [[Blend(**blend) for blend in ladder] for ladder in saved["ladders"]],
            saved["class_weights"],
            [Setting(**setting) for setting in saved["settings"]],
        )
