"""Rows of cells that may have a title and a header above them, as in a CSV or a spreadsheet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.columns import Cells
from tweetsift.files.header import find_header, holds_data
from tweetsift.files.source import SAMPLE_ROWS, Chunk, Context, Request, Source

# The line on which a row starts in its file, and its cells.
type Row = tuple[int, Cells]


class Grid(Source):
    def __init__(self, rows: Iterable[Row], context: Context) -> None:
        self.context, rest = context, iter(rows)
        head = _first_rows(rest, context)
        filled = [(line, cells) for line, cells in head if any(map(str.strip, cells))]
        if not (filled or context.streamed):
            raise TweetsiftError(f"{context.path} is empty")
        self._header, header_line = None, 0
        place = _header_place([cells for _, cells in filled], context) if filled else None
        if place is None:
            widths = Counter(len(cells) for _, cells in filled)
            self.names = [""] * max(widths, key=widths.__getitem__, default=0)
        else:
            context.skipped += Counter({"above the header": place})
            header_line, self.names = filled[place]
            self._header = self.names
        context.choose(header=place is not None)
        self.sample = [cells for line, cells in filled if line > header_line]
        self._rows = chain((row for row in head if row[0] > header_line), rest)

    def chunks(self, request: Request) -> Iterator[Chunk]:
        return self._in_chunks(self.rows(), request.places, request.size)

    def rows(self) -> Iterator[Cells]:
        width, skipped = len(self.names), self.context.skipped
        for line, cells in self._rows:
            # A quoted "" in a lone column is a missing text, and not a spacer.
            if not (cells and (width == 1 or cells[0].strip() or any(map(str.strip, cells)))):
                skipped["empty row"] += 1
            elif cells == self._header:
                skipped["repeated header"] += 1
            elif len(cells) == width:
                yield cells
            elif len(cells) > width and not any(map(str.strip, cells[width:])):
                yield cells[:width]
            else:
                self.context.bad_row(line, f"{len(cells)} cells in a table of {width} columns")


def _first_rows(rows: Iterator[Row], context: Context) -> list[Row]:
    if not context.streamed:
        return list(islice(rows, SAMPLE_ROWS))
    filled = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(filled, 1))
    # The first row of data helps to tell which column is which.
    if head and _header_place([head[0][1]], context) is not None:
        head += islice(filled, 1)
    return head


def _header_place(head: list[Cells], context: Context) -> int | None:
    header = context.reading.header
    if header is False:
        return None
    place = find_header(head, context.given_names)
    presumed = header or (context.streamed and not holds_data(head[0]))
    return 0 if place is None and presumed else place
