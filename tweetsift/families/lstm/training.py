"""Cross-validate the LSTM, with early stopping inside each training fold."""

from dataclasses import replace

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints, Members, softmax
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.schema import Params
from tweetsift.data.folds import deal
from tweetsift.data.labels import Labels
from tweetsift.families.crossval import cross_validate
from tweetsift.families.lstm.model import LstmModel
from tweetsift.families.lstm.network import Trainer
from tweetsift.families.lstm.sequences import FIRST_TOKEN, UNKNOWN, Sequencer, lengths_of
from tweetsift.progress import tracked

Curve = list[dict[str, float]]

_VALIDATION_BATCH = 256


class LstmTraining:
    def __init__(
        self,
        sequencer: Sequencer,
        sequences: Ints,
        table: Floats | None,
        labels: Labels,
        params: Params,
    ) -> None:
        self.sequencer, self.sequences, self.labels = sequencer, sequences, labels
        self.settings, self.seed = params.lstm, params.seed
        self.lengths = lengths_of(sequences)
        self.random = np.random.default_rng(params.seed)
        self.curves: list[Curve] = []
        # Every subword has a pretrained vector, so none has to be given up as unknown.
        self.prunes = params.sequences.embeddings != "hub"
        if table is None:
            shape = sequencer.token_count, params.sequences.dimensions
            table = self.random.uniform(-0.05, 0.05, shape).astype(np.float32)
        self.table = table
        limit = FIRST_TOKEN + params.sequences.vocabulary_size
        self.table_rows = min(len(table), limit) if self.prunes else len(table)
        shape = self.table_rows, table.shape[1]
        self.trainer = Trainer(self.settings, shape, len(labels.classes), params.seed)

    def run(self) -> tuple[LstmModel, Members]:
        def predict(model: LstmModel, rows: Ints) -> Members:
            return {"lstm": model.score(self.sequences[rows])}

        return cross_validate(self.fit, predict, self.labels, len(self.sequences), self._average)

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
        return LstmModel(self.sequencer, self.settings, table, [weights])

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
        parts = deal(labels.codes, labels.groups, [1 - share, share], self.seed)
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
        loss = correct = 0.0
        for start in self.random.permutation(range(0, len(order), size)):
            batch = order[start : start + size]
            inputs, codes = tokens[batch, : self.lengths[batch].max()], self.labels.codes[batch]
            logits = self.trainer.step(inputs, codes) if learn else self.trainer.logits(inputs)
            loss -= np.log(softmax(logits)[np.arange(len(batch)), codes] + 1e-12).sum()
            correct += np.count_nonzero(logits.argmax(axis=1) == codes)
        if not np.isfinite(loss):
            raise TweetsiftError("the LSTM's loss overflowed; lower lstm.learning_rate")
        return {"loss": float(loss / len(rows)), "accuracy": correct / len(rows)}
