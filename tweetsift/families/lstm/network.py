"""The Keras network, and the graphs that train it. They are built once for many folds."""

from typing import Any

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints, Marks
from tweetsift.core.task import Task
from tweetsift.families.common.tensorflow import keras, tf, traced
from tweetsift.families.lstm.forward import DIRECTIONS
from tweetsift.families.lstm.sequences import PADDING
from tweetsift.families.lstm.settings import Lstm

layers = keras.layers


class FusedLstm(keras.Layer):  # type: ignore[misc]
    """Keras's LSTM as one TensorFlow op, which on a CPU learns in two thirds of the time.

    It gives an output for each token, in the text's order, and padding affects none of them.
    """

    def __init__(self, units: int, backwards: bool, name: str) -> None:
        super().__init__(name=name)
        self.units, self.backwards = units, backwards

    def build(self, inputs_shape: tuple[int, ...]) -> None:
        gates = 4 * self.units
        self.kernel = self.add_weight((inputs_shape[-1], gates), "glorot_uniform", name="kernel")
        self.recurrent = self.add_weight((self.units, gates), "orthogonal", name="recurrent_kernel")
        # The forget gate starts open.
        bias = keras.initializers.Constant(np.repeat([0, 1, 0, 0], self.units))
        self.bias = self.add_weight((gates,), bias, name="bias")

    def call(self, inputs: Any, lengths: Any) -> Any:
        def in_order(steps: Any) -> Any:
            return tf.reverse_sequence(steps, lengths, 0, 1) if self.backwards else steps

        # The op has the candidate before the forget gate. BlockLSTMV2 has Keras's order, but
        # TensorFlow gives it this op's gradient, which is wrong for it.
        def reordered(weights: Any) -> Any:
            let_in, keep, candidate, let_out = tf.split(weights, 4, axis=-1)
            return tf.concat([let_in, candidate, keep, let_out], axis=-1)

        start, no_peephole = tf.zeros((tf.shape(inputs)[0], self.units)), tf.zeros(self.units)
        outputs = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.shape(inputs, tf.int64)[1],
            x=in_order(tf.transpose(inputs, [1, 0, 2])),
            w=reordered(tf.concat([self.kernel, self.recurrent], axis=0)),
            b=reordered(self.bias),
            forget_bias=0,
            cell_clip=-1,
            **dict.fromkeys(["cs_prev", "h_prev"], start),
            **dict.fromkeys(["wci", "wcf", "wco"], no_peephole),
        )
        return tf.transpose(in_order(outputs.h), [1, 0, 2])


def build_network(settings: Lstm, table_shape: tuple[int, ...], class_count: int) -> keras.Model:
    tokens = keras.Input([None], dtype="int32")
    mask = keras.ops.not_equal(tokens, PADDING)
    lengths = keras.ops.count_nonzero(mask, axis=1)
    x = layers.Embedding(*table_shape, trainable=settings.train_embeddings, name="table")(tokens)
    x = layers.SpatialDropout1D(settings.spatial_dropout)(x)
    for depth, units in enumerate(settings.layers):
        outputs = [
            FusedLstm(units, direction == "backward", f"{direction}{depth}")(x, lengths)
            for direction in DIRECTIONS[: 1 + settings.bidirectional]
        ]
        x = keras.ops.concatenate(outputs, axis=-1)
    if settings.pooling == "mean":
        x = layers.GlobalAveragePooling1D()(x, mask=mask)
    elif settings.pooling == "last":
        forward = keras.ops.take_along_axis(outputs[0], lengths[:, None, None] - 1, axis=1)
        x = keras.ops.concatenate([each[:, 0] for each in [forward, *outputs[1:]]], axis=-1)
    else:
        # An LSTM's outputs are never below -1.
        x = keras.ops.max(keras.ops.where(mask[:, :, None], x, -1.0), axis=1)
    x = layers.Dropout(settings.dropout)(x)
    for depth, units in enumerate(settings.dense):
        x = layers.Dense(units, "relu", name=f"dense{depth}")(x)
        x = layers.Dropout(settings.dropout)(x)
    return keras.Model(tokens, layers.Dense(class_count, name="output")(x))


class Trainer:
    def __init__(self, settings: Lstm, table_shape: tuple[int, ...], task: Task, seed: int) -> None:
        keras.utils.set_random_seed(seed)
        self.network = build_network(settings, table_shape, len(task.classes))
        self._task = task
        options = {"learning_rate": settings.learning_rate, "global_clipnorm": 1.0}
        self._optimizer = keras.optimizers.get(
            {"class_name": settings.optimizer, "config": options}
        )
        self._optimizer.build(self.network.trainable_variables)
        self._table = self.network.get_layer("table").embeddings
        # These include the state of the dropout layers' random numbers.
        variables = [*self.network.variables, *self._optimizer.variables]
        self._untrained = [(each, each.numpy()) for each in variables if each is not self._table]

        tokens, truth = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.bool)
        self._step = traced(self._descend, tokens, truth, tf.TensorSpec([None]), tf.TensorSpec([]))
        self.logits = traced(self.network, tokens)

    def restart(self, table: Floats) -> None:
        for variable, value in self._untrained:
            variable.assign(value)
        self._table.assign(table)

    def step(self, tokens: Ints, truth: Marks, weights: Floats, rate: float) -> Floats:
        """Learn from one batch, and return the scores that the network gave it."""
        return self._step(tokens, truth, weights, rate)

    def weights(self) -> Arrays:
        return {
            f"{layer.name}.{variable.name}": variable.numpy()
            for layer in self.network.layers
            for variable in layer.trainable_weights
        }

    def _descend(self, tokens: Any, truth: Any, weights: Any, rate: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = self.network(tokens, training=True)
            losses = self._task.network_losses(keras.ops, logits, tf.cast(truth, tf.float32))
            loss = tf.reduce_mean(losses * weights)
        variables = self.network.trainable_variables
        self._optimizer.learning_rate.assign(rate)
        self._optimizer.apply(tape.gradient(loss, variables), variables)
        return logits
