"""Stream raw rows through a classifier."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError
from tweetsift.core.progress import bar
from tweetsift.files.columns import USUAL_NAMES
from tweetsift.files.reading import Reading
from tweetsift.files.tables import MAX_TEXT, Batch, Table, open_table, row_numbers, strings
from tweetsift.files.writing import write_file
from tweetsift.prediction.choices import ModelChoices
from tweetsift.prediction.columns import result_columns, with_kept
from tweetsift.prediction.results import UNFAMILIAR
from tweetsift.prediction.streams import STARTS_AS_JSON, open_pipe, tell


@dataclass(frozen=True)
class Options:
    model: ModelChoices
    reading: Reading
    # The name of each role's column, or None to look for it.
    columns: dict[str, str | None]
    explain: bool = False
    keep: bool = False
    # Where the results go: "terminal", or a file's format.
    output: str = "parquet"


class Scoring:
    """Each source gives at least one table, so that even an empty input gets its header."""

    def __init__(self, options: Options, long_lived: bool = False) -> None:
        self._options = options
        self._classifier = options.model.load(every_tier=long_lived)
        self._asked = {role: name for role, name in options.columns.items() if name}
        known = self._classifier.training_columns | self._asked
        # A model saves more than names there, such as what separates its labels.
        self._names = [known[role] for role in USUAL_NAMES if role in known]
        # How many texts there have been, and how many were unsure or unfamiliar.
        self.counts: Counter[str] = Counter()

    def of_texts(self, texts: list[str]) -> Iterator[pa.Table]:
        if cut := sum(len(text) > MAX_TEXT for text in texts):
            tell(f"Texts cut short, to {MAX_TEXT:,} characters: {cut:,}")
        batch = {"id": row_numbers(0, len(texts)), "text": texts, "keyword": [""] * len(texts)}
        kept = pa.table({"text": strings(texts)}) if self._options.keep else None
        yield self._results(batch, kept)

    def of_file(self, path: Path) -> Iterator[pa.Table]:
        with (
            open_table(path, self._options.reading, self._names) as table,
            bar("Predicting", "texts") as progress,
        ):
            for results in self._of_table(table):
                yield results
                progress.update(len(results))
        _tell_notes(table)

    def of_pipe(self, path: Path | None) -> Iterator[pa.Table]:
        table = open_pipe(path, self._options.reading, self._names, bool(self._asked))
        yield from self._of_table(table)
        if table.skipped["unreadable row"] and not self.counts["texts"]:
            raise TweetsiftError(f"no row of {table.path} could be read; check --format")
        _tell_notes(table)

    def score_file(self, source: Path, target: Path) -> None:
        write_file(target, self.of_file(source))

    def _of_table(self, table: Table) -> Iterator[pa.Table]:
        familiar = table.layout.familiar(self._classifier.training_columns)
        places = table.layout.choose(self._options.columns | familiar | self._asked)
        watching_for_json = self._options.reading.format is None
        for batch, kept in self._batches(table, places):
            if watching_for_json and _holds_json(batch["text"]):
                watching_for_json = False
                tell(f"{table.path} has JSON that is being taken for text; see --format jsonl")
            if kept is not None and "id" in places and table.column_names[places["id"]] == "id":
                kept = kept.drop_columns("id")
            yield self._results(batch, kept)

    def _batches(
        self, table: Table, places: dict[str, int]
    ) -> Iterator[tuple[Batch, pa.Table | None]]:
        batches: Iterator[tuple[Batch, pa.Table | None]]
        if self._options.keep:
            batches = table.batches_with_columns(places, typed=self._options.output == "parquet")
            no_rows = pa.table(dict.fromkeys(table.column_names, strings([])))
        else:
            batches, no_rows = ((batch, None) for batch in table.batches(places)), None
        nothing: Batch = {"id": [], "text": [], "keyword": []}
        yield next(batches, None) or (nothing, no_rows)
        yield from batches

    def _results(self, batch: Batch, kept: pa.Table | None) -> pa.Table:
        explain, terminal = self._options.explain, self._options.output == "terminal"
        results = self._classifier.results(batch["text"], batch["keyword"], explain=explain)
        self.counts.update(
            texts=len(batch["id"]), unsure=results.unsure_count, unfamiliar=results.unfamiliar_count
        )
        columns = {"id": strings(batch["id"])}
        columns |= result_columns(results, self._classifier.task.classes, terminal)
        if kept is not None:
            columns = with_kept(columns, kept)
        elif terminal and not explain:
            columns["text"] = strings(batch["text"])
        return pa.table(columns)


def tell_counts(counts: Counter[str], model: ModelChoices) -> None:
    def share(kind: str) -> str:
        return f"{counts[kind]:,} of {counts['texts']:,} ({counts[kind] / counts['texts']:.0%})"

    if counts["texts"] and model.min_precision is not None:
        tell(f"Texts left unlabelled, for a precision of {model.min_precision}: {share('unsure')}")
    if counts["texts"] and model.familiarity:
        usual = f"{UNFAMILIAR:.0%} is usual for texts like the training texts"
        tell(f"Unfamiliar texts: {share('unfamiliar')}; {usual}")


def _holds_json(texts: Iterable[str]) -> bool:
    return any(STARTS_AS_JSON.match(text) for text in texts if '{"' in text or "{ " in text)


def _tell_notes(table: Table) -> None:
    for reason, count in (+table.skipped).items():
        tell(f"Skipped in {table.path}: {count:,} ({reason})")
    for note in table.notes:
        tell(note)
