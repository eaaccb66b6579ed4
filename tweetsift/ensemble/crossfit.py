"""Score the ensemble on rows that had no part in anything it learned."""

from typing import Any

import numpy as np
import pyarrow as pa

from tweetsift.core.arrays import Ints, Members
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.schema import Ensemble
from tweetsift.data.labels import Labels
from tweetsift.ensemble.cascade import Answers, Cascade
from tweetsift.ensemble.fitting import fit_cascade, log_loss
from tweetsift.ensemble.measures import measure, one_hot, tally
from tweetsift.ensemble.predictions import Predictions


def rows_of(members: Members, rows: Ints) -> Members:
    return {name: probabilities[rows] for name, probabilities in members.items()}


class Ensembler:
    def __init__(self, members: Members, labels: Labels, settings: Ensemble) -> None:
        if settings.metric == "recall" and labels.positive is None:
            raise TweetsiftError("ensemble.metric: recall needs two classes; use accuracy or f1")
        self.members, self.labels, self.settings = members, labels, settings
        self.families = list(dict.fromkeys(name.partition("/")[0] for name in members))
        self.scored = np.sort(np.concatenate([held for _, held in labels.scoring_splits()]))
        self.final = self.cross_fit(members, settings)

    def shipped(self) -> dict[str, Cascade]:
        """`final`, and for `--fast` the cheapest family, unless that is the encoders."""
        rows = self.labels.training_rows
        cascades = {"final": self._fit(self.members, rows, self.settings)}
        if self.families[0] != "encoder":
            cascades["fast"] = self._fit(self._family(self.families[0]), rows, self._uncascaded)
        return cascades

    def predictions(self, texts: pa.Table) -> Predictions:
        answers = {
            name: self.cross_fit(self._family(name), self._uncascaded) for name in self.families
        }
        answers["final"] = self.final
        return Predictions(
            texts.take(self.scored).select(["id", "text", "keyword"]),
            self.labels.take(self.scored),
            {name: each.probabilities for name, each in answers.items()},
            {name: each.codes for name, each in answers.items()},
        )

    def summary(self, shipped: Cascade) -> dict[str, Any]:
        rivals = self._family("bow")
        league = [
            {"name": name.removeprefix("bow/"), "chosen": name in shipped.tiers[-1].weights}
            | self._figures(self.cross_fit({name: rivals[name]}, self._uncascaded))
            for name in (rivals if len(rivals) > 1 else [])
        ]
        shares = np.bincount(self.final.tiers, minlength=len(shipped.tiers)) / len(self.scored)
        return {
            "league": sorted(league, key=lambda entry: entry["log_loss"]),
            "tiers": [
                {"members": list(tier.weights), "answers": round(float(share), 4)}
                for tier, share in zip(shipped.tiers, shares, strict=True)
            ],
            "without_cascade": self._figures(self.cross_fit(self.members, self._uncascaded)),
        }

    def shortfall(self) -> str | None:
        """A message, if the precision that was asked for does not hold on unseen rows."""
        truth = one_hot(self.labels.codes[self.scored], len(self.labels.classes))
        reached = measure("precision", tally(self.final.codes, truth), self.labels.positive)
        if self.settings.metric != "recall" or reached >= self.settings.min_precision:
            return None
        return f"Precision on unseen rows is {reached:.3f}, below ensemble.min_precision"

    def cross_fit(self, members: Members, settings: Ensemble) -> Answers:
        splits = self.labels.scoring_splits()
        parts = [
            self._fit(members, train, settings).answer_from(rows_of(members, held))
            for train, held in splits
        ]
        return Answers.join(parts, np.argsort(np.concatenate([held for _, held in splits])))

    @property
    def _uncascaded(self) -> Ensemble:
        return self.settings.model_copy(update={"cascade": False})

    def _family(self, family: str) -> Members:
        return {name: each for name, each in self.members.items() if name.startswith(f"{family}/")}

    def _fit(self, members: Members, rows: Ints, settings: Ensemble) -> Cascade:
        return fit_cascade(rows_of(members, rows), self.labels.take(rows), settings)

    def _figures(self, answers: Answers) -> dict[str, float]:
        codes = self.labels.codes[self.scored]
        loss = log_loss(answers.probabilities, one_hot(codes, len(self.labels.classes)))
        accuracy = float(np.mean(answers.codes == codes))
        return {"accuracy": round(accuracy, 4), "log_loss": round(loss, 4)}
