"""Which model answers, and how. `predict` and `serve` take the same options for it."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tweetsift.ensemble.manifest import Manifest
from tweetsift.prediction.classifier import Classifier


@dataclass(frozen=True)
class ModelChoices:
    model: Path
    fast: bool
    max_loss: float | None
    min_precision: float | None
    familiarity: bool

    @classmethod
    def of(cls, given: Namespace) -> Self:
        folder = given.model.absolute()
        return cls(folder, given.fast, given.max_loss, given.min_precision, given.familiarity)

    def load(self, every_tier: bool = True) -> Classifier:
        classifier = Classifier(
            Manifest(self.model),
            self.fast,
            self.max_loss,
            min_precision=self.min_precision,
            familiarity=self.familiarity,
        )
        if every_tier:
            classifier.load_every_tier()
        return classifier
