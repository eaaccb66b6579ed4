"""Everything that the evaluate stage finds, for the metrics, the terminal and the report."""

from dataclasses import asdict
from typing import Any

from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.answers import Answered
from tweetsift.evaluation.details import details
from tweetsift.evaluation.findings import Headline, unseen_notice
from tweetsift.evaluation.measures import aimed_at, metrics_of, name_of
from tweetsift.evaluation.scoring import Scored, rounded
from tweetsift.evaluation.tables import plain_table

_MOST_GROUPS_PRINTED = 20


class Results:
    def __init__(self, predictions: Predictions, test: Answered, wanted: str | None) -> None:
        """`wanted` is the class whose recall the run aimed at."""
        self.predictions, self.task, self.wanted = predictions, predictions.labels.task, wanted
        self.scored = {model: Scored(predictions, model) for model in predictions.decisions}
        self.scores = {model: rounded(each.scores()) for model, each in self.scored.items()}
        self.headline = self._headline(predictions)
        # The one class that the headline is about, if there is one.
        positive = aimed_at(predictions.labels, wanted).task.positive
        is_of_class = positive is not None and self.headline.metric != "accuracy"
        self.focus = self.task.classes[positive or 0] if is_of_class else None
        self.details = {"headline": asdict(self.headline)} | details(predictions, self.scored)
        self.test: dict[str, Any] | None = None
        if test.is_labelled:
            on_test = test.predictions()
            scored, self.test_headline = Scored(on_test), self._headline(on_test)
            self.scores["test"] = rounded(scored.scores())
            self.test = rounded(scored.summary()) | {"unseen_labels": test.unseen_labels()}
            self.details["test"] = {key: self.test[key] for key in ("rows", "unseen_labels")}
            self.details["intervals"]["test"] = self.test["intervals"]

    def table(self) -> str:
        groups = list(self.details["groups"].items())[:_MOST_GROUPS_PRINTED]
        named = [*self.scores.items(), *((f"group {name}", each) for name, each in groups)]
        metrics = metrics_of(self.task)[:-2]
        rows = [
            [name, *(f"{name_of(metric, self.task)} {figures[metric]:.4f}" for metric in metrics)]
            for name, figures in named
        ]
        return plain_table(rows)

    def findings(self) -> list[str]:
        lines = [self.headline.describe(), *self.headline.warnings]
        if self.test:
            lines.append(f"On the test file: {self.test_headline.describe()}")
            lines += unseen_notice(self.test["unseen_labels"])
        return lines

    def _headline(self, predictions: Predictions) -> Headline:
        labels, metric = aimed_at(predictions.labels, self.wanted), self.predictions.metric
        return Headline.of(labels, predictions.decisions["final"], metric or "accuracy")
