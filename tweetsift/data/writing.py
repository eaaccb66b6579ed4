"""Write results as CSV, JSON Lines, Parquet or a table for a terminal."""

import csv
import io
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
Batches = Iterable[pa.Table]
Writer = Callable[[Batches, BinaryIO], None]


def writer_for(path: Path) -> Writer:
    writers = {".csv": write_csv, ".jsonl": _write_json_lines, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise TweetsiftError(f"{path}: the output's name must end in {', '.join(writers)}")
    return writers[path.suffix.lower()]


def write_file(path: Path, batches: Batches) -> None:
    write = writer_for(path)
    with storage.whole(path) as partial, partial.open("wb") as file:
        write(batches, file)


def write_csv(batches: Batches, file: BinaryIO) -> None:
    for number, batch in enumerate(batches):
        header = [] if number else [_cells(pa.array(batch.column_names))]
        text = io.StringIO()
        rows = zip(*map(_cells, batch.columns), strict=True)
        csv.writer(text, lineterminator="\n").writerows(chain(header, rows))
        file.write(text.getvalue().encode())
        file.flush()


def _cells(column: pa.Array) -> list[str]:
    if pa.types.is_string(column.type):
        # A spreadsheet would run these as formulas. A number such as -1 is harmless.
        formula = pc.match_substring_regex(column, r"^\s*[-+=@]|^[\t\r]")
        number = pc.match_substring_regex(column, r"^[-+]?\d+(\.\d+)?$")
        quoted = pc.binary_join_element_wise("'", column, "")
        column = pc.if_else(pc.and_not(formula, number), quoted, column)
    return list(column.cast(pa.string()).to_pylist())


def _write_json_lines(batches: Batches, file: BinaryIO) -> None:
    for batch in batches:
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in batch.to_pylist())
        file.write("".join(lines).encode())


def _write_parquet(batches: Batches, file: BinaryIO) -> None:
    rest = iter(batches)
    first = next(rest)
    with pq.ParquetWriter(file, first.schema) as writer:
        for batch in chain([first], rest):
            writer.write_table(batch)


def write_for_terminal(batches: Batches, file: BinaryIO) -> None:
    """The last column is cut to fit the window."""
    widths: list[int] = []
    for batch in batches:
        columns = [
            [f"{cell:.3f}" if isinstance(cell, float) else printable(cell) for cell in column]
            for column in batch.to_pydict().values()
        ]
        rows = list(zip(*columns, strict=True))
        if not widths:
            rows.insert(0, tuple(map(printable, batch.column_names)))
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        room = max(shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths), 20)
        for *cells, last in rows:
            cut = last if len(last) <= room else last[: room - 1] + "…"
            file.write(("  ".join([*map(str.ljust, cells, widths), cut]) + "\n").encode())
        file.flush()


def printable(text: str) -> str:
    """One line, with nothing that a terminal would take for a command."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
