"""What was read, in a few lines for a terminal."""

from collections import Counter

from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.data.classes import Names
from tweetsift.data.dataset import Dataset
from tweetsift.data.folds import classes_of_one_group
from tweetsift.data.rows import Columns, Rows
from tweetsift.data.scored import NO_LABEL, WRITTEN_SEPARATOR
from tweetsift.data.sheets import Changes
from tweetsift.files.columns import listed
from tweetsift.files.writing import printable

_SHOWN_CORRECTIONS = 10


def describe(dataset: Dataset) -> str:
    parts = {"labelled": dataset.train, "test": dataset.test, "unlabelled": dataset.unlabelled}
    lines = [line for part, rows in parts.items() for line in _reading(part, rows)]
    return "\n".join([describe_sizes(dataset), *map(printable, _belonging(dataset) + lines)])


def describe_sizes(dataset: Dataset) -> str:
    lines = _sizes(dataset)
    if small := dataset.small_classes:
        sizes = ", ".join(f"{name} ({size})" for name, size in small.items())
        lines.append(f"Too few different texts to learn or score well: {sizes}")
    return "\n".join(map(printable, lines))


def describe_changes(changes: Changes) -> str:
    lines = []
    if changes.added:
        sizes = Counter(name for each in changes.added for name in each.labels or [NO_LABEL])
        classes = listed(f"{name}: {size:,}" for name, size in sizes.most_common())
        lines.append(f"Added {len(changes.added):,} rows ({classes})")
    if changes.corrected:
        shown = [
            f"{now.id} from {_joined(before)} to {_joined(now.labels)}"
            for now, before in changes.corrected
        ]
        lines.append(f"Changed {len(shown):,} labels: {listed(shown, _SHOWN_CORRECTIONS)}")
    lines = lines or ["Nothing to add or change"]
    lines += [f"Skipped {count:,} rows ({why})" for why, count in changes.skipped.items()]
    return "\n".join(map(printable, lines + changes.notes))


def _joined(names: Names) -> str:
    return WRITTEN_SEPARATOR.join(names) or NO_LABEL


def _sizes(dataset: Dataset) -> list[str]:
    labels, task = dataset.labels, dataset.labels.task
    sizes = zip(task.classes, labels.truth.sum(axis=0), strict=True)
    classes = listed(f"{name}: {size:,}" for name, size in sizes)
    lines = [f"{len(labels):,} labelled rows ({classes}) and {len(dataset.test):,} test rows"]
    if isinstance(task, SeveralLabels):
        counts = labels.truth.sum(axis=1)
        lines.append(
            f"Several labels a text: {len(task.classes):,} labels; {(counts > 1).sum():,} rows "
            f"have more than one, and {(counts == 0).sum():,} have none"
        )
    if task.positive is not None:
        lines.append(f"Positive label: {task.classes[task.positive]}")
    if scored := len(dataset.test) - dataset.test_rows["labels"].null_count:
        lines.append(f"{scored:,} test rows have labels, which are used only for scoring")
    if dataset.unlabelled.files:
        lines.append(f"{len(dataset.unlabelled):,} unlabelled texts")
    return lines


def _belonging(dataset: Dataset) -> list[str]:
    labels, lines = dataset.labels, []
    if copies := len(labels) - 1 - labels.repeats.max():
        lines.append(f"{copies:,} labelled rows are copies of others, and never teach each other")
    if names := labels.group_names:
        folds = len(labels.fold_splits())
        lines.append(f"{len(names):,} groups in {folds} folds: {listed(names, most=10)}")
        if lone := classes_of_one_group(labels):
            lines.append(f"In one group only, so cross-validation never finds: {listed(lone)}")
    return lines


def _reading(part: str, rows: Rows) -> list[str]:
    choices = dict.fromkeys(_roles(file.columns) for file in rows.files)
    return [
        *(f"Columns of the {part} rows: {each}" for each in choices),
        *(f"Dropped from the {part} rows: {n:,} ({why})" for why, n in rows.dropped.items()),
        *rows.notes,
    ]


def _roles(columns: Columns) -> str:
    roles = columns.named | ({"label": listed(columns.labels)} if columns.labels else {})
    return ", ".join(map(": ".join, roles.items()))
