"""A user's file as batches of named columns. Ingest and prediction both read through here."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError
from tweetsift.files import cells
from tweetsift.files.cells import LABEL_JOINER as LABEL_JOINER
from tweetsift.files.columns import Layout
from tweetsift.files.formats import SUFFIXES, open_source, stream_source
from tweetsift.files.parquet import python_values
from tweetsift.files.reading import Reading
from tweetsift.files.source import Context, Grouper, Request, Source, full_groups

MAX_TEXT = 100_000
BATCH_ROWS = 20_000

type Batch = dict[str, list[str]]

_SHORTENED_NUMBER = re.compile(r"\d[.,]\d+[eE]\+\d\d")


class Table:
    def __init__(self, source: Source) -> None:
        self._source, self._context = source, source.context
        self.path = self._context.path
        # A stream may end before its first row, and then has nothing to choose from.
        found = source.names or list(dict.fromkeys(["text", *self._context.given_names]))
        names = [name.strip() or str(number) for number, name in enumerate(found, 1)]
        self.layout = Layout(self.path, names, source.sample, source.label and source.label.strip())
        self.column_names = _unique(names[: len(source.names) - len(source.expected)])
        self.annotated = source.annotated
        self._texts_cut = 0
        self._shortened_id: str | None = None

    @property
    def skipped(self) -> Counter[str]:
        return self._context.skipped

    @property
    def chosen(self) -> Reading:
        """What the user said about the file, and what was found out."""
        return self._context.reading

    @property
    def notes(self) -> list[str]:
        """What to tell the user, once the batches have been read."""
        notes = []
        if self._texts_cut:
            texts = "1 text was" if self._texts_cut == 1 else f"{self._texts_cut:,} texts were"
            notes.append(f"{texts} cut short, to {MAX_TEXT:,} characters")
        if self._shortened_id:
            notes.append(f"ids such as {self._shortened_id} were rounded before they were saved")
        return self._context.notes + [f"{self.path}: {note}" for note in notes]

    def batches(self, places: dict[str, int], size: int = BATCH_ROWS) -> Iterator[Batch]:
        """Each role's column. Without an id column, the rows are numbered from 1."""
        return (batch for batch, _ in self._read(places, [], size))

    def batches_with_columns(
        self, places: dict[str, int], size: int = BATCH_ROWS, typed: bool = False
    ) -> Iterator[tuple[Batch, pa.Table]]:
        """Beside each batch, all the file's columns as text, or with Parquet's types if `typed`."""
        for batch, columns in self._read(places, range(len(self.column_names)), size):
            copies = [
                column
                if typed and isinstance(column, pa.ChunkedArray | pa.Array)
                else strings(list(map(cells.as_copy, _values(column))))
                for column in columns
            ]
            yield batch, pa.table(copies, names=self.column_names)

    def _read(
        self, places: dict[str, int], others: Iterable[int], size: int
    ) -> Iterator[tuple[Batch, Sequence[Any]]]:
        labels = [place for role, place in places.items() if _is_label(role)]
        if labels:
            self._note_unused_options()
        request = Request([*places.values(), *others], size, places.get("text"), labels)
        try:
            for numbers, columns in self._source.chunks(request):
                batch = {
                    role: self._convert(role, places[role], _values(column))
                    for role, column in zip(places, columns, strict=False)
                }
                if "id" not in batch:
                    batch["id"] = list(map(str, numbers))
                batch.setdefault("keyword", [""] * len(numbers))
                yield batch, columns[len(places) :]
        except cells.NestedValueError:
            raise self._not_plain("label", labels[0]) from None

    def _convert(self, role: str, place: int, values: Sequence[Any]) -> list[str]:
        if role == "keyword":
            return [v if type(v) is str else cells.as_glimpse(v) for v in values]
        try:
            texts = cells.as_labels(values) if _is_label(role) else cells.as_texts(values)
        except cells.NestedValueError:
            raise self._not_plain(role, place) from None
        if role == "id":
            self._check_ids(texts, place)
        if role == "text" and max(map(len, texts), default=0) > MAX_TEXT:
            self._texts_cut += sum(len(text) > MAX_TEXT for text in texts)
            return list(map(cut, texts))
        return texts

    def _check_ids(self, ids: list[str], place: int) -> None:
        if cells.Rounded in set(map(type, ids)):
            holder = "spreadsheet" if self.chosen.sheet else "file"
            raise TweetsiftError(
                f"{self.path}: the {holder} has rounded the long ids in "
                f"{self.layout.names[place]!r}, because it holds them as numbers; fill that column "
                "again as text from where the ids came, or delete it to have the rows numbered"
            )
        if ids and _SHORTENED_NUMBER.fullmatch(ids[0]):
            self._shortened_id = ids[0]

    def _not_plain(self, role: str, place: int) -> TweetsiftError:
        role = role.split()[0]
        return TweetsiftError(
            f"{self.path}: the column {self.layout.names[place]!r} holds objects or lists, which "
            f"cannot be the {role}; choose another with --{role}-column"
        )

    def _note_unused_options(self) -> None:
        for option in ("question", "annotator"):
            if getattr(self.chosen, option) is not None and not self.annotated:
                self._context.note(f"it records no {option}s, so --{option} makes no difference")


@contextmanager
def open_table(
    path: Path, reading: Reading, given_names: Iterable[str | None] = ()
) -> Iterator[Table]:
    with open_source(Context(path, reading, list(filter(None, given_names)))) as source:
        yield Table(source)


def open_stream(
    file: IO[bytes],
    name: str,
    reading: Reading,
    given_names: Iterable[str | None] = (),
    on_bad_row: Callable[[str], None] | None = None,
    group: Grouper = full_groups,
) -> Table:
    """A pipe's rows as they come. A bad one is an error, unless `on_bad_row` takes the message."""
    given = list(filter(None, given_names))
    context = Context(Path(name), reading, given, streamed=True, on_bad_row=on_bad_row, group=group)
    return Table(stream_source(file, context))


def is_readable(path: Path) -> bool:
    """Whether the name alone says that this is a file of data."""
    return path.suffix.lower() in SUFFIXES


def cut(text: str) -> str:
    return text[:MAX_TEXT]


def row_numbers(done: int, count: int) -> list[str]:
    return list(map(str, range(done + 1, done + count + 1)))


def strings(values: list[str]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:
        # JSON that was cut short in the middle of an emoji holds half a character.
        return pa.array([value.encode(errors="replace") for value in values], pa.string())


def _is_label(role: str) -> bool:
    return role.split()[0] == "label"


def _values(column: Any) -> Sequence[Any]:
    return column if isinstance(column, list) else python_values(column)


def _unique(names: list[str]) -> list[str]:
    unique: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in unique:
            name = f"{name}_{number}"
        unique[name] = None
    return list(unique)
