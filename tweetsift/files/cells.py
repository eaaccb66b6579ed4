"""Turn a file's values into text. An object never becomes a text or a label."""

import json
import re
from collections.abc import Iterable
from typing import Any

# Between the labels of a cell that its file gave as a list.
LABEL_JOINER = "\x1f"
# A cell that says that no label fits, where a blank one may only have been left out.
NO_LABEL_FITS = LABEL_JOINER

# A spreadsheet keeps 15 digits of a number.
_FIRST_ROUNDED = 1e15
_ITEM = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|-?\d++(?:\.\d++)?"""
# As JSON, Python and NumPy print a list, and as Label Studio wraps one.
_PRINTED_LIST = re.compile(rf'(?:\{{["\']choices["\']: ?)?(\[\s*+(?:(?:{_ITEM}),?\s*+)*+\])\}}?')
_PRINTED_OBJECT = re.compile(r"""\[?\{\s*["'][^"']*["']\s*:|\[\[""")
_NESTED = (dict, list, tuple)


class NestedValueError(ValueError):
    """An object or a list, where one value was needed."""


class Rounded(str):
    """The digits of a number that was too long for the way in which it was stored."""


class Null(str):
    """The blank of a label that is null or absent, which never says that no label fits."""


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, _NESTED):
        raise NestedValueError
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():
        return Rounded(int(value)) if abs(value) >= _FIRST_ROUNDED else str(int(value))
    return str(value)


def as_texts(values: Iterable[object]) -> list[str]:
    return [value if type(value) is str else as_text(value) for value in values]


def as_label(value: object) -> str:
    if isinstance(value, str) and value.startswith(("[", "{")):
        if printed := _PRINTED_LIST.fullmatch(value):
            value = [_unquoted(item) for item in re.findall(_ITEM, printed[1])]
        elif _PRINTED_OBJECT.match(value):
            raise NestedValueError
    if isinstance(value, list):
        return LABEL_JOINER.join(filter(None, as_texts(value)))
    return as_text(value)


def as_labels(values: Iterable[object]) -> list[str]:
    return [
        value
        if type(value) is str and "[" not in value and "{" not in value
        else _label_cell(value)
        for value in values
    ]


def _label_cell(value: object) -> str:
    return Null() if value is None or value != value else as_label(value) or NO_LABEL_FITS


def as_copy(value: object) -> str:
    """For a column that is only passed on, where a list or an object is best written as JSON."""
    if isinstance(value, _NESTED):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return as_text(value)


def as_glimpse(value: Any) -> str:
    """For a column that may not be used at all, so that no value is an error."""
    try:
        return as_label(value) if isinstance(value, list) else as_text(value)
    except NestedValueError:
        return ""


def _unquoted(item: str) -> str:
    try:
        return str(json.loads(item)) if item[0] == '"' else item.strip("'")
    except ValueError:
        return item[1:-1]
