"""Score the ensemble on rows that had no part in anything it learned."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from tweetsift.core.arrays import Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.core.members import Trained, family_of, joint_cost
from tweetsift.core.predictions import Predictions
from tweetsift.ensemble.cascade import Answers, Cascade, Dial
from tweetsift.ensemble.fitting import Fitter
from tweetsift.ensemble.goal import Goal
from tweetsift.ensemble.manifest import Shipped
from tweetsift.ensemble.reliability import Reliability
from tweetsift.ensemble.settings import Ensemble

# The values of `--max-loss` that the report shows.
_SHOWN_LOSSES = (0, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05)
_SHOWN_PRECISIONS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)


@dataclass(frozen=True)
class _Split:
    """Some rows, and what was learned without them."""

    held: Ints
    final: Shipped
    # For each family, and for each member of a contest.
    stacks: dict[str, Dial]


class Ensembler:
    def __init__(self, trained: Trained, labels: Labels, settings: Ensemble) -> None:
        self.labels, self.settings, self.task = labels, settings, labels.task
        self.goal, self._fair = Goal.of(settings, labels), labels.fairly_scored()
        self.records = {
            name: trained.records[name]
            for name in sorted(trained.scores, key=lambda name: trained.records[name].cost)
        }
        self.evidence = {
            name: self.task.evidence(scores).astype(np.float32)
            for name, scores in trained.scores.items()
        }
        self.families: dict[str, list[str]] = {}
        for name in self.records:
            self.families.setdefault(family_of(name), []).append(name)
        contests = [record.contest for record in self.records.values() if record.contest]
        self._rivals = [
            n for n, each in self.records.items() if contests.count(each.contest or "") > 1
        ]
        # The optimiser's products are tiny, so a core does more with a fit of its own.
        with threadpool_limits(1), ThreadPoolExecutor(pa.cpu_count()) as pool:
            shipping = pool.submit(self._ship)
            self._splits = list(pool.map(self._learn, *zip(*labels.scoring_splits(), strict=True)))
            self.shipped = shipping.result()
        held = np.concatenate([split.held for split in self._splits])
        self.scored, self._order = np.sort(held), np.argsort(held)
        self.final = self._answers(self._cascades(settings.max_loss))

    def predictions(self, texts: pa.Table) -> Predictions:
        answers = {family: self._stack_answers(family) for family in self.families}
        answers["final"] = self.final
        return Predictions(
            texts.take(self.scored).select(["id", "text", "keyword"]),
            self.labels.take(self.scored),
            {name: each.probabilities for name, each in answers.items()},
            {name: each.decisions for name, each in answers.items()},
            self.goal.metric,
        )

    def summary(self) -> dict[str, Any]:
        shipped = self.shipped["final"].dial
        chosen = shipped.cascade(self.task, 0).members
        league = [
            {"name": name.partition("/")[2], "family": family_of(name), "chosen": name in chosen}
            | self._figures(self._stack_answers(name))
            for name in self._rivals
        ]
        cascade = shipped.cascade(self.task, self.settings.max_loss)
        tiers = cascade.answer_from(self._rows(self.scored)).tiers
        shares = np.bincount(tiers, minlength=len(cascade.tiers)) / len(tiers)
        wanted = self.goal.wanted if self.goal.metric == "recall" else None
        return {
            "metric": self.goal.metric,
            "recall_label": None if wanted is None else self.task.classes[wanted],
            "league": sorted(league, key=lambda entry: (entry["family"], entry["log_loss"])),
            "tiers": [
                {"members": list(tier.weights), "answers": round(float(share), 4)}
                for tier, share in zip(cascade.tiers, shares, strict=True)
            ],
            "without_cascade": self._figures(self._answers(self._cascades(0))),
            "max_loss": self.settings.max_loss,
            "dial": self._dial() if len(shipped.settings) > 1 else [],
            "coverage": self._coverage(),
        }

    def shortfall(self) -> str | None:
        """A message, if the precision that was asked for does not hold on unseen rows."""
        reached = self.goal.figures(self.final.decisions, self.labels.truth[self.scored])[-1]
        if self.goal.metric != "recall" or reached >= self.settings.min_precision:
            return None
        return f"Precision on unseen rows is {reached:.3f}, below ensemble.min_precision"

    def _ship(self) -> dict[str, Shipped]:
        """`final`, and for `--fast` the cheapest family, if it is a fast one."""
        fitter = self._fitter(self.labels.training_rows)
        dials, cheapest = {"final": self._final(fitter)}, next(iter(self.families.values()))
        if self.records[cheapest[0]].fast:
            dials["fast"] = self._with_reliability(fitter.stack(cheapest), fitter)
        return dials

    def _learn(self, train: Ints, held: Ints) -> _Split:
        fitter, choices = self._fitter(train), self.families | {n: [n] for n in self._rivals}
        stacks = {name: fitter.stack(members) for name, members in choices.items()}
        return _Split(held, self._final(fitter), stacks)

    def _fitter(self, rows: Ints) -> Fitter:
        truth, fair = self.labels.truth[rows], self._fair[rows]
        return Fitter(self._rows(rows), truth, self.records, self.goal, fair)

    def _final(self, fitter: Fitter) -> Shipped:
        dial = (fitter.dial if self.settings.cascade else fitter.stack)(list(self.records))
        return self._with_reliability(dial, fitter)

    def _with_reliability(self, dial: Dial, fitter: Fitter) -> Shipped:
        answers = dial.cascade(self.task, self.settings.max_loss).answer_from(fitter.evidence)
        return Shipped(dial, Reliability.learn(answers, fitter.truth))

    def _rows(self, rows: Ints) -> Scores:
        return {name: each[rows] for name, each in self.evidence.items()}

    def _cascades(self, max_loss: float) -> list[Cascade]:
        return [split.final.dial.cascade(self.task, max_loss) for split in self._splits]

    def _stack_answers(self, name: str) -> Answers:
        return self._answers([split.stacks[name].cascade(self.task, 0) for split in self._splits])

    def _answers(self, cascades: list[Cascade]) -> Answers:
        return Answers.join(list(self._parts(cascades)), self._order)

    def _parts(self, cascades: list[Cascade]) -> Iterator[Answers]:
        for cascade, split in zip(cascades, self._splits, strict=True):
            yield cascade.answer_from({n: self.evidence[n][split.held] for n in cascade.members})

    def _dial(self) -> list[dict[str, float]]:
        """`speed` is worked out from the members' costs, with asking every member as 1."""
        losses = sorted({*_SHOWN_LOSSES, self.settings.max_loss})
        points = {loss: self._cost_and_figures(loss) for loss in losses}
        whole_cost = points[0][0]
        return [
            {"max_loss": loss, "speed": round(whole_cost / cost, 2)} | figures
            for loss, (cost, figures) in points.items()
        ]

    def _cost_and_figures(self, max_loss: float) -> tuple[float, dict[str, float]]:
        cascades = self._cascades(max_loss)
        parts = list(self._parts(cascades))
        cost = sum(
            joint_cost(self.records[name] for name in tier.weights) * np.sum(part.tiers == n)
            for cascade, part in zip(cascades, parts, strict=True)
            for n, tier in enumerate(cascade.tiers)
        )
        return float(cost), self._figures(Answers.join(parts, self._order))

    def _coverage(self) -> list[dict[str, float]]:
        """What `--min-precision` does to rows that its thresholds never saw."""
        parts, points = list(self._parts(self._cascades(self.settings.max_loss))), []
        given, truth = self.final.decisions, self.labels.truth[self.scored]
        for wanted in _SHOWN_PRECISIONS:
            by_split = zip(self._splits, parts, strict=True)
            kept = np.concatenate([s.final.reliability.reliable(p, wanted) for s, p in by_split])
            kept = kept[self._order]
            if given[kept].any():
                precision = (given & truth)[kept].sum() / given[kept].sum()
                figures = {"min_precision": wanted, "coverage": kept.mean(), "precision": precision}
                points.append({name: round(float(each), 4) for name, each in figures.items()})
        return points

    def _figures(self, answers: Answers) -> dict[str, float]:
        truth = self.labels.truth[self.scored]
        figures = {
            "accuracy": self.task.right(answers.decisions, truth).mean(),
            self.goal.metric: self.goal.figures(answers.decisions, truth)[0],
            "log_loss": self.task.losses(answers.probabilities, truth).mean(),
        }
        return {name: round(float(value), 4) for name, value in figures.items()}
