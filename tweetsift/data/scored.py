"""Read a file that a model will score, the way that its training data was read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.errors import TweetsiftError
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.data.cells import split_cells, without_unlabelled
from tweetsift.data.classes import Names, key_of, respell, tidy
from tweetsift.data.own_files import is_review_sheet, question_guesses, remove_guards
from tweetsift.data.rows import Columns, Rows
from tweetsift.data.settings import as_list
from tweetsift.files.cells import LABEL_JOINER
from tweetsift.files.columns import Layout, names_a, plain
from tweetsift.files.reading import Reading
from tweetsift.files.tables import Table, open_table, strings

# What `predict` and `review` put between a text's labels.
WRITTEN_SEPARATOR = "|"
# With several labels a text, what a person writes when none fits, since a blank is skipped.
NO_LABEL = "none"


@dataclass(frozen=True)
class LabelledFile:
    # id, text, keyword and labels. The last is a list, or null for a row that has no label.
    table: pa.Table
    dropped: Counter[str]
    notes: list[str]


def read_labelled(
    path: Path,
    task: Task,
    training_columns: dict[str, str],
    reading: Reading | None = None,
    given: Columns | None = None,
    label: str | None = None,
) -> LabelledFile:
    """`given` overrules the training columns, and `label` is the label of every row."""
    trained, given = Columns.from_saved(training_columns), given or Columns()
    reading = reading or Reading()
    with open_table(path, reading, trained.names + given.names) as table:
        rows = read_rows(table, trained, given, label, reading)
    separator, unfilled = given.separator or trained.separator, is_review_sheet(table.layout)
    labels = labels_of(rows.values["label"], task, separator, skip_blanks=unfilled)
    if too_many_labels(labels, task):
        raise TweetsiftError(f"{path}: the model gives each text one label, and the file does not")
    if all(names is None for names in labels):
        raise TweetsiftError(f"{path} has no labelled rows; name their column with --label-column")
    return LabelledFile(with_labels(rows, labels), rows.dropped, rows.notes)


def read_rows(
    table: Table,
    trained: Columns,
    given: Columns,
    label: str | None,
    reading: Reading,
    id_prefix: str = "",
    group_column: str | None = None,
    group: str = "",
) -> Rows:
    """The rows of a labelled file, which tweetsift itself may have written."""
    rows, layout = Rows(), table.layout
    if reading.question and table.annotated:
        trained = replace(trained, labels=[])
    wanted = columns_like(trained, layout, given).wanted(not label)
    places = layout.choose(wanted | {"group": group_column})
    rows.notes += [] if given.labels else question_guesses(layout, places)
    rows.read(table, places, id_prefix, label=label or "", group=group)
    remove_guards(rows, table)
    return rows


def columns_like(trained: Columns, layout: Layout, given: Columns | None = None) -> Columns:
    """The training file's columns, as far as this file has them. Those that are `given` win."""
    given = given or Columns()
    if all(name.isdigit() for name in [*trained.names, *layout.names]):
        found = _renumbered(trained, len(layout.names))
    else:
        here = {plain(name) for name in layout.names}
        has_labels = all(plain(name) in here and not name.isdigit() for name in trained.labels)
        found = Columns(layout.familiar(trained.named), trained.labels if has_labels else [])
    named = {role: name for role, name in found.named.items() if name not in given.names}
    labels = given.labels or [name for name in found.labels if name not in given.names]
    return Columns(named | given.named, labels)


def _renumbered(trained: Columns, width: int) -> Columns:
    """When neither file has a header, a narrower one is the training file without its labels."""
    if width == 1:
        return Columns()
    if width >= max(map(int, trained.names), default=0):
        return trained
    labels = list(map(int, trained.labels))
    return Columns(
        {
            role: str(int(name) - sum(label < int(name) for label in labels))
            for role, name in trained.named.items()
        }
    )


def with_named_label(columns: Columns, layout: Layout) -> Columns:
    """A test file may have no labels, so only a column's name can show that it has."""
    found = [name for name in layout.names if names_a("label", name.rpartition("_")[2])]
    found = [name for name in found if names_a("label", name)] or found
    free = as_list(layout.label) or [name for name in found if name not in columns.names]
    return columns if columns.labels or len(free) != 1 else replace(columns, labels=free)


def labels_of(
    cells: list[str],
    task: Task,
    separator: str | None,
    skip_blanks: bool = False,
    new_labels: Iterable[str] = (),
) -> list[Names | None]:
    """With `skip_blanks`, a blank cell is one that nobody has filled in, whatever the task."""
    if not (skip_blanks or any(map(str.strip, cells))):
        return [None] * len(cells)
    several = isinstance(task, SeveralLabels)
    known = {key_of(name): name for name in [*map(tidy, new_labels), *task.classes]}
    plain_cells = {cell: _plain_cell(cell, known, several) for cell in set(cells)}
    split = split_cells([plain_cells[cell] for cell in cells], separator)
    labels = without_unlabelled(cells, split, several, known, skip_blanks)
    labels = respell(labels, list(known.values()))
    if not several or NO_LABEL in known:
        return labels
    nothing = {names for names in set(labels) if list(map(key_of, names or ())) == [NO_LABEL]}
    return [() if names in nothing else names for names in labels]


def _plain_cell(cell: str, known: dict[str, str], several: bool) -> str:
    """Undoes how tweetsift writes labels: an apostrophe before, and a bar between."""
    if key_of(cell) in known:
        return cell
    joins = several and not any(WRITTEN_SEPARATOR in key for key in known)
    return (cell.replace(WRITTEN_SEPARATOR, LABEL_JOINER) if joins else cell).removeprefix("'")


def too_many_labels(labels: list[Names | None], task: Task) -> set[int]:
    """The rows that have several labels where the task takes one."""
    if isinstance(task, SeveralLabels):
        return set()
    return {row for row, names in enumerate(labels) if names and len(names) > 1}


def with_labels(rows: Rows, labels: list[Names | None]) -> pa.Table:
    flat = strings([name for names in labels for name in names or ()])
    sizes = pa.array([0, *(len(names or ()) for names in labels)], pa.int32())
    missing = pa.array([names is None for names in labels], pa.bool_())
    lists = pa.ListArray.from_arrays(pc.cumulative_sum(sizes), flat, mask=missing)
    return rows.to_table().append_column("labels", lists)
