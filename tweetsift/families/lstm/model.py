"""A trained LSTM model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from tweetsift.core import storage
from tweetsift.core.arrays import Arrays, Floats, Ints
from tweetsift.core.members import Record
from tweetsift.core.task import Task
from tweetsift.families.common.member import COST_OF_TOKENIZING, TYPICAL_TOKENS, Texts
from tweetsift.families.lstm.forward import Network
from tweetsift.families.lstm.sequences import Sequencer, lengths_of

FOLDER = "lstm"
_TOKENS_PER_BATCH = 16_384
# The gates take longer than the products, but a token that comes again is not multiplied again.
_COST_OF_A_WEIGHT = 1e-6


@dataclass(frozen=True)
class LstmModel:
    uses_one_core: ClassVar[bool] = False
    sequencer: Sequencer
    task: Task
    pooling: str
    table: Floats
    # The weights of one network, or of several whose probabilities are averaged.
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
        longest_first = np.argsort(-lengths, kind="stable")
        scores, start = np.empty((len(sequences), len(self.task.classes))), 0
        while start < len(sequences):
            longest = lengths[longest_first[start]]
            rows = longest_first[start : start + _TOKENS_PER_BATCH // longest]
            scores[rows] = self.task.average([each.scores(sequences[rows]) for each in self._ready])
            start += len(rows)
        return scores

    @cached_property
    def _ready(self) -> list[Network]:
        return [Network(weights, self.table, self.pooling) for weights in self.networks]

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
