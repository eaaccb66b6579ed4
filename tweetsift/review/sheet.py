"""Write the sheet that a person labels, so that a spreadsheet changes nothing in it."""

import codecs
import io
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from tweetsift.core import storage
from tweetsift.core.arrays import Marks
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.data.scored import NO_LABEL, WRITTEN_SEPARATOR
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table
from tweetsift.files.writing import write_csv

_MAX_CELL = 32_767
_HEADER = ["id", "text", "label", "suggested", "current"]
_LABEL = _HEADER.index("label")
_WIDTHS = [22, 90, 32, 32, 32]

# What a spreadsheet would turn into a number, a date or a truth value as it opens a CSV file.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(r?uary|ch|il|e|y|ust|[eo]m?ber)?"
_FIGURES = r"[-+\d\s.,:/%$€£()]"
_CONVERTED = (
    rf"(?i)^\s*(true|false|{_FIGURES}*(\d|\d\s*(e|[ap]m)|{_MONTH}\W*\d|\d\W*{_MONTH}){_FIGURES}*)$"
)
# It shows longer numbers as 1.23E+11, and saves them as it shows them.
_KEPT = r"^(0|-?[1-9]\d{0,10})$"


def fits_a_cell(texts: pa.Array) -> Marks:
    """A spreadsheet would cut a longer text short."""
    return np.asarray(pc.less_equal(pc.utf8_length(texts), _MAX_CELL))


def sheet_of(rows: pa.Table, task: Task, **labels: Marks) -> pa.Table:
    """`labels` are the columns that follow the empty one."""
    columns = {"id": rows["id"], "text": rows["text"], "label": pa.repeat("", len(rows))}
    for column, marks in labels.items():
        names = task.to_names(marks)
        if pa.types.is_list(names.type):
            names = pc.binary_join(names, WRITTEN_SEPARATOR)
        columns[column] = pc.if_else(marks.any(axis=1), names, NO_LABEL)
    return pa.table(columns)


def check_target(path: Path) -> None:
    _writer_for(path)
    if path.exists() and path.stat().st_size and not _is_unfilled_sheet(path):
        raise TweetsiftError(
            f"{path} holds work that would be lost; name another file with --output"
        )


def write_sheet(path: Path, sheet: pa.Table, task: Task) -> None:
    # Someone may have saved the file while the texts were being scored.
    check_target(path)
    with storage.whole(path) as partial, partial.open("wb") as file:
        _writer_for(path)(sheet, task, file)


def _writer_for(path: Path) -> Callable[[pa.Table, Task, BinaryIO], None]:
    writers = {".csv": _write_csv, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise TweetsiftError(f"{path}: the sheet's name must end in {' or '.join(writers)}")
    return writers[path.suffix.lower()]


def _is_unfilled_sheet(path: Path) -> bool:
    try:
        with open_table(path, Reading(header=True)) as table:
            batches = table.batches({"label": _LABEL})
            return table.column_names in (_HEADER, _HEADER[:-1]) and not any(
                any(batch["label"]) for batch in batches
            )
    except TweetsiftError:
        return False


def _write_csv(sheet: pa.Table, task: Task, file: BinaryIO) -> None:
    # Without this mark Excel reads the file in a local encoding, and garbles accents and emoji.
    file.write(codecs.BOM_UTF8)
    guarded = {name: _as_text(storage.column(sheet, name)) for name in sheet.column_names}
    write_csv([pa.table(guarded)], file)


def _as_text(cells: pa.Array) -> pa.Array:
    converted, kept = (pc.match_substring_regex(cells, each) for each in (_CONVERTED, _KEPT))
    quoted = pc.binary_join_element_wise("'", cells, "")
    return pc.if_else(pc.and_not(converted, kept), quoted, cells)


def _write_xlsx(sheet: pa.Table, task: Task, file: BinaryIO) -> None:
    # XlsxWriter would hide a full disk behind an error of its own.
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        page, classes = book.add_worksheet("review"), book.add_worksheet("classes")
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        page.write_row(0, 0, sheet.column_names, book.add_format({"bold": True}))
        page.freeze_panes(1, 0)
        for place, cells in enumerate(sheet.columns):
            page.set_column(place, place, _WIDTHS[place], text)
            for row, cell in enumerate(cells.to_pylist(), 1):
                if cell:
                    page.write_string(row, place, cell, text)
        # A list within the drop-down itself may have only 255 characters.
        for row, name in enumerate(task.classes):
            classes.write_string(row, 0, name)
        classes.hide()
        page.data_validation(1, _LABEL, max(len(sheet), 1), _LABEL, _drop_down(task))
    file.write(content.getvalue())


def _drop_down(task: Task) -> dict[str, str | bool]:
    return {
        "validate": "list",
        "source": f"=classes!$A$1:$A${len(task.classes)}",
        # A new class is allowed, and several labels have to be typed.
        "error_type": "warning",
        "error_message": "This is not one of the model's classes.",
        "show_error": not isinstance(task, SeveralLabels),
    }
