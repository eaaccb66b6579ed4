"""Cross-validate the LSTM, with early stopping inside each training fold."""

from dataclasses import replace

import numpy as np

from tweetsift.core.arrays import Arrays, Ints, Scores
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

        return cross_validate(self.fit, score, self.labels, self._average)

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

    def _average(self, models: list[LstmModel]) -> LstmModel:
        networks = [model.networks[0] for model in models]
        if not self.settings.train_embeddings:
            return replace(models[0], networks=networks)
        shifted = [
            network | {"rows": network["rows"] + number * self.table_rows}
            for number, network in enumerate(networks)
        ]
        return replace(models[0], table=np.concatenate([m.table for m in models]), networks=shifted)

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
        for epoch in tracked(range(settings.epochs), f"LSTM {len(self.curves)}", "epochs"):
            if epoch + 1 == settings.epochs:
                # Nothing is left to decide, so the validation rows can be learned from too.
                train, validation = np.append(train, validation), validation[:0]
            self.trainer.set_learning_rate(
                settings.learning_rate * settings.learning_rate_decay**epoch
            )
            curve.append(self._pass(tokens, train, learn=True))
            if not len(validation):
                continue
            checked = self._pass(tokens, validation, learn=False)
            curve[-1] |= {f"validation_{name}": value for name, value in checked.items()}
            score = -checked["loss"] if settings.early_stopping == "loss" else checked["accuracy"]
            if score > best_score:
                best, best_score, best_epoch = self.trainer.weights(), score, epoch
            elif (
                epoch - best_epoch >= settings.patience and best_score - score >= settings.tolerance
            ):
                return best
        return self.trainer.weights()

    def _pass(self, tokens: Ints, rows: Ints, learn: bool) -> dict[str, float]:
        # Batches of like length waste few steps on padding; the noise varies their members.
        order = rows[np.argsort(self.lengths[rows] + 4 * self.random.random(len(rows)))]
        size = self.settings.batch_size if learn else _VALIDATION_BATCH
        task, loss, correct = self.labels.task, 0.0, 0.0
        for start in self.random.permutation(range(0, len(order), size)):
            batch = order[start : start + size]
            inputs, truth = tokens[batch, : self.lengths[batch].max()], self.labels.truth[batch]
            logits = self.trainer.step(inputs, truth) if learn else self.trainer.logits(inputs)
            if not np.isfinite(logits).all():
                raise TweetsiftError("the LSTM's scores overflowed; lower lstm.learning_rate")
            probabilities = task.link(logits)
            loss += task.losses(probabilities, truth).sum()
            correct += task.right(task.decide(probabilities), truth).sum()
        return {"loss": float(loss / len(rows)), "accuracy": float(correct / len(rows))}
