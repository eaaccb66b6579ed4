"""What every family's trained models offer."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import pyarrow as pa

from tweetsift.core.arrays import Floats, Ints
from tweetsift.core.cache import TextCache
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.task import Task

# The length of text that costs are worked out for.
TYPICAL_TOKENS = 25
COST_OF_TOKENIZING = 0.7


@dataclass(frozen=True)
class Texts:
    text: pa.Array
    keyword: pa.Array
    # Where a member may leave work for a later one to resume. It lasts as long as the batch.
    unfinished: dict[Any, Any] = field(default_factory=dict)
    cache: TextCache | None = None

    @classmethod
    def without_keywords(cls, text: pa.Array, cache: TextCache | None = None) -> Self:
        return cls(text, pa.repeat("", len(text)), cache=cache)

    def __len__(self) -> int:
        return len(self.text)

    def take(self, rows: Ints) -> Self:
        return replace(self, text=self.text.take(rows), keyword=self.keyword.take(rows))


class Member(Protocol):
    """A trained model. It imports no training framework."""

    # If so, a large batch is split between threads.
    uses_one_core: ClassVar[bool]

    @property
    def cost(self) -> float:
        """In millions of multiply-adds. It is worked out and not timed, so that reruns agree."""

    def scores(self, texts: Texts) -> Floats:
        """A row for each cleaned text and a column for each class, before the task's link."""

    def save(self, folder: Path) -> None:
        """Write its parts into the model folder, each whole or not at all."""

    @classmethod
    def load(cls, folder: Path, name: str, task: Task) -> Self: ...


def member_class(family: str) -> type[Member]:
    if not (family.isidentifier() and Path(__file__).parents[1].joinpath(family).is_dir()):
        raise TweetsiftError(f"the model needs the family {family!r}, which this tweetsift lacks")
    found: type[Member] = import_module(f"tweetsift.families.{family}.model").MEMBER
    return found
