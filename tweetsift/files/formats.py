"""Decide what format a file is in, and open it with that format's reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from tweetsift.core.errors import TweetsiftError
from tweetsift.files import delimited, json_values
from tweetsift.files.decoding import TextFile, read_lines
from tweetsift.files.grid import Grid, Row
from tweetsift.files.lines import FASTTEXT_LABEL, LINE_FORMATS, LineSource
from tweetsift.files.packing import PACKED_SUFFIXES, Packed
from tweetsift.files.parquet import ParquetSource
from tweetsift.files.reading import STREAM_FORMATS, TOOLS
from tweetsift.files.records import Records
from tweetsift.files.source import Context, Source
from tweetsift.files.spreadsheets import sheet_rows
from tweetsift.files.tools import label_studio
from tweetsift.files.tools.adapting import entries_of
from tweetsift.files.tools.entry import Entry

_FORMATS = {
    ".csv": "csv",
    # The delimiter is looked for, since many a file with this name has commas.
    ".tsv": "csv",
    ".json": "json",
    ".js": "json",
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "spreadsheet"),
}
SUFFIXES = {*_FORMATS, *PACKED_SUFFIXES}

_UNPACK, _EXPORT = "unpack it first", "save its rows as CSV, JSON Lines or Parquet"
_UNREAD_SUFFIXES = {
    **dict.fromkeys([".tar", ".tgz", ".7z", ".rar", ".lz4", ".br", *PACKED_SUFFIXES], _UNPACK),
    **dict.fromkeys([".numbers", ".doc", ".docx", ".pdf", ".xml", ".spacy", ".pkl"], _EXPORT),
    **dict.fromkeys([".pickle", ".feather", ".arrow", ".avro", ".orc", ".db", ".sqlite"], _EXPORT),
}
# How files begin that would otherwise be blamed on their encoding.
_SIGNATURES = {
    b"\x1f\x8b": "gzip data; end its name with .gz",
    b"BZh91AY": "bzip2 data; end its name with .bz2",
    b"\xfd7zXZ": "xz data; end its name with .xz",
    b"\x28\xb5\x2f\xfd": "Zstandard data; end its name with .zst",
    b"PK\x03\x04": "a zip or a workbook; end its name with .zip, .xlsx or .ods",
    b"PAR1\x15": "a Parquet file; end its name with .parquet",
    b"\xd0\xcf\x11\xe0": "an old Office file; if it is a workbook, end its name with .xls",
}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


@contextmanager
def open_source(context: Context) -> Iterator[Source]:
    packed = Packed(context.path)
    form = _stated_format(packed.suffix, context)
    if form is None and packed.suffix in _UNREAD_SUFFIXES:
        advice = _UNREAD_SUFFIXES[packed.suffix]
        raise TweetsiftError(f"{packed.path}: a {packed.suffix} file is not read here; {advice}")
    if form not in {"parquet", "spreadsheet"}:
        _check_is_text(packed)
        yield _text_source(TextFile(packed, context), form, context)
        return
    _record_format(form, context)
    with packed.open_seekable() as file:
        if form == "parquet":
            yield ParquetSource(file, context)
        else:
            rows = sheet_rows(file, context)
            yield _grid_source(lambda: rows, context)


def stream_source(file: IO[bytes], context: Context) -> Source:
    suffix, lines = context.path.suffix.lower(), read_lines(file, context)
    form = _stated_format(suffix, context)
    form = form or ("jsonl" if context.reading.format in TOOLS else "lines")
    if form in LINE_FORMATS:
        return LineSource(lines, form, context)
    if form in {"jsonl", "json"}:
        values = json_values.line_values(lines, context)
        return Records(lambda: entries_of(values, context), context)
    if form not in STREAM_FORMATS:
        raise TweetsiftError(f"{context.path}: {form} cannot be read from a pipe; name a file")
    if form == "tsv":
        context.choose(delimiter=context.reading.delimiter or "\t")
    return Grid(delimited.stream_rows(lines, context), context)


def named_format(path: Path) -> str | None:
    """What the file's name says, through any compression."""
    return _FORMATS.get(Packed(path).suffix)


def _stated_format(suffix: str, context: Context) -> str | None:
    """What the user or the file's name says."""
    reading = context.reading
    if reading.format is not None and reading.format not in TOOLS:
        return reading.format
    return _FORMATS.get(suffix, "csv" if reading.delimiter else None)


def _record_format(form: str, context: Context) -> None:
    context.choose(format=context.reading.format or form)


def _check_is_text(packed: Packed) -> None:
    with packed.open() as file:
        start = file.read(8)
    if not start:
        raise TweetsiftError(f"{packed.path} is empty")
    for signature, advice in _SIGNATURES.items():
        if start.startswith(signature):
            raise TweetsiftError(f"{packed.path} is not text but {advice}")


def _text_source(text: TextFile, form: str | None, context: Context) -> Source:
    form = form or _format_by_content(text)
    if form == "jsonl" and context.reading.format != form and next(iter(text), "").strip() == "[":
        form = "json"
    if form in {"csv", "tsv"}:
        delimiter = context.reading.delimiter or ("\t" if form == "tsv" else None)
        delimiter = delimiter or delimited.find_delimiter(text, may_be_prose=False)
        context.choose(delimiter=delimiter)
        _record_format("tsv" if delimiter == "\t" else "csv", context)
        return _grid_source(lambda: delimited.file_rows(text, context), context)
    _record_format(form, context)
    if form in LINE_FORMATS:
        return LineSource(text, form, context)

    def values() -> Iterator[json_values.Value]:
        if form == "jsonl":
            return json_values.line_values(text, context)
        return json_values.document_values(text.blocks(json_values.BLOCK), context)

    return Records(lambda: entries_of(values(), context), context)


def _format_by_content(text: TextFile) -> str:
    start = next(text.blocks(2**14), "")
    if _JSON_START.match(start) or json_values.ASSIGNMENT.match(start):
        return "json"
    if FASTTEXT_LABEL.search(start.partition("\n")[0]) or "\n__label__" in start:
        return "fasttext"
    return "csv" if delimited.find_delimiter(text, may_be_prose=True) else "lines"


def _grid_source(rows: Callable[[], Iterable[Row]], context: Context) -> Source:
    grid = Grid(rows(), context)
    names = label_studio.flat_names(grid.names)
    if context.reading.format == "plain" or names is None:
        return grid

    def entries() -> Iterator[Entry]:
        # The rows are gone through several times, and their blanks must not be counted each time.
        again = Grid(rows(), replace(context, skipped=context.skipped.copy()))
        for cells in again.rows():
            yield label_studio.flat_entry(dict(zip(names, cells, strict=True)))

    return Records(entries, context)
