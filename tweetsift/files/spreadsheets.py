"""Read one sheet of an Excel or OpenDocument workbook."""

import zipfile
from typing import IO, TYPE_CHECKING

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.cells import as_texts
from tweetsift.files.columns import listed
from tweetsift.files.grid import Row
from tweetsift.files.packing import damage_named
from tweetsift.files.source import Context

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_WORKBOOK_BYTES = 2**30


def sheet_rows(file: IO[bytes], context: Context) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    _check_size(file, context)
    try:
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(file), context)
    except CalamineError as error:
        raise TweetsiftError(f"{context.path} is not a readable spreadsheet: {error}") from None
    context.choose(sheet=sheet.name)
    rows = map(as_texts, sheet.to_python(skip_empty_area=False))
    return list(enumerate((cells if any(cells) else [] for cells in rows), 1))


def _check_size(file: IO[bytes], context: Context) -> None:
    with damage_named(context.path):
        parts = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
    if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
        raise TweetsiftError(f"{context.path} unpacks to more than 1 GiB; save it as CSV")
    file.seek(0)


def _choose_sheet(book: CalamineWorkbook, context: Context) -> CalamineSheet:
    from python_calamine import SheetVisibleEnum

    asked, names = context.reading.sheet, book.sheet_names
    if asked is None:
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        filled = [sheet for sheet in sheets if sheet.height]
        if not filled:
            raise TweetsiftError(f"{context.path} is empty")
        if len(filled) == 1:
            return filled[0]
        problem, names = "several sheets", [sheet.name for sheet in filled]
    else:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if asked.casefold() in known:
            return book.get_sheet_by_name(known[asked.casefold()], load_merged_cells=False)
        problem = f"no sheet {asked!r}"
    raise TweetsiftError(
        f"{context.path} has {problem}; choose one of {listed(names)} with --sheet "
        "(data.sheet in params.yaml)"
    )
