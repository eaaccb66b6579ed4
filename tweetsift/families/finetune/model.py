"""A fine-tuned transformer, saved as a frozen encoder and one linear layer."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from tweetsift.core import storage
from tweetsift.core.arrays import Arrays, Floats
from tweetsift.core.members import Record
from tweetsift.core.task import Task
from tweetsift.families.common.member import COST_OF_TOKENIZING, Texts
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.finetune.settings import FOLDER

NAME = "network"
_HEAD = "head.safetensors"


@dataclass(frozen=True)
class FinetunedModel:
    uses_one_core: ClassVar[bool] = False
    encoder: FrozenEncoder
    head: Arrays
    cost: float

    @classmethod
    def with_head(cls, encoder: Path, head: Arrays) -> Self:
        described = storage.read_json(encoder / "encoder.json")
        cost = COST_OF_TOKENIZING + described["pooled_to"] * described["layer_cost"]
        return cls(FrozenEncoder(encoder), head, cost)

    def records(self) -> dict[str, Record]:
        return {NAME: Record(self.cost, [FOLDER])}

    def scores(self, texts: Texts) -> Floats:
        vectors = self.encoder.means(texts).astype(np.float64)
        return np.asarray(vectors @ self.head["weight"].T + self.head["bias"])

    def save(self, folder: Path) -> None:
        """Exporting has saved the encoder."""
        storage.write_arrays(folder / FOLDER / _HEAD, self.head)

    @classmethod
    def load(cls, folder: Path, name: str, task: Task) -> Self:
        return cls.with_head(folder / FOLDER, storage.read_arrays(folder / FOLDER / _HEAD))


MEMBER = FinetunedModel
