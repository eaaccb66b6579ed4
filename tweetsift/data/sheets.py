"""What a sheet of labels adds to the data, and what it corrects."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from tweetsift.core.errors import TweetsiftError
from tweetsift.core.task import SeveralLabels, Task
from tweetsift.data.additions import Addition
from tweetsift.data.cells import NO_LABEL_FITS, without_unlabelled
from tweetsift.data.classes import Names, find_classes, key_of, listed, respell, tidy
from tweetsift.data.dataset import Dataset
from tweetsift.data.rows import Columns, Rows
from tweetsift.data.scored import WRITTEN_SEPARATOR, columns_like, split_like
from tweetsift.data.settings import Data
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table

# With several labels a text, what a person writes when none fits, since a blank is skipped.
NO_LABEL = "none"
# A spreadsheet's cell holds little more than this.
_COMPARED = 30_000
# The second is how an xlsx file spells a control character.
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffd]+|_x00[01][0-9A-F]_")


@dataclass(frozen=True)
class Sheet:
    path: Path
    reading: Reading = field(default_factory=Reading)
    columns: Columns = field(default_factory=Columns)
    # The label of every row, for LABEL=FILE.
    label: str | None = None
    new_labels: list[str] = field(default_factory=list)


@dataclass
class Changes:
    added: list[Addition] = field(default_factory=list)
    # Each with the labels that its row had before.
    corrected: list[tuple[Addition, Names]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @property
    def additions(self) -> list[Addition]:
        return [addition for addition, _ in self.corrected] + self.added


class _Finder:
    """Finds a sheet's row among others, whatever a spreadsheet has done to it."""

    def __init__(self, rows: Rows) -> None:
        ids = [_loosely(each) for each in rows.values["id"]]
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_both: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, text in enumerate(map(_loosely, rows.values["text"])):
            self._by_text[text].append(row)
            self._by_both[ids[row], text].append(row)

    def find(self, row_id: str, text: str) -> list[int]:
        """An id alone proves nothing: two files can both count from 1."""
        key = _loosely(text)
        return self._by_both.get((_loosely(row_id), key)) or self._by_text.get(key, [])


def _loosely(cell: str) -> str:
    """Without spacing, control characters, or the apostrophe that keeps a cell from running."""
    return _UNSEEN.sub("", cell[:_COMPARED]).lstrip("'")


def compare_sheet(sheet: Sheet, dataset: Dataset, data: Data) -> Changes:
    rows, labels = _read(sheet, dataset, data)
    changes = Changes(skipped=rows.dropped, notes=rows.notes)
    labelled, pool = _Finder(dataset.train), _Finder(dataset.unlabelled)
    # Where a sheet labels one row twice, the later label wins.
    wanted: dict[tuple[int, ...], Names] = {}
    new: dict[tuple[str, str], Addition] = {}
    for row, names in enumerate(labels):
        row_id, text = rows.values["id"][row], rows.values["text"][row]
        if found := labelled.find(row_id, text):
            wanted.pop(tuple(found), None)
            wanted[tuple(found)] = names
            continue
        addition = _addition(rows, row, names)
        if found := pool.find(row_id, text):
            known = _addition(dataset.unlabelled, found[0], names)
            addition = known.model_copy(update={"group": known.group or addition.group})
        new[addition.id, addition.text] = addition
    changes.added = list(new.values())
    changes.corrected = _corrections({r: n for found, n in wanted.items() for r in found}, dataset)
    same = len(labels) - len(changes.additions)
    changes.skipped += Counter({"already labelled so": same})
    return changes


def _addition(rows: Rows, row: int, names: Names) -> Addition:
    values = {role: rows.values[role][row] for role in ("id", "text", "keyword", "group")}
    return Addition(labels=names, **values)


def _corrections(wanted: dict[int, Names], dataset: Dataset) -> list[tuple[Addition, Names]]:
    classes, found = dataset.labels.task.classes, []
    for row, names in wanted.items():
        before = tuple(classes[code] for code in dataset.labels.truth[row].nonzero()[0])
        if set(before) != set(names):
            found.append((_addition(dataset.train, row, names), before))
    return found


def _read(sheet: Sheet, dataset: Dataset, data: Data) -> tuple[Rows, list[Names]]:
    rows, trained = Rows(), dataset.columns
    with open_table(sheet.path, sheet.reading, trained.names + sheet.columns.names) as table:
        wanted = columns_like(trained, table.layout, sheet.columns).wanted(not sheet.label)
        if data.group_column in table.layout.names:
            wanted["group"] = data.group_column
        group = sheet.path.stem if data.group_by_file else ""
        places = table.layout.choose(wanted)
        rows.read(table, places, f"{sheet.path.name}:", label=sheet.label or "", group=group)
    if "suggested" in table.layout.names:
        # `review` wrote it, with an apostrophe before whatever a spreadsheet would change.
        for role in ("id", "text"):
            rows.values[role] = [cell.removeprefix("'") for cell in rows.values[role]]
    labels = _labels(sheet, rows.values["label"], dataset.labels.task, trained.separator)
    kept = rows.drop_unusable(labels)
    return rows, [labels[row] or () for row in kept]


def _labels(sheet: Sheet, cells: list[str], task: Task, sep: str | None) -> list[Names | None]:
    several = isinstance(task, SeveralLabels)
    known = {key_of(name): name for name in [*map(tidy, sheet.new_labels), *task.classes]}
    unescaped = [cell if key_of(cell) in known else cell.removeprefix("'") for cell in cells]
    split = split_like(unescaped, task, sheet.columns.separator or sep)
    usable = without_unlabelled(cells, split, several, known)
    labels = respell(
        [names if cell else None for cell, names in zip(map(_filled, cells), usable, strict=True)],
        list(known.values()),
    )
    if several and NO_LABEL not in known:
        labels = [
            () if names and list(map(key_of, names)) == [NO_LABEL] else names for names in labels
        ]
    _question_labels(sheet.path, labels, list(known.values()), several)
    return labels


def _filled(cell: str) -> bool:
    return cell == NO_LABEL_FITS or bool(cell.strip())


def _question_labels(
    path: Path, labels: list[Names | None], known: list[str], several: bool
) -> None:
    given = [names for names in dict.fromkeys(labels) if names]
    unknown = find_classes([name for name in names if name not in known] for names in given)
    joined = any(len(names) > 1 for names in given) or WRITTEN_SEPARATOR in "".join(unknown)
    if joined and not several:
        raise TweetsiftError(f"{path} gives a text several labels, but this data has one a text")
    if unknown:
        hints = [_with_hint(name, known) for name in unknown[:20]] + unknown[20:]
        raise TweetsiftError(
            f"{path} has labels that the data does not: {listed(hints)}; the labels are "
            f"{listed(known)}; correct the file, or start a new class with --new-label LABEL"
        )


def _with_hint(name: str, known: list[str]) -> str:
    close = get_close_matches(name[:100], known, n=1)
    return repr(name[:100]) + (f" (did you mean {close[0]!r}?)" if close else "")
