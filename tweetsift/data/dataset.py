"""Read and check the files that params.yaml names."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from tweetsift.core.arrays import Ints
from tweetsift.core.dealing import deal
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import HOLDOUT, Labels
from tweetsift.core.task import OneLabel
from tweetsift.data.repeats import find_groups
from tweetsift.data.settings import Data, Split
from tweetsift.files.reading import Reading
from tweetsift.files.tables import Batch, Table, open_table, strings

MAX_ROWS = 2_000_000
MAX_CHARACTERS = 400_000_000
MAX_CLASSES = 100
_TEXT_COLUMNS = ("id", "text", "keyword")


@dataclass
class Rows:
    """What has been read so far, and how."""

    values: Batch = field(default_factory=lambda: {name: [] for name in (*_TEXT_COLUMNS, "label")})
    dropped: Counter[str] = field(default_factory=Counter)
    # The name of each role's column, for each file.
    columns: list[dict[str, str]] = field(default_factory=list)
    characters: int = 0

    def __len__(self) -> int:
        return len(self.values["text"])

    def note(self, table: Table, places: dict[str, int]) -> None:
        self.dropped += table.skipped
        self.columns.append({role: table.layout.name_of(place) for role, place in places.items()})

    def add(self, batch: Batch, path: Path) -> None:
        for name, values in batch.items():
            self.values[name] += values
        self.characters += sum(map(len, batch["text"]))
        if len(self) > MAX_ROWS or self.characters > MAX_CHARACTERS:
            raise TweetsiftError(
                f"{path}: the pipeline takes at most {MAX_ROWS:,} rows and {MAX_CHARACTERS:,} "
                "characters of text; train on a part, and score the rest with `tweetsift predict`"
            )


@dataclass(frozen=True)
class Dataset:
    # id, text and keyword, here and in `test_rows`
    texts: pa.Table
    test_rows: pa.Table
    labels: Labels
    train: Rows
    test: Rows

    def describe(self) -> str:
        labels = self.labels
        sizes = zip(labels.task.classes, labels.truth.sum(axis=0), strict=True)
        classes = ", ".join(f"{name}: {size:,}" for name, size in sizes)
        lines = [f"{len(labels):,} labelled rows ({classes}) and {len(self.test):,} test rows"]
        if labels.task.positive is not None:
            lines.append(f"Positive label: {labels.task.classes[labels.task.positive]}")
        for part, rows in (("labelled", self.train), ("test", self.test)):
            choices = (", ".join(map(": ".join, columns.items())) for columns in rows.columns)
            lines += [f"Columns of the {part} rows: {each}" for each in dict.fromkeys(choices)]
            lines += [
                f"Dropped from the {part} rows: {n:,} ({why})" for why, n in rows.dropped.items()
            ]
        return "\n".join(lines)


def load_dataset(data: Data, split: Split, seed: int) -> Dataset:
    train, test = Rows(), Rows()
    sources = [split_source(entry, Path(data.folder)) for entry in data.train]
    for label, path in sources:
        _read_labelled(path, label, data, train)
    if data.test:
        _read_test(Path(data.folder, data.test), data, train.columns[0], test)
    texts, test_rows = (
        pa.table({name: strings(rows.values[name]) for name in _TEXT_COLUMNS})
        for rows in (train, test)
    )

    files = ", ".join(str(path) for _, path in sources)
    classes, codes = _encode(train.values["label"], files)
    groups = find_groups(texts["text"].combine_chunks())
    task = OneLabel(classes, _positive(classes, codes, data.positive_label))
    truth = task.from_codes(pa.array(codes))
    labels = Labels(task, truth, groups, groups, _folds(codes, groups, split, seed))
    _check_class_sizes(labels, split, files)
    return Dataset(texts, test_rows, labels, train, test)


def split_source(entry: str, folder: Path) -> tuple[str | None, Path]:
    """FILE, or LABEL=FILE."""
    label, equals, name = entry.partition("=")
    return (
        (label, folder / name)
        if equals and not (folder / entry).exists()
        else (None, folder / entry)
    )


def _read_labelled(path: Path, label: str | None, data: Data, rows: Rows) -> None:
    wanted = {"text": data.text_column, "id": data.id_column, "keyword": data.keyword_column}
    wanted |= {"label": data.label_column} if label is None else {}
    with open_table(path, Reading.of(data), wanted.values()) as table:
        places = table.layout.choose(wanted)
        for batch in table.batches(places):
            if label is not None:
                batch["label"] = [label] * len(batch["text"])
            if "id" not in places and len(data.train) > 1:
                batch["id"] = [f"{path.name}:{number}" for number in batch["id"]]
            faults = [
                "no text" if not text.strip() else "no label" if not name.strip() else None
                for text, name in zip(batch["text"], batch["label"], strict=True)
            ]
            rows.dropped.update(filter(None, faults))
            kept = [row for row, fault in enumerate(faults) if not fault]
            rows.add({role: [values[row] for row in kept] for role, values in batch.items()}, path)
    rows.note(table, places)


def _read_test(path: Path, data: Data, like: dict[str, str], rows: Rows) -> None:
    with open_table(path, Reading.of(data), like.values()) as table:
        known = table.layout.familiar(like) or _renumbered(like, table.layout.names)
        places = table.layout.choose(dict.fromkeys(_TEXT_COLUMNS) | known)
        for batch in table.batches(places):
            rows.add(batch, path)
    rows.note(table, places)


def _renumbered(like: dict[str, str], names: list[str]) -> dict[str, str]:
    """When neither file has a header, the test file is the labelled one without its label."""
    if len(names) == 1 or not all(name.isdigit() for name in [*like.values(), *names]):
        return {}
    numbers = {role: int(name) for role, name in like.items()}
    # If it is as wide as the labelled file, its label column is still there.
    label = numbers.pop("label", len(names) + 1)
    shifted = len(names) < max(label, *numbers.values())
    return {role: str(n - (shifted and n > label)) for role, n in numbers.items()}


def _tidy(label: str) -> str:
    return re.sub(r"^([-+]?\d+)[.,]0*$", r"\1", " ".join(label.split()))


def _encode(labels: list[str], files: str) -> tuple[list[str], Ints]:
    """Labels that differ only in case or spacing are one class, named as most rows name it."""
    spellings = Counter(labels)
    keys = {label: _tidy(label).casefold() for label in spellings}
    names = {keys[label]: _tidy(label) for label, _ in reversed(spellings.most_common())}
    if len(names) < 2:
        found = f"only the class {_tidy(labels[0])!r}" if labels else "no labelled rows"
        raise TweetsiftError(f"{files}: found {found}; at least two classes are needed")
    if len(names) > MAX_CLASSES:
        raise TweetsiftError(
            f"{files}: {len(names):,} different labels, and at most {MAX_CLASSES} are allowed; "
            "check --label-column (data.label_column in params.yaml)"
        )
    code_of = {key: code for code, key in enumerate(sorted(names))}
    classes = strings([names[key] for key in code_of]).to_pylist()
    return classes, np.array([code_of[keys[label]] for label in labels])


def _positive(classes: list[str], codes: Ints, asked: str | None) -> int | None:
    keys = [name.casefold() for name in classes]
    if asked is not None and _tidy(asked).casefold() not in keys:
        raise TweetsiftError(
            f"data.positive_label is {asked!r}; the labels are {', '.join(classes)}"
        )
    if len(classes) > 2:
        return None
    key = "1" if asked is None else _tidy(asked).casefold()
    return keys.index(key) if key in keys else int(np.bincount(codes).argmin())


def _folds(codes: Ints, groups: Ints, split: Split, seed: int) -> Ints:
    if split.holdout is None:
        return deal(codes, groups, [1.0] * split.folds, seed)
    shares = [1 - split.holdout, split.holdout]
    training = deal(codes, groups, shares, seed, large_first=False) == 0
    folds = np.full(len(codes), HOLDOUT)
    folds[training] = deal(codes[training], groups[training], [1.0] * split.folds, seed)
    return folds


def _check_class_sizes(labels: Labels, split: Split, files: str) -> None:
    parts = split.folds + (split.holdout is not None)
    for code, name in enumerate(labels.task.classes):
        rows = labels.truth[:, code]
        if len(np.unique(labels.folds[rows])) < parts:
            raise TweetsiftError(
                f"{files}: the class {name!r} has {len(np.unique(labels.groups[rows]))} distinct "
                f"texts, too few to be in each of {parts} parts; add rows, correct or remove that "
                "label, or lower split.folds"
            )
