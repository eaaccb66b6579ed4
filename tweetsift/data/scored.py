"""Read a file that a model will score, the way that its training data was read."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.errors import TweetsiftError
from tweetsift.core.task import SeveralLabels, Task
from tweetsift.data.cells import split_cells, without_unlabelled
from tweetsift.data.classes import Names, respell
from tweetsift.data.rows import Columns, Rows
from tweetsift.data.settings import as_list
from tweetsift.files.columns import Layout, names_a, plain
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table, strings

# What `predict` and `review` put between a text's labels.
WRITTEN_SEPARATOR = "|"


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
    rows, trained, given = Rows(), Columns.from_saved(training_columns), given or Columns()
    with open_table(path, reading or Reading(), trained.names + given.names) as table:
        places = table.layout.choose(columns_like(trained, table.layout, given).wanted(not label))
        rows.read(table, places, label=label or "")
    labels = labels_of(rows, task, given.separator or trained.separator)
    if all(names is None for names in labels):
        raise TweetsiftError(f"{path} has no labelled rows; name their column with --label-column")
    return LabelledFile(with_labels(rows, labels), rows.dropped, rows.notes)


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


def labels_of(rows: Rows, task: Task, separator: str | None) -> list[Names | None]:
    several, cells = isinstance(task, SeveralLabels), rows.values["label"]
    if not any(map(str.strip, cells)):
        return [None] * len(cells)
    labels = without_unlabelled(cells, split_like(cells, task, separator), several, task.classes)
    return respell(labels, task.classes)


def split_like(cells: list[str], task: Task, separator: str | None) -> list[Names]:
    """With several labels a text, they may also be joined as tweetsift itself joins them."""
    if isinstance(task, SeveralLabels) and not any(WRITTEN_SEPARATOR in c for c in task.classes):
        separator = separator or WRITTEN_SEPARATOR
        cells = [cell.replace(WRITTEN_SEPARATOR, separator) for cell in cells]
    return split_cells(cells, separator)


def with_labels(rows: Rows, labels: list[Names | None]) -> pa.Table:
    flat = strings([name for names in labels for name in names or ()])
    sizes = pa.array([0, *(len(names or ()) for names in labels)], pa.int32())
    missing = pa.array([names is None for names in labels], pa.bool_())
    lists = pa.ListArray.from_arrays(pc.cumulative_sum(sizes), flat, mask=missing)
    return rows.to_table().append_column("labels", lists)
