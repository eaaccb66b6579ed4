"""What each tool's adapter turns a record into."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

type Record = dict[str, Any]


@dataclass(slots=True)
class Entry:
    """One row, or one annotator's answers about one text."""

    fields: Record
    # Why the entry gives no label. With no fields either, it is not a row at all.
    skip: str | None = None
    # Entries about one text share a task.
    task: Hashable | None = None
    # None where the tool does not record answers, and empty where it does not say whose they are.
    annotator: str | None = None
    # The field that answers each question.
    questions: Mapping[str, str] = field(default_factory=dict)
    # The field in which the entry adds to what its annotator has said about the task.
    adds_to: str | None = None
    # A reviewer marked it as right.
    final: bool = False
    # Where its record starts in the file.
    line: int = 0


# Gives None for a record that is not in its tool's shape.
type Adapter = Callable[[Record], list[Entry] | None]


def objects(value: object) -> list[Record]:
    """The objects in a list, and none for anything else."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def part(record: Record, name: str) -> Record:
    value = record.get(name)
    return value if isinstance(value, dict) else {}
