"""Score a saved model on labelled files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.progress import bar
from tweetsift.core.task import Task
from tweetsift.data.classes import positive_class
from tweetsift.data.repeats import find_copies
from tweetsift.data.rows import Columns
from tweetsift.data.scored import read_labelled
from tweetsift.data.settings import split_source
from tweetsift.ensemble.manifest import Manifest
from tweetsift.evaluation.answers import Answered
from tweetsift.evaluation.findings import find_warnings
from tweetsift.evaluation.measures import has_several_labels
from tweetsift.evaluation.scoring import Scored
from tweetsift.files.reading import Reading
from tweetsift.prediction.classifier import Classifier

type File = str | PathLike[str]

_ROWS_AT_ONCE = 10_000
_COLUMN_OPTIONS = ("text_column", "label_column", "id_column", "keyword_column", "label_separator")
READING_OPTIONS = (*_COLUMN_OPTIONS, *vars(Reading()))


@dataclass(frozen=True)
class LabelledFiles:
    # Each is FILE, or LABEL=FILE.
    entries: list[str]
    reading: Reading = field(default_factory=Reading)
    columns: Columns = field(default_factory=Columns)

    @classmethod
    def of(cls, files: File | Sequence[File], options: object) -> Self:
        every = [files] if isinstance(files, str | PathLike) else files
        if not every:
            raise TweetsiftError("name at least one labelled file")
        return cls([fspath(each) for each in every], Reading.of(options), Columns.of(options))

    def read(self, task: Task, trained: dict[str, str]) -> tuple[pa.Table, list[str]]:
        """The labelled rows, and a note on anything that was left out or changed."""
        tables, notes = [], []
        for label, path in (split_source(entry, Path()) for entry in self.entries):
            file = read_labelled(path, task, trained, self.reading, self.columns, label)
            dropped = {**file.dropped, "no label": file.table["labels"].null_count}
            notes += [f"Skipped in {path}: {n:,} ({why})" for why, n in dropped.items() if n]
            notes += file.notes
            tables.append(file.table.filter(file.table["labels"].is_valid()))
        rows = pa.concat_tables(tables)
        given = set(storage.column(rows, "labels").flatten().unique().to_pylist())
        if given and given.isdisjoint(task.classes):
            raise TweetsiftError(
                f"{self.entries[0]} has none of the model's labels, such as {task.classes[0]!r}, "
                f"but has {min(given)!r}; check --label-column"
            )
        return rows, notes


def evaluate(
    file: File | Sequence[File],
    model: File = paths.MODELS,
    *,
    fast: bool = False,
    max_loss: float | None = None,
    positive_label: str | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """What `tweetsift evaluate --json` prints. `reading` takes its options, as in `text_column`."""
    if unknown := set(reading) - set(READING_OPTIONS):
        raise TweetsiftError(f"unknown option {min(unknown)}; use {', '.join(READING_OPTIONS)}")
    folder = Path(model)
    classifier = Classifier(Manifest(folder), fast, max_loss)
    files = LabelledFiles.of(file, SimpleNamespace(**reading))
    rows, notes = files.read(classifier.task, classifier.training_columns)
    workspace = _workspace_of(folder)
    # A model saved by 0.1 does not know its positive label, but its workspace does.
    task = Labels.load(workspace / paths.LABELS).task if workspace else classifier.task
    answered = replace(answer(classifier, rows), task=_with_positive(task, rows, positive_label))
    scored, positive = Scored(answered.predictions()), answered.task.positive
    return scored.summary() | {
        "positive_label": None if positive is None else task.classes[positive],
        "unseen_labels": answered.unseen_labels(),
        "copies_of_training_texts": workspace
        and count_copies(rows, workspace / paths.TEXTS, workspace / paths.LABELS),
        "warnings": notes + find_warnings(scored.labels, scored.tallies),
    }


def answer(classifier: Classifier, rows: pa.Table) -> Answered:
    parts = []
    with bar("Predicting", "texts") as progress:
        for batch in rows.combine_chunks().to_batches(_ROWS_AT_ONCE):
            parts.append(classifier.answer(batch["text"].to_pylist(), batch["keyword"].to_pylist()))
            progress.update(len(batch))
    probabilities = np.concatenate([part.probabilities for part in parts])
    decisions = np.concatenate([part.decisions for part in parts])
    return Answered(rows, classifier.task, probabilities, decisions)


def count_copies(rows: pa.Table, texts: Path, labels: Path) -> int:
    """How many of these rows repeat one of a run's training texts."""
    # 0.1 kept the test texts after the labelled ones.
    known = storage.read_column(texts, "text")[: len(storage.read_table(labels))]
    return int(np.sum(find_copies(known, storage.column(rows, "text")) >= 0))


def _with_positive(task: Task, rows: pa.Table, asked: str | None) -> Task:
    if has_several_labels(task) or len(task.classes) > 2:
        if asked is not None:
            raise TweetsiftError("a positive label is only for a model that picks one of two")
        return task
    if task.positive is not None and asked is None:
        return task
    labels = list(map(tuple, rows["labels"].to_pylist()))
    return replace(task, positive=positive_class(task.classes, labels, asked))


def _workspace_of(model: Path) -> Path | None:
    """The workspace, around the model or here, that still holds what the model was trained on."""
    for folder in (model.absolute().parent, Path()):
        try:
            stage = YAML(typ="safe").load(folder / "dvc.lock")["stages"]["ensemble"]
            hashes = {each["path"]: each["md5"] for each in stage["deps"] + stage["outs"]}
            files = {path: folder / path for path in (paths.TEXTS, paths.LABELS)}
            files[paths.MODELS / paths.MANIFEST] = model / paths.MANIFEST
            if all(hashes[path.as_posix()] == _md5(file) for path, file in files.items()):
                return folder
        except OSError, KeyError, TypeError, YAMLError:
            continue
    return None


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
