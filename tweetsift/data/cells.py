"""What a label cell holds: one label, several, or none."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from tweetsift.core.errors import TweetsiftError
from tweetsift.data.classes import NO, YES, Names, key_of
from tweetsift.files.cells import LABEL_JOINER, NO_LABEL_FITS, Null

# As --label-separator, this says that every cell is one label, whatever it looks like.
NO_SEPARATOR = "none"

_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "-", "?"}
_NUMBER_OR_BOOLEAN = re.compile(r"[-+]?\d+([.,]\d+)?|true|false")
_SEPARATORS = "|#;,"
# These are also common inside the name of one class.
_LESS_SURE_SEPARATORS = "+&/ "


def cells_of_flags(flags: dict[str, list[str]], path: Path) -> list[str]:
    """One cell for each row, from a 0/1 column for each label."""
    meanings = [
        {cell: _flag(cell, name, path) for cell in dict.fromkeys(cells)}
        for name, cells in flags.items()
    ]
    joined = []
    for row in zip(*flags.values(), strict=True):
        said = [meaning[cell] for meaning, cell in zip(meanings, row, strict=True)]
        names = LABEL_JOINER.join(name for name, yes in zip(flags, said, strict=True) if yes)
        joined.append(names or (NO_LABEL_FITS if False in said else ""))
    return joined


def _flag(cell: str, column: str, path: Path) -> bool | None:
    key = key_of(cell)
    if not key or key in _MISSING:
        return None
    if key not in {*YES, "x", *NO}:
        raise TweetsiftError(
            f"{path}: the column {column!r} holds {cell[:40]!r}; when --label-column is repeated, "
            "each of those columns must hold 0 or 1"
        )
    return key not in NO


def split_cells(cells: list[str], separator: str | None) -> list[Names]:
    names = {cell: _split(cell, separator) for cell in set(cells)}
    return [names[cell] for cell in cells]


def _split(cell: str, separator: str | None) -> Names:
    if separator and separator != NO_SEPARATOR:
        cell = cell.replace(separator, LABEL_JOINER)
    return tuple(name.strip() for name in cell.split(LABEL_JOINER) if name.strip())


def without_unlabelled(
    cells: list[str],
    labels: list[Names],
    several: bool,
    known: Collection[str],
    skip_blanks: bool = False,
) -> list[Names | None]:
    """None for each row that nobody has labelled. `known` are the labels that the data uses."""
    keys = {key_of(name) for name in known} - _MISSING
    # NA is a gap among numbers, but among words it may be North America.
    numeric = len(keys) > 1 and all(map(_NUMBER_OR_BOOLEAN.fullmatch, keys))
    gaps = {names for names in set(labels) if numeric and names and key_of(names[0]) in _MISSING}
    if skip_blanks or not several or NO_LABEL_FITS in cells:
        gaps.add(())
    return [
        ()
        if several and cell == NO_LABEL_FITS
        else None
        if names in gaps or isinstance(cell, Null)
        else names
        for cell, names in zip(cells, labels, strict=True)
    ]


def refuse_joined_labels(names: Collection[str], files: str) -> None:
    """Labels such as `fire`, `flood` and `fire|flood` are hardly ever three classes."""
    keys = {key_of(name): name for name in names}
    for separator in _SEPARATORS + _LESS_SURE_SEPARATORS:
        parts = {key: {part.strip() for part in key.split(separator)} - {""} for key in keys}
        uses = Counter(part for each in parts.values() for part in each)
        for key, each in parts.items():
            shared = separator in _SEPARATORS and any(uses[part] > 1 for part in each)
            if len(each) > 1 and (shared or each <= keys.keys()):
                raise TweetsiftError(
                    f"{files}: {keys[key][:60]!r} looks like several labels; if it is, pass "
                    f"--label-separator '{separator}', and if it is one class, --label-separator "
                    f"{NO_SEPARATOR} (data.label_separator in params.yaml)"
                )


def refuse_lists_of_flags(labels: Collection[Names], files: str) -> None:
    for names in labels:
        if len(names) > 2 and {key_of(name) for name in names} == {"0", "1"}:
            raise TweetsiftError(
                f"{files}: the labels are lists of 0 and 1, which name no class; "
                "list the classes' names, or give each class a column of its own"
            )
