"""A user's file as batches of named columns. Ingest and prediction both read through here."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.columns import Layout, find_header
from tweetsift.files.formats import SUFFIXES, Grid, open_grid
from tweetsift.files.reading import Reading

MAX_TEXT = 100_000
_SAMPLE_ROWS = 1000
BATCH_ROWS = 20_000

# Between the labels of a cell that its file gave as a list.
LABEL_JOINER = "\x1f"

Batch = dict[str, list[str]]


class Table:
    def __init__(
        self, path: Path, grid: Grid, reading: Reading, given_names: Collection[str]
    ) -> None:
        self.path, self.chosen = path, reading
        self.notes: list[str] = []
        self.skipped: Counter[str] = Counter()
        head = list(islice(grid.rows, _SAMPLE_ROWS))
        filled = [(number, cells) for number, cells in head if any(map(str.strip, cells))]
        names, self._header, header_number = grid.names, None, 0
        if not (filled or names):
            raise TweetsiftError(f"{path} is empty")
        if names is None:
            place = find_header([cells for _, cells in filled], given_names)
            if place is None:
                names = [""] * Counter(len(cells) for _, cells in filled).most_common(1)[0][0]
            else:
                self.skipped += Counter({"above the header": place})
                header_number, names = filled[place]
                self._header = names
        # A blank record, or a quoted "" in a lone column, is a missing text and not a spacer.
        self._keeps_blanks = grid.names is not None or len(names) == 1
        numbered = [name.strip() or str(number) for number, name in enumerate(names, 1)]
        self.layout = Layout(path, numbered, [cells for n, cells in filled if n > header_number])
        self._rows = chain((row for row in head if row[0] > header_number), grid.rows)

    def batches(self, places: dict[str, int]) -> Iterator[Batch]:
        """Each role's column. Without an id column, the rows are numbered from 1."""
        rows, done = self._checked(places["text"]), 0
        while chunk := list(islice(rows, BATCH_ROWS)):
            batch = {role: [cells[place] for cells in chunk] for role, place in places.items()}
            if "id" not in batch:
                batch["id"] = row_numbers(done, len(chunk))
            batch.setdefault("keyword", [""] * len(chunk))
            done += len(chunk)
            yield batch

    def _checked(self, text_place: int) -> Iterator[list[str]]:
        width = len(self.layout.names)
        for number, cells in self._rows:
            if not (cells and (self._keeps_blanks or any(map(str.strip, cells)))):
                self.skipped["empty row"] += 1
                continue
            if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
                raise TweetsiftError(
                    f"{self.path}, row {number}: {len(cells)} cells in a table of {width} columns"
                )
            if len(cells[text_place]) > MAX_TEXT:
                raise TweetsiftError(
                    f"{self.path}, row {number}: a text may have at most {MAX_TEXT:,} characters"
                )
            if cells == self._header:
                self.skipped["repeated header"] += 1
            else:
                yield cells


@contextmanager
def open_table(
    path: Path, reading: Reading, given_names: Iterable[str | None] = ()
) -> Iterator[Table]:
    with open_grid(path, reading.encoding) as grid:
        yield Table(path, grid, reading, list(filter(None, given_names)))


def row_numbers(done: int, count: int) -> list[str]:
    return list(map(str, range(done + 1, done + count + 1)))


def strings(values: list[str]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:
        # JSON that was cut short in the middle of an emoji holds half a character.
        return pa.array([value.encode(errors="replace") for value in values], pa.string())


def cut(text: str) -> str:
    return text[:MAX_TEXT]


def is_readable(path: Path) -> bool:
    """Whether the name alone says that this is a file of data."""
    return path.suffix.lower() in SUFFIXES
