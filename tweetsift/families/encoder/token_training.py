"""Train token heads in TensorFlow, reading the token vectors from disk a batch at a time."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.families.common.crossval import cross_validate
from tweetsift.families.common.tensorflow import keras, tf
from tweetsift.families.encoder.ridge import spread_of
from tweetsift.families.encoder.settings import TokenHeads
from tweetsift.families.encoder.token_head import TokenHead

_BATCH_ROWS = 32
_SAMPLE_ROWS = 1000
# With `epochs: null`: enough epochs for this many steps, within these bounds.
_STEPS, _EPOCHS = 300, (3, 15)
_BALANCE_POWER = 0.5


class TokenFile:
    """Every text's token vectors at one layer. They would not all fit in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._starts, self.width = file, [0], 0
        self.lengths: list[int] = []

    def extend(self, texts: list[Floats]) -> None:
        for tokens in texts:
            self._starts.append(self._starts[-1] + self._file.write(tokens.tobytes()))
            self.lengths.append(len(tokens))
            self.width = tokens.shape[1]

    def read(self, row: int) -> Floats:
        self._file.seek(self._starts[row])
        values = self._file.read(self._starts[row + 1] - self._starts[row])
        return np.frombuffer(values, np.float16).reshape(-1, self.width)

    def batch(self, rows: Ints) -> Floats:
        """A short text repeats its last token, which leaves its maximum as it is."""
        padded = np.empty((len(rows), max(self.lengths[row] for row in rows), self.width), "f2")
        for place, tokens in enumerate(map(self.read, rows)):
            padded[place, : len(tokens)], padded[place, len(tokens) :] = tokens, tokens[-1]
        return padded


class TokenTraining:
    def __init__(
        self, tokens: TokenFile, layer: int, labels: Labels, settings: TokenHeads, seed: int
    ) -> None:
        self.tokens, self.layer, self.labels, self.settings = tokens, layer, labels, settings
        self.random = np.random.default_rng(seed)
        units, classes = settings.units, len(labels.task.classes)
        shapes = [(tokens.width, units), (units,), (units, classes), (classes,)]
        self._weights = [keras.Variable(np.zeros(shape, np.float32)) for shape in shapes]
        self._optimizer = keras.optimizers.AdamW(settings.learning_rate, weight_decay=0.05)
        self._optimizer.build(self._weights)
        floats = [tf.TensorSpec([None] * axes) for axes in (1, 2, 2, 2, 1, 0)]
        signature = [tf.TensorSpec([None, None, tokens.width], tf.float16), *floats]
        self._step = tf.function(self._descend, autograph=False).get_concrete_function(*signature)

    def run(self, name: str) -> tuple[TokenHead, Scores]:
        def score(head: TokenHead, rows: Ints) -> Scores:
            parts = np.array_split(rows, len(rows) // _SAMPLE_ROWS + 1)
            return {name: np.vstack([head.scores([*map(self.tokens.read, p)]) for p in parts])}

        return cross_validate(self.fit, score, self.labels, TokenHead.average)

    def fit(self, rows: Ints) -> TokenHead:
        settings, task = self.settings, self.labels.task
        sample = self.random.permutation(rows)[:_SAMPLE_ROWS]
        seen = np.concatenate([self.tokens.read(row) for row in sample], dtype=np.float32)
        mean, scale = seen.mean(axis=0), spread_of(seen)
        importance = np.zeros(len(self.labels), np.float32)
        importance[rows] = task.balance(self.labels.truth[rows], _BALANCE_POWER)
        self._restart(np.average(self.labels.truth[rows], 0, importance[rows]))

        batches = list(self._batches(rows))
        for number, batch in enumerate(batches):
            done = (number + 1) / (len(batches) + 1)
            inputs = (
                self.tokens.batch(batch),
                mean,
                self._dropout(len(batch), self.tokens.width, settings.input_dropout) / scale,
                self._dropout(len(batch), settings.units, settings.dropout),
                self.labels.truth[batch].astype(np.float32),
                importance[batch],
                np.float32(settings.learning_rate * min(10 * done, (1 - done) / 0.9)),
            )
            self._step(*map(tf.constant, inputs))
        hidden, bias, output, output_bias = (each.numpy() for each in self._weights)
        hidden /= scale[:, None]
        return TokenHead(self.layer, hidden, bias - mean @ hidden, output, output_bias)

    def _restart(self, shares: Floats) -> None:
        for variable in self._optimizer.variables:
            variable.assign(np.zeros(variable.shape))
        for variable in self._weights:
            limit = variable.shape[0] ** -0.5
            variable.assign(self.random.uniform(-limit, limit, variable.shape))
        self._weights[-1].assign(self.labels.task.unlink(np.clip(shares[None], 1e-3, 0.999))[0])

    def _batches(self, rows: Ints) -> Iterator[Ints]:
        starts, lengths = range(0, len(rows), _BATCH_ROWS), np.array(self.tokens.lengths)[rows]
        for _ in range(self.settings.epochs or np.clip(round(_STEPS / len(starts)), *_EPOCHS)):
            # Batches of like length waste little on padding; the noise varies their members.
            order = rows[np.argsort(lengths * self.random.uniform(1, 1.3, len(rows)))]
            for start in self.random.permutation(starts):
                yield order[start : start + _BATCH_ROWS]

    def _dropout(self, rows: int, width: int, rate: float) -> Floats:
        """All of a text's tokens lose the same inputs, so few random numbers are needed."""
        return (self.random.random((rows, width), np.float32) >= rate) / np.float32(1 - rate)

    def _descend(
        self, tokens: Any, mean: Any, inputs: Any, units: Any, truth: Any, weights: Any, rate: Any
    ) -> None:
        """`inputs` and `units` are the factors that standardising and dropout apply."""
        hidden, bias, output, output_bias = self._weights
        standard = (tf.cast(tokens, tf.float32) - mean) * inputs[:, None]
        with tf.GradientTape() as tape:
            strongest = tf.reduce_max(tf.tensordot(standard, hidden, 1), axis=1)
            scores = (tf.nn.relu(strongest + bias) * units) @ output + output_bias
            losses = self.labels.task.network_losses(keras.ops, scores, truth)
            loss = tf.reduce_sum(losses * weights) / _BATCH_ROWS
        self._optimizer.learning_rate.assign(rate)
        self._optimizer.apply(tape.gradient(loss, self._weights), self._weights)
