"""Cut the lines of a CSV or TSV file into cells."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice
from typing import TYPE_CHECKING

from tweetsift.files.columns import Cells, names_a
from tweetsift.files.decoding import MAX_LINE
from tweetsift.files.grid import Row
from tweetsift.files.header import MAX_TITLE_ROWS
from tweetsift.files.source import Context

if TYPE_CHECKING:
    from _csv import Reader

# The first wins a tie. A comma is the likeliest to be part of the text.
_DELIMITERS = "\t;,|"
# A character that text does not hold, so that each row is one cell.
_NO_DELIMITER = "\x1f"
_SNIFFED_LINES = 200
# In a stream, a quote that is never closed must not hold back every later row.
_MAX_STREAMED_ROW_LINES = 100
_UNCLOSED = 'a quoted cell does not end properly (write " as "" in it)'

csv.field_size_limit(MAX_LINE)


def find_delimiter(lines: Iterable[str], may_be_prose: bool) -> str | None:
    """The one that cuts most rows into the same number of cells, if any does."""
    head = list(islice(lines, _SNIFFED_LINES))
    scores = {each: _evenness(csv.reader(head, delimiter=each)) for each in _DELIMITERS}
    bare = _evenness(line.split("\t") for line in head if line.strip())
    scores["\t"] = max(scores["\t"], bare)
    best = max(_DELIMITERS, key=scores.__getitem__)
    rows = list(csv.reader(head, delimiter=best))
    headed = any(
        len(row) > 1
        and any(names_a("text", cell) for cell in row)
        and (not may_be_prose or _evenness(rows[place:]) >= 0.8)
        for place, row in enumerate(rows[: MAX_TITLE_ROWS + 1])
    )
    sure = headed or (scores[best] >= 0.9 and (best == "\t" or len(head) >= 20))
    # A few lines of prose can each hold one comma by chance.
    prose = may_be_prose and best != "\t"
    one_column = any(names_a("text", line) for line in head[:1])
    return best if scores[best] and (sure or not (prose or one_column)) else None


def _evenness(rows: Iterable[Cells]) -> float:
    widths = Counter(len(row) for row in rows if row)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return count / widths.total() if width > 1 else 0


def file_rows(lines: Iterable[str], context: Context) -> Iterator[Row]:
    """`lines` is gone through more than once."""
    delimiter = context.reading.delimiter
    reader = _reader(lines, delimiter, quoted=delimiter != "\t" or _tabs_are_quoted(lines))
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        context.bad_row(start, _UNCLOSED)


def _tabs_are_quoted(lines: Iterable[str]) -> bool:
    """Spreadsheets quote cells in a TSV; other tools leave a text's own quotes bare."""
    tabs = (line.count("\t") for line in lines if line.strip("\r\n"))
    # Lines with no tab above the table are its title.
    bare = Counter(dropwhile(lambda count: count == 0, tabs))
    try:
        widths = (len(row) for row in csv.reader(lines, delimiter="\t", strict=True) if row)
        quoted_rows = sum(1 for _ in dropwhile(lambda width: width == 1, widths))
    except csv.Error:
        return False
    return len(bare) > 1 or quoted_rows == bare.total()


def stream_rows(lines: Iterable[str], context: Context) -> Iterator[Row]:
    """Row by row. After a bad row, reading goes on from that row's second line."""
    rest = ((number, line) for number, line in enumerate(lines, 1) if line)
    again: deque[tuple[int, str]] = deque()
    used: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while len(used) < _MAX_STREAMED_ROW_LINES and (more := take()):
            used.append(more)
            yield more[1]

    def take() -> tuple[int, str] | None:
        return again.popleft() if again else next(rest, None)

    delimiter, known = context.reading.delimiter, context.reading.delimiter is not None
    while first := take():
        start, line = first
        if not known and line.strip():
            delimiter, known = find_delimiter([line], may_be_prose=False), True
        if delimiter == "\t" or not known:
            yield start, _tabbed(line)
            continue
        again.appendleft(first)
        used.clear()
        try:
            for cells in _reader(feed(), delimiter):
                yield used[0][0], cells
                used.clear()
        except csv.Error:
            context.bad_row(used[0][0], _UNCLOSED)
            again.extendleft(reversed(used[1:]))


def _tabbed(line: str) -> Cells:
    try:
        return next(_reader([line], "\t"))
    except csv.Error:
        return next(_reader([line], "\t", quoted=False))


def _reader(lines: Iterable[str], delimiter: str | None, quoted: bool = True) -> Reader:
    return csv.reader(
        lines,
        delimiter=delimiter or _NO_DELIMITER,
        quotechar='"' if quoted else None,
        strict=True,
        skipinitialspace=delimiter != " ",
    )
