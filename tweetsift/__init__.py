"""Classify short texts with a model that the tweetsift pipeline trained."""

from typing import TYPE_CHECKING

from tweetsift.core.errors import TweetsiftError

if TYPE_CHECKING:
    from tweetsift.prediction.classifier import Classifier

__all__ = ["Classifier", "TweetsiftError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and the stages do not pay for the prediction code.
    if name == "Classifier":
        from tweetsift.prediction.classifier import Classifier

        return Classifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
