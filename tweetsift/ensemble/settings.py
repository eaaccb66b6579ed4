"""The `ensemble` section of params.yaml."""

from typing import Literal

from tweetsift.core.settings import Name, Positive, Rate, Section, Share


class Ensemble(Section):
    metric: Literal["auto", "accuracy", "f1", "recall"] = "auto"
    recall_label: Name | None = None
    min_precision: Share = 0.9
    class_weights: dict[Name, Positive] = {}
    cascade: bool = True
    max_loss: Rate = 0.0005
