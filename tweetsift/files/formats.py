"""Stream the rows of a CSV, TSV, JSON Lines, Parquet or xlsx file, zipped, gzipped or plain."""

import codecs
import csv
import gzip
import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path, PurePosixPath
from typing import IO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.columns import MAX_TITLE_ROWS, names_a

# Where a row starts in its file, and its cells.
Row = tuple[int, list[str]]

JSON_LINES = {".jsonl", ".ndjson", ".json"}
SUFFIXES = {".csv", ".tsv", ".parquet", ".xlsx", ".gz", ".zip", *JSON_LINES}
MAX_LINE = 10_000_000
MAX_XLSX_BYTES = 2**30
# The first wins a tie. A comma is the likeliest to be part of the text.
_DELIMITERS = "\t;,|"
# A character that text does not hold, so that each row is one cell.
_NO_DELIMITER = "\x1f"
_SNIFFED_LINES = 200


@dataclass(frozen=True)
class Grid:
    rows: Iterator[Row]
    # Given only by formats that name their columns. The others may have a header row.
    names: list[str] | None = None


@contextmanager
def open_grid(path: Path, encoding: str) -> Iterator[Grid]:
    with ExitStack() as stack:
        try:
            file, name = _unpack(path, stack)
            suffix = PurePosixPath(name).suffix.lower()
            if suffix == ".parquet":
                yield _parquet(file)
            elif suffix == ".xlsx":
                yield _xlsx(file, path)
            elif suffix in {".xls", ".ods", ".numbers"}:
                raise TweetsiftError(f"{path}: save this spreadsheet as .xlsx or .csv")
            else:
                text = Lines(file, encoding, path)
                yield _json_lines(text) if suffix in JSON_LINES else _delimited(text, suffix)
        except (
            zipfile.BadZipFile,
            gzip.BadGzipFile,
            zlib.error,
            EOFError,
            pa.ArrowInvalid,
        ) as error:
            raise TweetsiftError(
                f"{path} is damaged, or is not what its name says: {error}"
            ) from None


def files_in(archive: zipfile.ZipFile) -> list[str]:
    """Without the folders and hidden files that archivers add."""
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise TweetsiftError(f"{archive.filename} needs a password; unzip it first")
    return [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]


def _unpack(path: Path, stack: ExitStack) -> tuple[IO[bytes], str]:
    file = stack.enter_context(path.open("rb"))
    if not file.seekable():
        raise TweetsiftError(f"{path} is a pipe; save it as a file first")
    if path.suffix.lower() == ".gz":
        return cast("IO[bytes]", stack.enter_context(gzip.open(file))), path.stem
    if path.suffix.lower() == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = files_in(archive)
        if len(names) != 1:
            raise TweetsiftError(f"{path} holds {len(names)} files; unzip it and name one of them")
        return stack.enter_context(archive.open(names[0])), names[0]
    return file, path.name


class Lines:
    """The lines of a text file, from the top each time that they are asked for."""

    def __init__(self, file: IO[bytes], encoding: str, path: Path) -> None:
        self.path, self.encoding = path, encoding
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            self._text = io.TextIOWrapper(file, codec, newline="")
        except LookupError:
            raise TweetsiftError(f"{encoding!r} is not an encoding; try utf-8 or cp1252") from None

    def __iter__(self) -> Iterator[str]:
        self._text.seek(0)
        return self.onwards()

    def onwards(self) -> Iterator[str]:
        try:
            while line := self._text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise TweetsiftError(f"{self.path} has a line of over {MAX_LINE:,} characters")
                # UTF-16 with no byte-order mark is valid UTF-8, with a NUL after each letter.
                if "\0" in line and line.count("\0") > len(line) // 4:
                    raise UnicodeError
                yield line
        except UnicodeError:
            raise TweetsiftError(
                f"{self.path} is not {self.encoding} text; name its encoding, such as cp1252 or "
                "utf-16, with --encoding (data.encoding in params.yaml)"
            ) from None


