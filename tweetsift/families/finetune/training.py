"""Cross-validate the fine-tuned network, with early stopping inside each training fold."""

from functools import cache, partial

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints, Scores
from tweetsift.core.dealing import deal
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.progress import bar
from tweetsift.families.common.crossval import cross_validate
from tweetsift.families.finetune.model import NAME
from tweetsift.families.finetune.network import Network
from tweetsift.families.finetune.settings import Finetune

# With `epochs: null`: 4 for 1,500 rows, and half as many for four times the rows, within bounds.
_USUAL_EPOCHS, _USUAL_ROWS, _EPOCHS = 4, 1500, (2, 12)
_WARM_UP = 0.1
# On a few validation rows, a smaller rise in the loss is noise.
_TOLERANCE = 0.08
_CHECKED_ROWS = 500


class FineTuning:
    def __init__(
        self,
        network: Network,
        tokens: list[list[int]],
        labels: Labels,
        settings: Finetune,
        seed: int,
    ) -> None:
        self.network, self.tokens, self.labels = network, tokens, labels
        self.settings, self.seed = settings, seed
        self.lengths = np.array([len(text) for text in tokens])
        self.random = np.random.default_rng(seed)
        self._held_out = np.zeros(labels.truth.shape, np.float32)
        self._refit = cache(lambda: self.fit(labels.training_rows))

    def run(self) -> Scores:
        """Honest scores for every row. The network is left with the weights to ship."""

        def score(weights: Arrays, rows: Ints) -> Scores:
            self.network.set_weights(weights)
            self._held_out[rows] = self.scores(rows)
            return {NAME: self._held_out[rows]}

        averages = self.settings.ship == "average"
        with bar("Fine-tuning", "texts", self._texts_to_learn(averages)) as self._progress:
            weights, scores = cross_validate(
                self.fit, score, self.labels, self._average if averages else None
            )
        self.network.set_weights(weights)
        return scores

    def scores(self, rows: Ints) -> Floats:
        order = np.argsort(self.lengths[rows], kind="stable")
        scores = np.empty((len(rows), len(self.labels.task.classes)), np.float32)
        for places in self._in_batches(order):
            scores[places] = self.network.scores([self.tokens[row] for row in rows[places]])
        return _finite(scores)

    def fit(self, rows: Ints) -> Arrays:
        """The best epoch's weights if training stops early, and otherwise the last's."""
        epochs = self._epochs(rows)
        train, validation = self._set_aside(rows, epochs)
        importance = np.zeros(len(self.labels))
        importance[rows] = self.labels.task.balance(self.labels.truth[rows], self.settings.balance)
        self.network.restart()
        best: Arrays = {}
        best_loss, best_epoch = np.inf, 0
        for epoch in range(epochs - 1):
            self._learn(train, importance, epoch, epochs)
            self._progress.update(len(validation))
            if not len(validation):
                continue
            loss = self._loss(self.scores(validation), validation)
            if loss < best_loss:
                best, best_loss, best_epoch = self.network.weights(), loss, epoch
            elif epoch - best_epoch >= self.settings.patience and loss - best_loss >= _TOLERANCE:
                self._progress.total -= (epochs - epoch - 1) * len(rows)
                return best
        # Nothing is left to decide, so the validation rows are learned from too.
        self._learn(rows, importance, epochs - 1, epochs)
        return self.network.weights()

    def _average(self, folds: list[Arrays]) -> Arrays:
        """Networks tuned from one start stay close, so their mean can take the place of a refit.

        It has seen the training rows, so it must beat their out-of-fold scores.
        """
        mean = {name: np.mean([each[name] for each in folds], axis=0) for name in folds[0]}
        self.network.set_weights(mean)
        rows = np.random.default_rng(self.seed).permutation(self.labels.training_rows)
        rows = rows[:_CHECKED_ROWS]
        if self._loss(self.scores(rows), rows) <= self._loss(self._held_out[rows], rows):
            return mean
        print("The folds' networks do not average well, so one fitted on all their rows is used.")
        return self._refit()

    def _learn(self, rows: Ints, importance: Floats, epoch: int, epochs: int) -> None:
        # Batches of like length waste little on padding; the noise varies their members.
        noisy = self.lengths[rows] * self.random.uniform(1, 1.2, len(rows))
        batches = self._in_batches(rows[np.argsort(noisy)])
        for number, place in enumerate(self.random.permutation(len(batches))):
            batch, done = batches[place], (epoch + (number + 0.5) / len(batches)) / epochs
            rate = self.settings.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            slope = partial(self._slope, batch, importance[batch])
            self.network.step([self.tokens[row] for row in batch], slope, rate)
            self._progress.update(len(batch))

    def _slope(self, rows: Ints, importance: Floats, scores: Floats) -> Floats:
        errors = self.labels.task.link(_finite(scores)) - self.labels.truth[rows]
        return np.asarray(errors * importance[:, None] / len(rows))

    def _loss(self, scores: Floats, rows: Ints) -> float:
        task, truth = self.labels.task, self.labels.truth[rows]
        importance = task.balance(truth, self.settings.balance)
        return float(np.mean(task.losses(task.link(scores), truth) * importance))

    def _in_batches(self, rows: Ints) -> list[Ints]:
        return np.array_split(rows, -(-len(rows) // self.settings.batch_size))

    def _set_aside(self, rows: Ints, epochs: int) -> tuple[Ints, Ints]:
        share = self.settings.validation_share
        if not share or epochs <= self.settings.patience + 1:
            return rows, rows[:0]
        labels = self.labels.take(rows)
        aside = deal(labels.strata, labels.repeats, [1 - share, share], self.seed) == 1
        # Each class gives up a row, which is too many when classes are tiny.
        return (rows[~aside], rows[aside]) if aside.mean() <= 2 * share else (rows, rows[:0])

    def _epochs(self, rows: Ints) -> int:
        suitable = round(_USUAL_EPOCHS * (_USUAL_ROWS / len(rows)) ** 0.5)
        return self.settings.epochs or int(np.clip(suitable, *_EPOCHS))

    def _texts_to_learn(self, averages: bool) -> int:
        fits = [train for train, _ in self.labels.fold_splits()]
        if not averages:
            fits += [self.labels.training_rows] * bool(len(self.labels.holdout_rows))
            fits += [np.arange(len(self.labels))]
        return sum(self._epochs(rows) * len(rows) for rows in fits)


def _finite(scores: Floats) -> Floats:
    if not np.isfinite(scores).all():
        raise TweetsiftError("the network's scores overflowed; lower finetune.learning_rate")
    return scores
