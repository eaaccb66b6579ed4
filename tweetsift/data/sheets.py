"""What a sheet of labels adds to the data, and what it corrects."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.data.additions import Addition, has_groups_by
from tweetsift.data.classes import Names, find_classes, tidy
from tweetsift.data.dataset import NO_GROUP, Dataset
from tweetsift.data.repeats import find_copies
from tweetsift.data.rows import Columns, Rows
from tweetsift.data.scored import WRITTEN_SEPARATOR, labels_of, read_rows, too_many_labels
from tweetsift.data.settings import Data
from tweetsift.files.columns import listed
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table, strings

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
    stamp = {"grouped_by": data.grouped_by}
    changes.added = [each.model_copy(update=stamp) for each in new.values()]
    changes.notes += _remarks(changes.added, dataset, data)
    corrected = _corrections({r: n for found, n in wanted.items() for r in found}, dataset)
    changes.corrected = [(each.model_copy(update=stamp), before) for each, before in corrected]
    same = len(labels) - len(changes.additions)
    changes.skipped += Counter({"already labelled so": same})
    return changes


def _remarks(added: list[Addition], dataset: Dataset, data: Data) -> list[str]:
    remarks = []
    if added and len(dataset.test):
        texts = strings([each.text for each in added])
        if copies := (find_copies(storage.column(dataset.test_rows, "text"), texts) >= 0).sum():
            remarks.append(f"{copies:,} added rows are copies of test texts, which flatters a test")
    if data.grouped_by and (blank := sum(not each.group.strip() for each in added)):
        remarks.append(f"{blank:,} added rows have no {data.grouped_by}, so they join {NO_GROUP}")
    return remarks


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
    trained, task, reading = dataset.columns, dataset.labels.task, _reading(sheet, data)
    with open_table(sheet.path, reading, trained.names + sheet.columns.names) as table:
        column = data.group_column if data.group_column in table.layout.names else None
        column = "group" if has_groups_by(table.layout, data.grouped_by) else column
        prefix, group = f"{sheet.path.name}:", sheet.path.stem if data.group_by_file else ""
        rows = read_rows(table, trained, sheet.columns, sheet.label, reading, prefix, column, group)
    cells, separator = rows.values["label"], sheet.columns.separator or trained.separator
    labels = labels_of(cells, task, separator, skip_blanks=True, new_labels=sheet.new_labels)
    _question_labels(sheet, labels, task)
    kept = rows.drop_unusable(labels)
    return rows, [labels[row] or () for row in kept]


def _reading(sheet: Sheet, data: Data) -> Reading:
    """A labelling tool's export is read for the data's own question and annotator."""
    own = sheet.reading
    question = own.question or (None if sheet.columns.labels else data.question)
    inherited = replace(own, question=question, annotator=own.annotator or data.annotator)
    if inherited == own:
        return own
    with open_table(sheet.path, own) as table:
        return inherited if table.annotated else own


def _question_labels(sheet: Sheet, labels: list[Names | None], task: Task) -> None:
    path, known = sheet.path, list(dict.fromkeys([*map(tidy, sheet.new_labels), *task.classes]))
    given = [names for names in dict.fromkeys(labels) if names]
    unknown = find_classes([name for name in names if name not in known] for names in given)
    joined = WRITTEN_SEPARATOR in "".join(unknown) and not isinstance(task, SeveralLabels)
    if joined or too_many_labels(labels, task):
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