def _delimited(lines: Lines, suffix: str) -> Grid:
    csv.field_size_limit(MAX_LINE)
    delimiter = _find_delimiter(list(islice(lines, _SNIFFED_LINES)), suffix)
    if delimiter == "\t":
        quoted = _tabs_are_quoted(lines)
    else:
        quoted = delimiter != _NO_DELIMITER or suffix in {".csv", ".tsv"}
    return Grid(_parse(lines, delimiter, quoted))


def _find_delimiter(head: list[str], suffix: str) -> str:
    """The one that cuts most rows into the same number of cells, if any does."""

    def evenness(rows: Iterable[list[str]]) -> float:
        widths = Counter(len(row) for row in rows if row)
        width, count = widths.most_common(1)[0] if widths else (1, 0)
        return count / widths.total() if width > 1 else 0

    scores = {each: evenness(csv.reader(head, delimiter=each)) for each in _DELIMITERS}
    scores["\t"] = max(scores["\t"], evenness(line.split("\t") for line in head if line.strip()))
    best = max(_DELIMITERS, key=scores.__getitem__)
    top = islice(csv.reader(head, delimiter=best), MAX_TITLE_ROWS + 1)
    headed = any(len(row) > 1 and any(names_a("text", cell) for cell in row) for row in top)
    sure = headed or (scores[best] >= 0.9 and (best == "\t" or len(head) >= 20))
    # A few lines of prose can each hold one comma by chance.
    prose = suffix not in {".csv", ".tsv"} and best != "\t"
    one_column = any(names_a("text", line) for line in head[:1])
    return best if scores[best] and (sure or not (prose or one_column)) else _NO_DELIMITER


def _tabs_are_quoted(lines: Lines) -> bool:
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


def _parse(lines: Lines, delimiter: str, quoted: bool) -> Iterator[Row]:
    quote = '"' if quoted else None
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar=quote, strict=True, skipinitialspace=True
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        raise TweetsiftError(
            f'{lines.path}, row {start}: a quoted cell does not end properly (write " as "" in it)'
        ) from None


def _json_lines(lines: Lines) -> Grid:
    def records() -> Iterator[tuple[int, dict[str, object]]]:
        for number, line in enumerate(lines, 1):
            try:
                # Numbers stay as written, so that long ids survive.
                record = json.loads(line.strip() or "{}", parse_int=str, parse_float=str)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict) or _holds_whole_columns(record):
                raise TweetsiftError(
                    f"{lines.path}, row {number}: not one JSON object to a row "
                    '(pandas writes that with orient="records", lines=True)'
                )
            yield number, record

    # Writers leave out empty fields, so a column may first appear on any line.
    names = list(dict.fromkeys(name for _, record in records() for name in record))
    return Grid(
        ((n, _cells(map(record.get, names if record else []))) for n, record in records()), names
    )


def _holds_whole_columns(record: dict[str, object]) -> bool:
    return bool(record) and all(isinstance(value, dict | list) for value in record.values())


def _parquet(file: IO[bytes]) -> Grid:
    parquet = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    rows = (
        cells
        for batch in parquet.iter_batches(10_000)
        for cells in zip(*(_cells(column.to_pylist()) for column in batch.columns), strict=True)
    )
    return Grid(enumerate(map(list, rows), 1), parquet.schema_arrow.names)


def _xlsx(file: IO[bytes], path: Path) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_XLSX_BYTES:
        raise TweetsiftError(f"{path} unpacks to more than 1 GiB; save it as CSV")
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(each.name, load_merged_cells=False) for each in shown]
    except CalamineError as error:
        raise TweetsiftError(f"{path} is not a readable xlsx file: {error}") from None
    filled = [sheet for sheet in sheets if sheet.height]
    if len(filled) > 1:
        names = ", ".join(sheet.name for sheet in filled)
        raise TweetsiftError(f"{path} has several sheets ({names}); save the one to read by itself")
    rows = filled[0].to_python(skip_empty_area=False) if filled else []
    return Grid(enumerate((cells if any(cells) else [] for cells in map(_cells, rows)), 1))


def _cells(values: Iterable[object]) -> list[str]:
    return [value if type(value) is str else _as_text(value) for value in values]


def _as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
