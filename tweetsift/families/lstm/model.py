"""Trained LSTMs, run in NumPy so that prediction does not wait for TensorFlow to load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Arrays, Floats, Ints, batches_of_equal_length, softmax
from tweetsift.core.schema import Lstm
from tweetsift.families.lstm.sequences import Sequencer, lengths_of

_TOKENS_PER_BATCH = 8192


@dataclass(frozen=True)
class LstmModel:
    sequencer: Sequencer
    settings: Lstm
    table: Floats
    # One network for each fold: Keras's weights by layer and name, and in "rows" the row of the
    # table that each token number reads.
    networks: list[Arrays]

    def predict_proba(self, texts: pa.Array, keywords: pa.Array) -> Floats:
        return self.score(self.sequencer(texts))

    def score(self, sequences: Ints) -> Floats:
        lengths = lengths_of(sequences)
        total = np.zeros((len(sequences), len(self.networks[0]["output.bias"])))
        for rows in batches_of_equal_length(lengths, _TOKENS_PER_BATCH):
            steps = sequences[rows, : lengths[rows[0]]].T
            for network in self.networks:
                total[rows] += softmax(self._forward(network, steps))
        return total / len(self.networks)

    def _forward(self, network: Arrays, steps: Ints) -> Floats:
        """Arrays here are steps x texts x features."""
        states = self.table[network["rows"][steps]]
        for layer in range(len(self.settings.layers)):
            outputs = [_run_lstm(network, f"forward{layer}", states)]
            last = [outputs[0][-1]]
            if self.settings.bidirectional:
                backward = _run_lstm(network, f"backward{layer}", states[::-1])
                outputs.append(backward[::-1])
                last.append(backward[-1])
            states = np.concatenate(outputs, axis=2)
        if self.settings.pooling == "last":
            hidden = np.concatenate(last, axis=1)
        else:
            hidden = states.mean(axis=0) if self.settings.pooling == "mean" else states.max(axis=0)
        for layer in range(len(self.settings.dense)):
            hidden = np.maximum(_dense(network, f"dense{layer}", hidden), 0)
        return _dense(network, "output", hidden)

    def save(self, folder: Path) -> None:
        self.sequencer.save(folder)
        described = {"settings": self.settings.model_dump(), "networks": len(self.networks)}
        storage.write_json(folder / "lstm.json", described)
        storage.write_arrays(folder / "table.safetensors", {"table": self.table})
        for number, network in enumerate(self.networks):
            storage.write_arrays(folder / f"network{number}.safetensors", network)

    @classmethod
    def load(cls, folder: Path) -> Self:
        described = storage.read_json(folder / "lstm.json")
        networks = [
            storage.read_arrays(folder / f"network{number}.safetensors")
            for number in range(described["networks"])
        ]
        table = storage.read_arrays(folder / "table.safetensors")["table"]
        return cls(
            Sequencer.load(folder), Lstm.model_validate(described["settings"]), table, networks
        )


def _dense(network: Arrays, name: str, inputs: Floats) -> Floats:
    return np.asarray(inputs @ network[f"{name}.kernel"] + network[f"{name}.bias"])


def _run_lstm(network: Arrays, name: str, inputs: Floats) -> Floats:
    steps, texts, width = inputs.shape
    recurrent = network[f"{name}.recurrent_kernel"]
    units = len(recurrent)
    from_inputs = _dense(network, name, inputs.reshape(-1, width)).reshape(steps, texts, -1)
    # Keras orders the gates: input, forget, candidate, output. All but the candidate are sigmoids,
    # and sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four.
    half = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), units)
    outputs = np.zeros((steps + 1, texts, units), np.float32)
    cell = outputs[0]
    for step, gates in enumerate(from_inputs):
        gates += outputs[step] @ recurrent
        gates *= half
        np.tanh(gates, out=gates)
        gates *= half
        gates += 1 - half
        let_in, keep, candidate, let_out = gates.reshape(texts, 4, units).swapaxes(0, 1)
        cell = keep * cell + let_in * candidate
        np.multiply(let_out, np.tanh(cell), out=outputs[step + 1])
    return outputs[1:]
