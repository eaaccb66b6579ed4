"""Write results as CSV, JSON Lines, Parquet or a table for a terminal."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError

# There is always a first batch, if only an empty one, and it names the columns.
type Batches = Iterable[pa.Table]
type Writer = Callable[[Batches, BinaryIO], None]

SUFFIXES = (".csv", ".jsonl", ".parquet")

# What a spreadsheet would take for a formula, and what among that can call anything.
_ANY_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_ACTIVE_FORMULA = r"(?s)^\s*(=|[-+@].*[(|!])"


def format_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise TweetsiftError(f"{path}: the output's name must end in {', '.join(SUFFIXES)}")
    return path.suffix.lower().removeprefix(".")


def write_file(path: Path, batches: Batches) -> None:
    write = WRITERS[format_of(path)]
    with storage.whole(path) as partial, partial.open("wb") as file:
        write(batches, file)


def write_csv(batches: Batches, file: BinaryIO, formula: str = _ANY_FORMULA) -> None:
    for number, batch in enumerate(batches):
        if number == 0:
            _write_rows([pa.array([name]) for name in batch.column_names], file, formula)
        _write_rows([column.combine_chunks() for column in batch.columns], file, formula)
        file.flush()


def write_submission(path: Path, rows: pa.Table) -> None:
    """A scorer has to match ids such as -xY3, so only a cell that could run is changed."""
    with storage.whole(path) as partial, partial.open("wb") as file:
        write_csv([rows], file, _ACTIVE_FORMULA)


def _write_rows(columns: list[pa.Array], file: BinaryIO, formula: str) -> None:
    # Arrow's own writer quotes every string or none, and Python's leaves a lone CR bare.
    lines = pc.binary_join_element_wise(*(_cells(column, formula) for column in columns), ",")
    file.write("".join(f"{line}\n" for line in lines.to_pylist()).encode())


def _cells(column: pa.Array, formula: str) -> pa.Array:
    column = _joined(column)
    if not pa.types.is_string(column.type):
        return column.cast(pa.string()).fill_null("")
    column = column.fill_null("")
    number = pc.match_substring_regex(column, r"^[-+]?\d+(\.\d+)?$")
    runs = pc.and_not(pc.match_substring_regex(column, formula), number)
    column = pc.if_else(runs, pc.binary_join_element_wise("'", column, ""), column)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(column, r'[",;\t\r\n]'), quoted, column)


def unguarded(cell: str) -> str:
    """A cell of `write_csv` as it was before."""
    return cell[1:] if cell.startswith("'") and re.match(_ANY_FORMULA, cell[1:]) else cell


def _joined(column: pa.Array) -> pa.Array:
    """Several labels share one cell."""
    return pc.binary_join(column, "|") if pa.types.is_list(column.type) else column


def _write_json_lines(batches: Batches, file: BinaryIO) -> None:
    for batch in batches:
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in batch.to_pylist())
        file.write("".join(lines).encode())
        file.flush()


def _write_parquet(batches: Batches, file: BinaryIO) -> None:
    rest = iter(batches)
    first = next(rest)
    with pq.ParquetWriter(file, first.schema) as writer:
        for batch in chain([first], rest):
            writer.write_table(batch)


def _write_for_terminal(batches: Batches, file: BinaryIO) -> None:
    """The last column is cut to fit the window."""
    widths: list[int] = []
    for batch in batches:
        columns = [map(_shown, _joined(column).to_pylist()) for column in batch.columns]
        rows = list(zip(*columns, strict=True))
        if not widths:
            rows.insert(0, tuple(map(printable, batch.column_names)))
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        room = max(shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths), 20)
        for *cells, last in rows:
            cut = last if len(last) <= room else last[: room - 1] + "…"
            padded = map(str.ljust, cells, widths[:-1], strict=True)
            file.write(("  ".join([*padded, cut]) + "\n").encode())
        file.flush()


def _shown(cell: str | float | None) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return f"{cell:.3f}" if isinstance(cell, float) else printable(cell or "")


def printable(text: str) -> str:
    """One line, with nothing that a terminal would take for a command."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


WRITERS: dict[str, Writer] = {
    "csv": write_csv,
    "jsonl": _write_json_lines,
    "parquet": _write_parquet,
    "terminal": _write_for_terminal,
}
