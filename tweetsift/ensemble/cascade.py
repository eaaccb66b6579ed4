"""How the members' probabilities become an answer. Scoring, submitting and predicting share it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Members, softmax

# Gives a member's probabilities for some rows. Members are named family/model.
Ask = Callable[[str, Ints], Floats]


def evidence(probabilities: Floats) -> Floats:
    logs = np.log(np.maximum(probabilities, 1e-30))
    return np.asarray(logs - logs.mean(axis=1, keepdims=True))


def decide(probabilities: Floats, class_weights: list[float]) -> tuple[Ints, Floats]:
    """The class with the greatest weighted probability, and its share of the weighted total."""
    weighted = probabilities * class_weights
    return weighted.argmax(axis=1), weighted.max(axis=1) / weighted.sum(axis=1)


@dataclass(frozen=True)
class Blend:
    """A logistic stack with one weight a member. With one member, it only calibrates."""

    weights: dict[str, float]
    bias: list[float]

    def __call__(self, members: Members) -> Floats:
        weighted = [weight * evidence(members[name]) for name, weight in self.weights.items()]
        return softmax(np.sum(weighted, axis=0) + self.bias)


@dataclass(frozen=True)
class Answers:
    probabilities: Floats
    codes: Ints
    tiers: Ints

    @classmethod
    def join(cls, parts: list[Self], order: Ints | slice = slice(None)) -> Self:
        columns = zip(
            *((part.probabilities, part.codes, part.tiers) for part in parts), strict=True
        )
        return cls(*(np.concatenate(column)[order] for column in columns))


@dataclass(frozen=True)
class Cascade:
    # Each tier adds a costlier member to those before it. The last is the whole stack.
    tiers: list[Blend]
    class_weights: list[float]
    # Each tier answers when it is at least this sure.
    sure_at: list[float]

    def answer(self, ask: Ask, count: int) -> Answers:
        probabilities = np.empty((count, len(self.class_weights)))
        tiers, rows = np.zeros(count, dtype=np.int64), np.arange(count)
        known: Members = {}
        for tier, blend in enumerate(self.tiers):
            if not len(rows):
                break
            known |= {name: ask(name, rows) for name in blend.weights if name not in known}
            probabilities[rows], tiers[rows] = blend(known), tier
            unsure = decide(probabilities[rows], self.class_weights)[1] < self.sure_at[tier]
            rows, known = rows[unsure], {name: each[unsure] for name, each in known.items()}
        return Answers(probabilities, decide(probabilities, self.class_weights)[0], tiers)

    def answer_from(self, members: Members) -> Answers:
        count = len(next(iter(members.values())))
        return self.answer(lambda name, rows: members[name][rows], count)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(
            [Blend(**tier) for tier in saved["tiers"]], saved["class_weights"], saved["sure_at"]
        )
