"""Read and check the files that params.yaml names."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Ints
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import OneLabel, SeveralLabels
from tweetsift.data import cells
from tweetsift.data.additions import apply_additions
from tweetsift.data.classes import Names, check_classes, find_classes, marks_of, positive_class
from tweetsift.data.folds import (
    check_folds,
    deal_folds,
    deal_named_groups,
    extend_folds,
    small_classes,
)
from tweetsift.data.own_files import GUESSED, KEPT, is_predictions, question_guesses
from tweetsift.data.readings import other_reading, training_reading
from tweetsift.data.repeats import find_repeats
from tweetsift.data.rows import Columns, Rows
from tweetsift.data.scored import (
    columns_like,
    labels_of,
    too_many_labels,
    with_labels,
    with_named_label,
)
from tweetsift.data.settings import Data, Split, split_source
from tweetsift.files.columns import listed
from tweetsift.files.tables import open_table, strings

NO_GROUP = "(none)"
# Below this share of known labels, a test file's column holds something else, such as -1 or ids.
_FEWEST_KNOWN = 0.1


@dataclass(frozen=True)
class Dataset:
    # id, text and keyword. `test_rows` also has `labels`.
    texts: pa.Table
    test_rows: pa.Table
    labels: Labels
    # The first training file's.
    columns: Columns
    small_classes: dict[str, int]
    train: Rows
    test: Rows
    unlabelled: Rows


def load_dataset(data: Data, split: Split, seed: int) -> Dataset:
    _refuse_outside_files(data)
    train = _read_training_files(data)
    files = ", ".join(str(file.path) for file in train.files)
    columns = replace(train.files[0].columns, separator=data.label_separator)
    original, several = _training_labels(train, data, files)
    added = [Path(data.folder, name) for name in data.added]
    first, names = apply_additions(added, train, original, data.grouped_by)
    task = _task(names, original, several, data, files)

    texts = train.to_table()
    repeats = find_repeats(storage.column(texts, "text"))
    groups, group_names = _groups(train, data) or (repeats, None)
    # Folds are dealt from the original rows and labels alone, so no addition can move a row.
    deal = deal_folds if group_names is None else deal_named_groups
    folds = deal(_strata(task, original), groups[: len(original)], split, seed)
    folds = extend_folds(folds, _lasting_strata(first, group_names), groups, split)
    labels = Labels(task, marks_of(names, task.classes), repeats, groups, folds, group_names)
    check_folds(labels, files)

    test, test_rows = _read_test_files(data, columns, task)
    unlabelled = _read_unlabelled(data, train, columns, task)
    small = small_classes(labels, split)
    return Dataset(texts, test_rows, labels, columns, small, train, test, unlabelled)


def _refuse_outside_files(data: Data) -> None:
    """DVC watches data.folder alone. With no folder, the files are only being checked."""
    for path in data.paths if data.folder else []:
        if ".." in Path(os.path.relpath(path, data.folder)).parts:
            raise TweetsiftError(
                f"{path} is outside data.folder ({data.folder}), so DVC would miss changes to it; "
                "move it there, or copy it in with `tweetsift data`"
            )


def _read_training_files(data: Data) -> Rows:
    rows, given = Rows(), Columns.of(data)
    sources = [split_source(entry, Path(data.folder)) for entry in data.train]
    for label, path in sources:
        wanted = given.wanted(labelled=label is None) | {"group": data.group_column}
        with open_table(path, training_reading(path, data), wanted.values()) as table:
            prefix = f"{path.name}:" if len(sources) > 1 else ""
            group = _group_of_file(path, [each for _, each in sources])
            places = table.layout.choose(wanted)
            rows.notes += [] if given.labels else question_guesses(table.layout, places)
            rows.read(table, places, prefix, label=label or "", group=group)
    return rows


def _group_of_file(path: Path, every: list[Path]) -> str:
    clashes = len({each.stem for each in every}) < len(set(every))
    return path.name if clashes else path.stem


def _training_labels(rows: Rows, data: Data, files: str) -> tuple[list[Names], bool]:
    """Drops the rows that cannot be used. Also says whether a text can have several labels."""
    written = rows.values["label"]
    labels = cells.split_cells(written, data.label_separator)
    distinct = dict.fromkeys(labels)
    known = [name for names in distinct for name in names]
    several = (
        data.label_separator not in {None, cells.NO_SEPARATOR}
        or len(Columns.of(data).labels) > 1
        or any(len(names) > 1 for names in distinct)
    )
    if data.label_separator is None and not several and rows.files[0].columns.labels:
        cells.refuse_joined_labels(known, files)
    cells.refuse_lists_of_flags(distinct, files)
    kept = rows.drop_unusable(cells.without_unlabelled(written, labels, several, known))
    return [labels[row] for row in kept], several


def _task(names: list[Names], original: list[Names], several: bool, data: Data, files: str) -> Task:
    check_classes(find_classes(original), len(original), files)
    classes = find_classes(names)
    check_classes(classes, len(names), files)
    if not several and any(len(each) != 1 for each in names):
        raise TweetsiftError(f"data.added has several labels a text, but {files} has one a text")
    if not several:
        return OneLabel(classes, positive_class(classes, original, data.positive_label))
    if data.positive_label is not None:
        raise TweetsiftError("with several labels a text there is no positive label; leave it out")
    return SeveralLabels(classes)


def _groups(rows: Rows, data: Data) -> tuple[Ints, list[str]] | None:
    if not data.grouped_by:
        return None
    names = strings([name.strip() or NO_GROUP for name in rows.values["group"]]).dictionary_encode()
    return np.asarray(names.indices, dtype=np.int64), names.dictionary.to_pylist()


def _strata(task: Task, labels: list[Names]) -> Ints:
    classes = find_classes(labels)
    return type(task)(classes).strata(marks_of(labels, classes))


def _lasting_strata(labels: list[Names], group_names: list[str] | None) -> Ints:
    """Numbers for the sets of labels that no later row can change. Groups go by size alone."""
    numbers: dict[Names, int] = {}
    strata = [0 if group_names else numbers.setdefault(names, len(numbers)) for names in labels]
    return np.array(strata, dtype=np.int64)


def _read_test_files(data: Data, trained: Columns, task: Task) -> tuple[Rows, pa.Table]:
    rows = Rows()
    for name in data.test_files:
        path = Path(data.folder, name)
        with open_table(path, other_reading(path, data, task.classes), trained.names) as table:
            layout = table.layout
            columns = with_named_label(columns_like(trained, layout), layout)
            if is_predictions(layout) and KEPT in layout.names and columns.labels == [GUESSED]:
                # No option names a test file's label column, so there is no asking.
                columns = replace(columns, labels=[KEPT])
            places = layout.choose(columns.wanted(labelled=bool(columns.labels)))
            rows.notes += question_guesses(layout, places)
            rows.read(table, places, f"{path.name}:" if len(data.test_files) > 1 else "")
    labels = labels_of(rows.values["label"], task, trained.separator)
    classes = set(task.classes)
    known = [name in classes for names in labels for name in names or ()]
    if sum(known) < _FEWEST_KNOWN * len(known):
        rows.notes.append("The test rows' labels are not the classes, so they will not be scored")
        labels = [None] * len(labels)
    if misfits := too_many_labels(labels, task):
        rows.notes.append(
            f"{listed(data.test_files)}: {len(misfits):,} rows have several labels, but the "
            "training data has one a text, so they will not be scored"
        )
    return rows, with_labels(rows, [None if n in misfits else x for n, x in enumerate(labels)])


def _read_unlabelled(data: Data, train: Rows, trained: Columns, task: Task) -> Rows:
    rows = Rows()
    for name in data.unlabelled:
        path = Path(data.folder, name)
        with open_table(path, other_reading(path, data, task.classes), trained.names) as table:
            wanted = columns_like(trained, table.layout).wanted(labelled=False)
            if data.group_column in table.layout.names:
                wanted["group"] = data.group_column
            group = path.stem if data.group_by_file else ""
            rows.read(table, table.layout.choose(wanted), f"{path.name}:", group=group)
    labelled = set(map(str.strip, train.values["text"])) if data.unlabelled else set()
    rows.drop(
        [
            "no text" if not text else "already labelled" if text in labelled else None
            for text in map(str.strip, rows.values["text"])
        ]
    )
    return rows
