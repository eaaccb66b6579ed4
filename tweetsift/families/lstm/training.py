"""Cross-validate the LSTM, with early stopping inside each training fold."""

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints, Scores
from tweetsift.core.dealing import deal
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.progress import tracked
from tweetsift.families.common.crossval import cross_validate
from tweetsift.families.lstm.inputs import Inputs
from tweetsift.families.lstm.model import LstmModel
from tweetsift.families.lstm.network import Trainer
from tweetsift.families.lstm.sequences import FIRST_TOKEN, UNKNOWN, lengths_of
from tweetsift.families.lstm.settings import Lstm, Sequences

Curve = list[dict[str, float]]

_VALIDATION_BATCH = 256
_ROWS_TO_SEE, _FEWEST_EPOCHS, _MOST_EPOCHS = 32_000, 2, 5


def epochs_for(rows: int) -> int:
    """Many rows give enough steps in fewer passes."""
    return min(max(round(_ROWS_TO_SEE / rows), _FEWEST_EPOCHS), _MOST_EPOCHS)


class LstmTraining:
    def __init__(
        self,
        inputs: Inputs,
        labels: Labels,
        tokens: Sequences,
        settings: Lstm,
        seed: int,
    ) -> None:
        sequencer, sequences, table = inputs.sequencer, inputs.sequences, inputs.table
        self.sequencer, self.sequences, self.labels = sequencer, sequences, labels
        if table is None:
            # Random vectors mean nothing until they are learned.
            settings = settings.model_copy(update={"train_embeddings": True})
        self.settings, self.seed = settings, seed
        self.epochs = settings.epochs or epochs_for(len(labels))
        self.lengths = lengths_of(sequences)
        self.random = np.random.default_rng(seed)
        self.curves: list[Curve] = []
        # Every subword has a pretrained vector, so none has to be given up as unknown.
        self.prunes = tokens.embeddings != "hub"
        if table is None:
            shape = sequencer.token_count, tokens.dimensions
            table = self.random.uniform(-0.05, 0.05, shape).astype(np.float32)
        self.table = table
        limit = FIRST_TOKEN + tokens.vocabulary_size
        self.table_rows = min(len(table), limit) if self.prunes else len(table)
        shape = self.table_rows, table.shape[1]
        self.trainer = Trainer(self.settings, shape, labels.task, seed)

    def run(self) -> tuple[LstmModel, Scores]:
        def score(model: LstmModel, rows: Ints) -> Scores:
            return dict.fromkeys(model.records(), model.score_sequences(self.sequences[rows]))

        model, scores = cross_validate(self.fit, score, self.labels)
        del self.curves[len(self.labels.fold_splits()) :]
        return model, scores

    def fit(self, rows: Ints) -> LstmModel:
        train, validation = self._set_aside(rows)
        kept = self._vocabulary(train)
        row_of_token = np.full(len(self.table), UNKNOWN, np.int32)
        row_of_token[kept] = np.arange(len(kept))
        self.trainer.restart(np.pad(self.table[kept], [(0, self.table_rows - len(kept)), (0, 0)]))
        weights = self._train(row_of_token[self.sequences], train, validation)
        if self.settings.train_embeddings:
            table, weights["rows"] = weights.pop("table.embeddings"), row_of_token
        else:
            table, weights["rows"] = self.table, kept[row_of_token].astype(np.int32)
        return LstmModel(self.sequencer, self.labels.task, self.settings.pooling, table, [weights])

    def _set_aside(self, rows: Ints) -> tuple[Ints, Ints]:
        if self.settings.early_stopping == "none":
            return rows, rows[:0]
        share, labels = self.settings.validation_share, self.labels.take(rows)
        parts = deal(labels.strata, labels.repeats, [1 - share, share], self.seed)
        return rows[parts == 0], rows[parts == 1]

    def _vocabulary(self, rows: Ints) -> Ints:
        """The token numbers that get a vector of their own: the commonest in these rows."""
        if not self.prunes:
            return np.arange(len(self.table))
        uses = np.bincount(self.sequences[rows].ravel(), minlength=len(self.table))[FIRST_TOKEN:]
        common = np.argsort(-uses, kind="stable")[: self.table_rows - FIRST_TOKEN]
        return np.append(np.arange(FIRST_TOKEN), common[uses[common] > 0] + FIRST_TOKEN)

    def _train(self, tokens: Ints, train: Ints, validation: Ints) -> Arrays:
        """The best epoch's weights if training stops early, and otherwise the last's."""
        settings = self.settings
        curve: Curve = []
        self.curves.append(curve)
        best: Arrays = {}
        best_score, best_epoch = -np.inf, 0
        for epoch in tracked(range(self.epochs), f"LSTM {len(self.curves)}", "epochs"):
            rate = last_rate = settings.learning_rate * settings.learning_rate_decay**epoch
            if epoch + 1 == self.epochs:
                # Nothing is left to decide, so the validation rows can be learned from too.
                train, validation = np.append(train, validation), validation[:0]
                last_rate = 0 if settings.cool_down else rate
            curve.append(self._figures(self._learn(tokens, train, rate, last_rate), train))
            if not len(validation):
                continue
            checked = self._figures(self._check(tokens, validation), validation)
            curve[-1] |= {f"validation_{name}": value for name, value in checked.items()}
            score = -checked["loss"] if settings.early_stopping == "loss" else checked["accuracy"]
            if score > best_score:
                best, best_score, best_epoch = self.trainer.weights(), score, epoch
            elif (
                epoch - best_epoch >= settings.patience and best_score - score >= settings.tolerance
            ):
                return best
        return self.trainer.weights()

    def _learn(self, tokens: Ints, rows: Ints, rate: float, last_rate: float) -> Floats:
        """One epoch. Gives each row's scores from just before it was learned."""
        truth = self.labels.truth[rows]
        weights = self.labels.task.balance(truth, self.settings.balance)
        batches = self._batches(tokens, rows, self.settings.batch_size)
        rates = np.linspace(rate, last_rate, len(batches), endpoint=False)
        scores = np.empty(truth.shape)
        for (batch, inputs), now in zip(batches, rates, strict=True):
            self.trainer.set_learning_rate(now)
            scores[batch] = self.trainer.step(inputs, truth[batch], weights[batch])
        return scores

    def _check(self, tokens: Ints, rows: Ints) -> Floats:
        scores = np.empty((len(rows), len(self.labels.task.classes)))
        for batch, inputs in self._batches(tokens, rows, _VALIDATION_BATCH):
            scores[batch] = self.trainer.logits(inputs)
        return scores

    def _batches(self, tokens: Ints, rows: Ints, size: int) -> list[tuple[Ints, Ints]]:
        """Places in `rows`, and their tokens."""
        # Batches of like length waste few steps on padding; the noise varies their members.
        lengths = self.lengths[rows]
        order = np.argsort(lengths + 4 * self.random.random(len(rows)))
        starts = self.random.permutation(range(0, len(order), size))
        batches = [order[start : start + size] for start in starts]
        return [(batch, tokens[rows[batch], : lengths[batch].max()]) for batch in batches]

    def _figures(self, scores: Floats, rows: Ints) -> dict[str, float]:
        if not np.isfinite(scores).all():
            raise TweetsiftError("the LSTM's scores overflowed; lower lstm.learning_rate")
        task, truth = self.labels.task, self.labels.truth[rows]
        probabilities = task.link(scores)
        return {
            "loss": float(task.losses(probabilities, truth).mean()),
            "accuracy": float(task.right(task.decide(probabilities), truth).mean()),
        }
