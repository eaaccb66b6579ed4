"""Learn from out-of-fold evidence: which members to use, their weights, the rule and the dial."""

from functools import cache

import numpy as np

from tweetsift.core.arrays import Floats, Marks, Scores
from tweetsift.core.members import Record, joint_cost
from tweetsift.ensemble.cascade import ALWAYS, Blend, Dial, Setting
from tweetsift.ensemble.goal import Goal
from tweetsift.ensemble.stacking import fit_blend, influence
from tweetsift.ensemble.thresholds import Rung, trials

# The cascade is also tried without the members that have less say than this.
_SMALL_INFLUENCE = 0.08


class Fitter:
    """Fits on one set of rows, and never fits the same blend twice."""

    def __init__(
        self,
        evidence: Scores,
        truth: Marks,
        records: dict[str, Record],
        goal: Goal,
        fair: Marks | None = None,
    ) -> None:
        """A member that never saw a class scores it lowest, so only `fair` rows are used."""
        rows = fair if fair is not None and fair.any() else slice(None)
        self.evidence = {name: each[rows] for name, each in evidence.items()}
        self.truth, self._sizes = truth[rows], truth.sum(axis=0)
        self.records, self.goal = records, goal
        self._blend = cache(self._fit_blend)

    def stack(self, names: list[str]) -> Dial:
        """It asks every one of these members that wins its contest."""
        blend = self._blend(*self._winners(names))
        weights = self.goal.class_weights(self._probabilities(blend), self.truth, self._sizes)
        return Dial.fixed(blend, weights.tolist())

    def dial(self, names: list[str]) -> Dial:
        stack = self.stack(names)
        ((whole,),) = stack.ladders
        first, *others = whole.weights
        shares = influence(whole, self.evidence)
        weighty = [name for name in others if shares[name] >= _SMALL_INFLUENCE]
        ladders = [
            [self._blend(*members[: size + 1]) for size in range(len(members))]
            for members in dict.fromkeys([(first, *others), (first, *weighty)])
        ]
        top, weights = self._rung(whole), np.array(stack.class_weights)
        found = [
            (trial, number)
            for number, ladder in enumerate(ladders, 1)
            for trial in trials(list(map(self._rung, ladder)), top, weights, self.truth, self.goal)
        ]
        settings, cheapest = [Setting(0.0, 0, [ALWAYS])], top.cost
        for trial, number in sorted(found, key=lambda each: (each[0].loss, each[0].cost)):
            if trial.cost < cheapest:
                settings.append(Setting(trial.loss, number, trial.sure_at))
                cheapest = trial.cost
        return Dial([[whole], *ladders], stack.class_weights, settings)

    def _winners(self, names: list[str]) -> list[str]:
        """Cheapest first."""
        contests: dict[str, list[str]] = {}
        for name in names:
            contests.setdefault(self.records[name].contest or name, []).append(name)
        winners = [min(each, key=self._loss) if each[1:] else each[0] for each in contests.values()]
        return sorted(winners, key=lambda name: self.records[name].cost)

    def _loss(self, name: str) -> float:
        # Rare classes count for more when the metric does not let common ones speak for them.
        power = 0 if self.goal.metric == "accuracy" else 0.5
        losses = self.goal.task.losses(self._probabilities(self._blend(name)), self.truth)
        return float(losses @ self.goal.task.balance(self.truth, power))

    def _fit_blend(self, *names: str) -> Blend:
        evidence = {name: self.evidence[name] for name in names}
        return fit_blend(evidence, self.truth, self.goal.task, self._sizes)

    def _probabilities(self, blend: Blend) -> Floats:
        return self.goal.task.link(blend.scores(self.evidence))

    def _rung(self, blend: Blend) -> Rung:
        cost = joint_cost(self.records[name] for name in blend.weights)
        return Rung(cost, self._probabilities(blend))
