"""Train token heads in TensorFlow, reading the token vectors from disk a batch at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.families.common.crossval import cross_validate, random_for
from tweetsift.families.common.tensorflow import keras, one_per_thread, tf, traced
from tweetsift.families.encoder.ridge import spread_of
from tweetsift.families.encoder.settings import TokenHeads
from tweetsift.families.encoder.token_file import TokenFile
from tweetsift.families.encoder.token_head import TokenHead

_BATCH_ROWS = 32
_SAMPLE_ROWS = 1000
# With `epochs: null`: enough epochs for this many steps, within these bounds.
_STEPS, _EPOCHS = 300, (3, 15)
_BALANCE_POWER = 0.5


class TokenTraining:
    def __init__(
        self, tokens: TokenFile, layer: int, labels: Labels, settings: TokenHeads, seed: int
    ) -> None:
        self.tokens, self.layer, self.labels, self.settings = tokens, layer, labels, settings
        self.seed = seed
        self._network = one_per_thread(lambda: _Network(tokens.width, settings.units, labels.task))

    def run(self, name: str) -> tuple[TokenHead, Scores]:
        def score(head: TokenHead, rows: Ints) -> Scores:
            parts = np.array_split(rows, len(rows) // _SAMPLE_ROWS + 1)
            return {name: np.vstack([head.scores(self.tokens.read(part)) for part in parts])}

        return cross_validate(self.fit, score, self.labels, TokenHead.average, side_by_side=True)

    def fit(self, rows: Ints) -> TokenHead:
        settings, truth, network = self.settings, self.labels.truth, self._network()
        random = random_for(rows, self.seed + self.layer)
        sample = self.tokens.read(random.permutation(rows)[:_SAMPLE_ROWS])
        seen = np.concatenate(sample, dtype=np.float32)
        mean, scale = seen.mean(axis=0), spread_of(seen)
        importance = np.zeros(len(self.labels), np.float32)
        importance[rows] = self.labels.task.balance(truth[rows], _BALANCE_POWER)
        network.restart(np.average(truth[rows], 0, importance[rows]), random)

        batches = list(self._batches(rows, random))
        for number, batch in enumerate(batches):
            done = (number + 1) / (len(batches) + 1)
            network.step(
                self.tokens.batch(batch),
                mean,
                _dropout(len(batch), self.tokens.width, settings.input_dropout, random) / scale,
                _dropout(len(batch), settings.units, settings.dropout, random),
                truth[batch].astype(np.float32),
                importance[batch],
                settings.learning_rate * min(10 * done, (1 - done) / 0.9),
            )
        hidden, bias, output, output_bias = (each.numpy() for each in network.weights)
        hidden /= scale[:, None]
        return TokenHead(self.layer, hidden, bias - mean @ hidden, output, output_bias)

    def _batches(self, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
        starts, lengths = range(0, len(rows), _BATCH_ROWS), np.array(self.tokens.lengths)[rows]
        for _ in range(self.settings.epochs or np.clip(round(_STEPS / len(starts)), *_EPOCHS)):
            # Batches of like length waste little on padding; the noise varies their members.
            order = rows[np.argsort(lengths * random.uniform(1, 1.3, len(rows)))]
            for start in random.permutation(starts):
                yield order[start : start + _BATCH_ROWS]


def _dropout(rows: int, width: int, rate: float, random: np.random.Generator) -> Floats:
    """All of a text's tokens lose the same inputs, so few random numbers are needed."""
    return (random.random((rows, width), np.float32) >= rate) / np.float32(1 - rate)


class _Network:
    def __init__(self, width: int, units: int, task: Task) -> None:
        self._task, classes = task, len(task.classes)
        shapes = [(width, units), (units,), (units, classes), (classes,)]
        self.weights = [keras.Variable(np.zeros(shape, np.float32)) for shape in shapes]
        self._optimizer = keras.optimizers.AdamW(weight_decay=0.05)
        self._optimizer.build(self.weights)
        floats = [tf.TensorSpec([None] * axes) for axes in (1, 2, 2, 2, 1, 0)]
        self.step = traced(self._descend, tf.TensorSpec([None, None, width], tf.float16), *floats)

    def restart(self, shares: Floats, random: np.random.Generator) -> None:
        for variable in self._optimizer.variables:
            variable.assign(np.zeros(variable.shape))
        for variable in self.weights:
            limit = variable.shape[0] ** -0.5
            variable.assign(random.uniform(-limit, limit, variable.shape))
        self.weights[-1].assign(self._task.unlink(np.clip(shares[None], 1e-3, 0.999))[0])

    def _descend(
        self, tokens: Any, mean: Any, inputs: Any, units: Any, truth: Any, weights: Any, rate: Any
    ) -> Any:
        """`inputs` and `units` are the factors that standardising and dropout apply."""
        hidden, bias, output, output_bias = self.weights
        standard = (tf.cast(tokens, tf.float32) - mean) * inputs[:, None]
        with tf.GradientTape() as tape:
            strongest = tf.reduce_max(tf.tensordot(standard, hidden, 1), axis=1)
            scores = (tf.nn.relu(strongest + bias) * units) @ output + output_bias
            losses = self._task.network_losses(keras.ops, scores, truth)
            loss = tf.reduce_sum(losses * weights) / _BATCH_ROWS
        self._optimizer.learning_rate.assign(rate)
        self._optimizer.apply(tape.gradient(loss, self.weights), self.weights)
        return loss
