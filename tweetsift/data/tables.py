"""A user's file as batches of named columns. Ingest and prediction both read through here."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError
from tweetsift.data.columns import Layout, find_header
from tweetsift.data.formats import Grid, Row, open_grid

MAX_TEXT = 100_000
_SAMPLE_ROWS = 1000
BATCH_ROWS = 20_000

Batch = dict[str, list[str]]


class Table:
    def __init__(self, path: Path, grid: Grid, given_names: Collection[str]) -> None:
        self.path = path
        self.skipped: Counter[str] = Counter()
        rows = self._without_empty(grid.rows)
        head = list(islice(rows, _SAMPLE_ROWS))
        names, self._header = grid.names, None
        if not (head or names):
            raise TweetsiftError(f"{path} is empty")
        if names is None:
            place = find_header([cells for _, cells in head], given_names)
            if place is None:
                names = [""] * Counter(len(cells) for _, cells in head).most_common(1)[0][0]
            else:
                self.skipped += Counter({"above the header": place})
                names = self._header = head[place][1]
                head = head[place + 1 :]
        numbered = [name.strip() or str(number) for number, name in enumerate(names, 1)]
        self.layout = Layout(path, numbered, [cells for _, cells in head])
        self._rows = chain(head, rows)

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

    def _without_empty(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if any(map(str.strip, row[1])):
                yield row
            else:
                self.skipped["empty row"] += 1

    def _checked(self, text_place: int) -> Iterator[list[str]]:
        width = len(self.layout.names)
        for number, cells in self._rows:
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
    path: Path, encoding: str, given_names: Iterable[str | None] = ()
) -> Iterator[Table]:
    with open_grid(path, encoding) as grid:
        yield Table(path, grid, list(filter(None, given_names)))


def row_numbers(done: int, count: int) -> list[str]:
    return list(map(str, range(done + 1, done + count + 1)))


def strings(values: list[str]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:
        # JSON that was cut short in the middle of an emoji holds half a character.
        return pa.array([value.encode(errors="replace") for value in values], pa.string())
