"""Trained LSTMs, run in NumPy so that prediction does not wait for TensorFlow to load."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from tweetsift.core import storage
from tweetsift.core.arrays import Arrays, Floats, Ints, batches_of_equal_length
from tweetsift.core.members import Record
from tweetsift.core.task import Task
from tweetsift.families.common.member import COST_OF_TOKENIZING, TYPICAL_TOKENS, Texts
from tweetsift.families.lstm.sequences import Sequencer, lengths_of

FOLDER = "lstm"
_TOKENS_PER_BATCH = 8192
# The gates take about as long again as the products.
_COST_OF_A_WEIGHT = 2e-6


@dataclass(frozen=True)
class LstmModel:
    uses_one_core: ClassVar[bool] = False
    sequencer: Sequencer
    task: Task
    pooling: str
    table: Floats
    # One network for each fold: Keras's weights by layer and name, and in "rows" the row of the
    # table that each token number reads.
    networks: list[Arrays]

    @property
    def cost(self) -> float:
        weights = sum(
            array.size
            for network in self.networks
            for name, array in network.items()
            if name.endswith("kernel")
        )
        return COST_OF_TOKENIZING + _COST_OF_A_WEIGHT * TYPICAL_TOKENS * weights

    def records(self) -> dict[str, Record]:
        return {FOLDER: Record(self.cost, [FOLDER], fast=True)}

    def scores(self, texts: Texts) -> Floats:
        return self.score_sequences(self.sequencer(texts.text))

    def score_sequences(self, sequences: Ints) -> Floats:
        lengths = lengths_of(sequences)
        scores = np.empty((len(sequences), len(self.task.classes)))
        for rows in batches_of_equal_length(lengths, _TOKENS_PER_BATCH):
            steps = sequences[rows, : lengths[rows[0]]].T
            scores[rows] = self.task.average([self._forward(each, steps) for each in self.networks])
        return scores

    def _forward(self, network: Arrays, steps: Ints) -> Floats:
        """Arrays here are steps x texts x features."""
        states = self.table[network["rows"][steps]]
        for layer in range(_depth(network, "forward")):
            outputs = [_run_lstm(network, f"forward{layer}", states)]
            last = [outputs[0][-1]]
            if _depth(network, "backward"):
                backward = _run_lstm(network, f"backward{layer}", states[::-1])
                outputs.append(backward[::-1])
                last.append(backward[-1])
            states = np.concatenate(outputs, axis=2)
        if self.pooling == "last":
            hidden = np.concatenate(last, axis=1)
        else:
            hidden = states.mean(axis=0) if self.pooling == "mean" else states.max(axis=0)
        for layer in range(_depth(network, "dense")):
            hidden = np.maximum(_dense(network, f"dense{layer}", hidden), 0)
        return _dense(network, "output", hidden)

    def save(self, folder: Path) -> None:
        with storage.whole_folder(folder / FOLDER) as own:
            self.sequencer.save(own)
            described = {"settings": {"pooling": self.pooling}, "networks": len(self.networks)}
            storage.write_json(own / "lstm.json", described)
            storage.write_arrays(own / "table.safetensors", {"table": self.table})
            for number, network in enumerate(self.networks):
                storage.write_arrays(own / f"network{number}.safetensors", network)

    @classmethod
    def load(cls, folder: Path, name: str, task: Task) -> Self:
        own = folder / FOLDER
        described = storage.read_json(own / "lstm.json")
        networks = [
            storage.read_arrays(own / f"network{number}.safetensors")
            for number in range(described["networks"])
        ]
        table = storage.read_arrays(own / "table.safetensors")["table"]
        return cls(Sequencer.load(own), task, described["settings"]["pooling"], table, networks)


MEMBER = LstmModel


def _depth(network: Arrays, kind: str) -> int:
    return sum(name.startswith(kind) and name.endswith(".bias") for name in network)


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
