"""The Keras network, and the graphs that train it. They are built once and serve every fold."""

import warnings
from typing import Any

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints, Marks
from tweetsift.core.task import Task
from tweetsift.families.common.tensorflow import keras, tf
from tweetsift.families.lstm.sequences import PADDING
from tweetsift.families.lstm.settings import Lstm

layers = keras.layers
# Keras's LSTM obeys a mask but does not pass it on, and warns of that. Here every layer that needs
# the mask is handed it.
warnings.filterwarnings("ignore", r"Layer '\w+' \(of type LSTM\) was passed an input with a mask")


def build_network(settings: Lstm, table_shape: tuple[int, ...], class_count: int) -> keras.Model:
    tokens = keras.Input([None], dtype="int32")
    mask = keras.ops.not_equal(tokens, PADDING)
    x = layers.Embedding(*table_shape, trainable=settings.train_embeddings, name="table")(tokens)
    x = layers.SpatialDropout1D(settings.spatial_dropout)(x)
    for depth, units in enumerate(settings.layers):
        every_step = settings.pooling != "last" or depth + 1 < len(settings.layers)
        forward = layers.LSTM(units, return_sequences=every_step, name=f"forward{depth}")
        outputs = [forward(x, mask=mask)]
        if settings.bidirectional:
            backward = layers.LSTM(
                units, return_sequences=every_step, go_backwards=True, name=f"backward{depth}"
            )(x, mask=mask)
            outputs.append(keras.ops.flip(backward, axis=1) if every_step else backward)
        x = keras.ops.concatenate(outputs, axis=-1)
    if settings.pooling == "mean":
        x = layers.GlobalAveragePooling1D()(x, mask=mask)
    elif settings.pooling == "max":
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
        self._state = [*self.network.trainable_variables, *self._optimizer.variables]
        self._untrained = [variable.numpy() for variable in self._state]

        tokens, truth = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.bool)
        self._step = tf.function(self._descend, input_signature=[tokens, truth], autograph=False)
        self._logits = tf.function(self.network, input_signature=[tokens], autograph=False)

    def restart(self, table: Floats) -> None:
        for variable, value in zip(self._state, self._untrained, strict=True):
            variable.assign(value)
        self._table.assign(table)

    def set_learning_rate(self, rate: float) -> None:
        self._optimizer.learning_rate.assign(rate)

    def step(self, tokens: Ints, truth: Marks) -> Floats:
        """Learn from one batch, and return the scores that the network gave it."""
        return np.asarray(self._step(tokens, truth))

    def logits(self, tokens: Ints) -> Floats:
        return np.asarray(self._logits(tokens))

    def weights(self) -> Arrays:
        return {
            f"{layer.name}.{variable.name}": variable.numpy()
            for layer in self.network.layers
            for variable in layer.trainable_weights
        }

    def _descend(self, tokens: Any, truth: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = self.network(tokens, training=True)
            loss = tf.reduce_mean(
                self._task.network_losses(keras.ops, logits, tf.cast(truth, tf.float32))
            )
        variables = self.network.trainable_variables
        self._optimizer.apply(tape.gradient(loss, variables), variables)
        return logits
