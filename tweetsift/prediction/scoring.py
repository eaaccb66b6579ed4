"""Stream raw rows through a classifier."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa

from tweetsift.core.progress import bar
from tweetsift.files.reading import Reading
from tweetsift.files.tables import BATCH_ROWS, Batch, open_table, row_numbers, strings
from tweetsift.files.writing import write_file
from tweetsift.prediction.classifier import Classifier


@dataclass(frozen=True)
class Options:
    model: Path
    fast: bool
    max_loss: float | None
    explain: bool
    reading: Reading
    # The name of each role's column, or None to look for it.
    columns: dict[str, str | None]


class Scoring:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.classifier = Classifier.load(
            options.model, fast=options.fast, max_loss=options.max_loss
        )

    def read(self, path: Path) -> Iterator[Batch]:
        asked = {role: name for role, name in self.options.columns.items() if name}
        trained = self.classifier.training_columns
        with open_table(path, self.options.reading, (trained | asked).values()) as table:
            wanted = self.options.columns | table.layout.familiar(trained) | asked
            yield from table.batches(table.layout.choose(wanted))
        for reason, count in table.skipped.items():
            print(f"Skipped in {path}: {count:,} ({reason})", file=sys.stderr)

    def score(self, batches: Iterable[Batch], with_text: bool = False) -> Iterator[pa.Table]:
        """At least one table, so that even an empty input gets its header."""
        scored = False
        with bar("Predicting", "texts") as progress:
            for batch in batches:
                yield self._results(batch, with_text)
                progress.update(len(batch["id"]))
                scored = True
        if not scored:
            yield self._results({"id": [], "text": [], "keyword": []}, with_text)

    def score_file(self, source: Path, target: Path) -> None:
        write_file(target, self.score(self.read(source)))

    def _results(self, batch: Batch, with_text: bool) -> pa.Table:
        classes = self.classifier.classes_.tolist()
        answers = self.classifier.answer(batch["text"], batch["keyword"])
        columns = {"id": strings(batch["id"])}
        columns["label"] = self.classifier.task.to_names(answers.decisions)
        for name, probabilities in zip(classes, answers.probabilities.T.round(6), strict=True):
            columns[f"p_{name}"] = pa.array(probabilities)
        if self.options.explain:
            explanations = self.classifier.explain(batch["text"], batch["keyword"])
            described = [", ".join(f"{w} {by:+.2f}" for w, by in each) for each in explanations]
            columns["explanation"] = strings(described)
        elif with_text:
            columns["text"] = strings(batch["text"])
        return pa.table(columns)


def numbered(texts: Iterable[str], at_once: int = BATCH_ROWS) -> Iterator[Batch]:
    rest, done = iter(texts), 0
    while chunk := list(islice(rest, at_once)):
        yield {"id": row_numbers(done, len(chunk)), "text": chunk, "keyword": [""] * len(chunk)}
        done += len(chunk)
