"""What every format is read into: named columns, given a chunk of rows at a time."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.reading import Reading

SAMPLE_ROWS = 1000

# The rows' numbers, and the values of each column that was asked for, as the file has them.
type Chunk = tuple[Sequence[int], Sequence[Sequence[Any]]]
# Cuts rows into groups of at most a given size.
type Grouper = Callable[[Iterator[Any], int], Iterator[Iterable[Any]]]


def full_groups(rows: Iterator[Any], size: int) -> Iterator[Iterable[Any]]:
    return (chain([first], islice(rows, size - 1)) for first in rows)


@dataclass
class Context:
    """One reading of one file: what was asked for, and what there is to tell."""

    path: Path
    reading: Reading
    given_names: Sequence[str] = ()
    # A stream is read once, and never ahead of the row that is wanted.
    streamed: bool = False
    on_bad_row: Callable[[str], None] | None = None
    group: Grouper = full_groups
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    # Rows that were left out but keep their numbers.
    gaps: int = 0

    def choose(self, **found: Any) -> None:
        self.reading = replace(self.reading, **found)

    def note(self, message: str) -> None:
        self.notes.append(f"{self.path}: {message}")

    def leave_out(self, reason: str) -> None:
        self.skipped[reason] += 1
        self.gaps += 1

    def bad_row(self, line: int, problem: str) -> None:
        message = f"{self.path}, row {line}: {problem}"
        if self.on_bad_row is None:
            raise TweetsiftError(message)
        self.on_bad_row(message)
        self.leave_out("unreadable row")


@dataclass(frozen=True)
class Request:
    """The columns to read, by their places, and how many rows at a time."""

    places: list[int]
    size: int
    text: int | None = None
    labels: Sequence[int] = ()


class Source(ABC):
    context: Context
    names: list[str]
    # The first rows, as text.
    sample: list[list[str]]
    # The column to take for the label when the user names none.
    label: str | None = None
    # Whether the file tells who answered which question.
    annotated: bool = False
    # Columns that the rows read so far lack, but that later rows of a stream may have.
    expected: Sequence[str] = ()

    @abstractmethod
    def chunks(self, request: Request) -> Iterator[Chunk]: ...

    def _in_chunks(
        self, rows: Iterable[Iterable[object]], places: Sequence[int], size: int
    ) -> Iterator[Chunk]:
        """The rows must be of one width."""
        context = self.context
        numbered = ((done + context.gaps, row) for done, row in enumerate(rows, 1))
        for group in context.group(numbered, size):
            numbers: list[int] = []
            # One flat list, since thousands of rows would keep the garbage collector busy.
            cells: list[object] = []
            for number, row in group:
                numbers.append(number)
                cells += row
            if numbers:
                width = len(cells) // len(numbers)
                yield numbers, [cells[place::width] for place in places]
