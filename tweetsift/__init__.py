"""Classify short texts with a model that the tweetsift pipeline trained."""

from typing import TYPE_CHECKING

from tweetsift.core.errors import TweetsiftError

if TYPE_CHECKING:
    from tweetsift.evaluation.files import evaluate
    from tweetsift.prediction.classifier import Classifier

__all__ = ["Classifier", "TweetsiftError", "evaluate"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and the stages do not pay for the prediction code.
    if name == "Classifier":
        from tweetsift.prediction.classifier import Classifier

        return Classifier
    if name == "evaluate":
        from tweetsift.evaluation.files import evaluate

        return evaluate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
