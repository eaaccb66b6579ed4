"""A frozen encoder with one of its trained heads."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from tweetsift.core import storage
from tweetsift.core.arrays import Floats
from tweetsift.core.members import Record
from tweetsift.core.task import Task
from tweetsift.families.common.member import COST_OF_TOKENIZING, Texts
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.kernel_head import KernelHead
from tweetsift.families.encoder.layout import ENCODERS, HEADS
from tweetsift.families.encoder.neighbours import Neighbours
from tweetsift.families.encoder.token_head import TokenHead

type Head = KernelHead | TokenHead | Neighbours


@dataclass(frozen=True)
class EncoderModel:
    uses_one_core: ClassVar[bool] = False
    # The encoder's name, and after a space what sets this head apart.
    name: str
    folder: Path
    encoder: FrozenEncoder
    head: Head

    @property
    def cost(self) -> float:
        return self._cost_of_encoding + self.head.cost

    @property
    def _cost_of_encoding(self) -> float:
        settings = storage.read_json(self.folder / "encoder.json")
        layer = self.head.layer if isinstance(self.head, TokenHead) else settings["pooled_to"]
        return COST_OF_TOKENIZING + float(layer * settings["layer_cost"])

    def record(self) -> Record:
        encoder = f"{ENCODERS}/{self.folder.name}"
        contest = encoder if isinstance(self.head, KernelHead) else None
        gauges = isinstance(self.head, Neighbours)
        parts = [encoder, f"{HEADS}/{self.name}.safetensors"]
        return Record(
            self.cost, parts, {encoder: self._cost_of_encoding}, contest, gauges_familiarity=gauges
        )

    def scores(self, texts: Texts) -> Floats:
        if isinstance(self.head, TokenHead):
            return self.head.scores(self.encoder.tokens(texts, self.head.layer))
        return self.head.scores(self.encoder.means(texts))

    def save(self, folder: Path) -> None:
        """The embed stage has saved the encoder."""
        storage.write_arrays(folder / HEADS / f"{self.name}.safetensors", self.head.arrays())

    @classmethod
    def load(cls, folder: Path, name: str, task: Task) -> Self:
        arrays = storage.read_arrays(folder / HEADS / f"{name}.safetensors")
        if "layer" in arrays:
            return cls.with_head(folder, name, TokenHead.from_arrays(arrays))
        head = Neighbours(**arrays) if "known" in arrays else KernelHead(**arrays)
        return cls.with_head(folder, name, head)

    @classmethod
    def with_head(cls, folder: Path, name: str, head: Head) -> Self:
        encoder = folder / ENCODERS / name.partition(" ")[0]
        return cls(name, encoder, FrozenEncoder.shared(encoder), head)


MEMBER = EncoderModel
