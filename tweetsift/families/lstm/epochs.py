"""Take one network through its epochs, with early stopping."""

from dataclasses import dataclass

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.progress import tracked
from tweetsift.families.lstm.network import Trainer
from tweetsift.families.lstm.sequences import lengths_of
from tweetsift.families.lstm.settings import Lstm

type Curve = list[dict[str, float]]

_VALIDATION_BATCH = 256
_ROWS_TO_SEE, _FEWEST_EPOCHS, _MOST_EPOCHS = 32_000, 2, 5


def epochs_for(rows: int) -> int:
    """Many rows give enough steps in fewer passes."""
    return min(max(round(_ROWS_TO_SEE / rows), _FEWEST_EPOCHS), _MOST_EPOCHS)


@dataclass(frozen=True)
class Epochs:
    trainer: Trainer
    tokens: Ints
    labels: Labels
    settings: Lstm
    random: np.random.Generator

    def run(self, train: Ints, validation: Ints) -> tuple[Arrays, Curve]:
        """The best epoch's weights if training stops early, and otherwise the last's."""
        settings = self.settings
        epochs = settings.epochs or epochs_for(len(self.labels))
        curve: Curve = []
        best: Arrays = {}
        best_score, best_epoch = -np.inf, 0
        for epoch in range(epochs):
            rate = last_rate = settings.learning_rate * settings.learning_rate_decay**epoch
            if epoch + 1 == epochs:
                # Nothing is left to decide, so the validation rows can be learned from too.
                train, validation = np.append(train, validation), validation[:0]
                last_rate = 0 if settings.cool_down else rate
            curve.append(self._figures(self._learn(train, rate, last_rate), train))
            if not len(validation):
                continue
            checked = self._figures(self._check(validation), validation)
            curve[-1] |= {f"validation_{name}": value for name, value in checked.items()}
            score = -checked["loss"] if settings.early_stopping == "loss" else checked["accuracy"]
            if score > best_score:
                best, best_score, best_epoch = self.trainer.weights(), score, epoch
            elif (
                epoch - best_epoch >= settings.patience and best_score - score >= settings.tolerance
            ):
                return best, curve
        return self.trainer.weights(), curve

    def _learn(self, rows: Ints, rate: float, last_rate: float) -> Floats:
        """One epoch. Gives each row's scores from just before it was learned."""
        truth = self.labels.truth[rows]
        weights = self.labels.task.balance(truth, self.settings.balance)
        batches = self._batches(rows, self.settings.batch_size)
        rates = np.linspace(rate, last_rate, len(batches), endpoint=False)
        scores = np.empty(truth.shape)
        steps = zip(batches, rates, strict=True)
        for (batch, inputs), now in tracked(steps, "An epoch of the LSTM", "batches", len(rates)):
            scores[batch] = self.trainer.step(inputs, truth[batch], weights[batch], now)
        return scores

    def _check(self, rows: Ints) -> Floats:
        scores = np.empty((len(rows), len(self.labels.task.classes)))
        for batch, inputs in self._batches(rows, _VALIDATION_BATCH):
            scores[batch] = self.trainer.logits(inputs)
        return scores

    def _batches(self, rows: Ints, size: int) -> list[tuple[Ints, Ints]]:
        """Places in `rows`, and their tokens."""
        # Batches of like length waste few steps on padding; the noise varies their members.
        lengths = lengths_of(self.tokens[rows])
        order = np.argsort(lengths + 4 * self.random.random(len(rows)))
        starts = self.random.permutation(range(0, len(order), size))
        batches = [order[start : start + size] for start in starts]
        return [(batch, self.tokens[rows[batch], : lengths[batch].max()]) for batch in batches]

    def _figures(self, scores: Floats, rows: Ints) -> dict[str, float]:
        if not np.isfinite(scores).all():
            raise TweetsiftError("the LSTM's scores overflowed; lower lstm.learning_rate")
        task, truth = self.labels.task, self.labels.truth[rows]
        probabilities = task.link(scores)
        return {
            "loss": float(task.losses(probabilities, truth).mean()),
            "accuracy": float(task.right(task.decide(probabilities), truth).mean()),
        }
