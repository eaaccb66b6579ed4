"""Cross-validate the LSTM, with early stopping inside each training fold."""

import numpy as np

from tweetsift.core.arrays import Ints, Scores
from tweetsift.core.dealing import deal
from tweetsift.core.labels import Labels
from tweetsift.families.common.crossval import cross_validate, random_for
from tweetsift.families.common.tensorflow import one_per_thread
from tweetsift.families.lstm.epochs import Curve, Epochs
from tweetsift.families.lstm.inputs import Inputs
from tweetsift.families.lstm.model import LstmModel
from tweetsift.families.lstm.network import Trainer
from tweetsift.families.lstm.sequences import FIRST_TOKEN, UNKNOWN
from tweetsift.families.lstm.settings import Lstm, Sequences

type Fitted = tuple[LstmModel, Curve]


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
        # Every subword has a pretrained vector, so none has to be given up as unknown.
        self.prunes = tokens.embeddings != "hub"
        if table is None:
            shape = sequencer.token_count, tokens.dimensions
            table = np.random.default_rng(seed).uniform(-0.05, 0.05, shape).astype(np.float32)
        self.table = table
        limit = FIRST_TOKEN + tokens.vocabulary_size
        self.table_rows = min(len(table), limit) if self.prunes else len(table)
        shape = self.table_rows, table.shape[1]
        self._trainer = one_per_thread(lambda: Trainer(settings, shape, labels.task, seed))

    def run(self) -> tuple[LstmModel, Scores, list[Curve]]:
        """The curves are those of the folds."""
        curves: list[Curve] = []

        def score(fitted: Fitted, rows: Ints) -> Scores:
            model, curve = fitted
            curves.append(curve)
            return dict.fromkeys(model.records(), model.score_sequences(self.sequences[rows]))

        (model, _), scores = cross_validate(self.fit, score, self.labels, side_by_side=True)
        return model, scores, curves[: len(self.labels.fold_splits())]

    def fit(self, rows: Ints) -> Fitted:
        train, validation = self._set_aside(rows)
        kept = self._vocabulary(train)
        row_of_token = np.full(len(self.table), UNKNOWN, np.int32)
        row_of_token[kept] = np.arange(len(kept))
        trainer, tokens = self._trainer(), row_of_token[self.sequences]
        trainer.restart(np.pad(self.table[kept], [(0, self.table_rows - len(kept)), (0, 0)]))
        epochs = Epochs(trainer, tokens, self.labels, self.settings, random_for(rows, self.seed))
        weights, curve = epochs.run(train, validation)
        if self.settings.train_embeddings:
            table, weights["rows"] = weights.pop("table.embeddings"), row_of_token
        else:
            table, weights["rows"] = self.table, kept[row_of_token].astype(np.int32)
        task, pooling = self.labels.task, self.settings.pooling
        return LstmModel(self.sequencer, task, pooling, table, [weights]), curve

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
