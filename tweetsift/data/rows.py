"""Gather the rows of one or more files, within the pipeline's limits."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError
from tweetsift.data.cells import cells_of_flags
from tweetsift.data.classes import Names
from tweetsift.data.settings import as_list
from tweetsift.files.reading import Reading
from tweetsift.files.tables import Batch, Table, strings

MAX_ROWS = 2_000_000
MAX_CHARACTERS = 400_000_000
TEXT_ROLES: tuple[str, ...] = ("id", "text", "keyword")


@dataclass(frozen=True)
class Columns:
    """Which column has each role, and how the labels are written."""

    # Of id, text and keyword, those that are known.
    named: dict[str, str] = field(default_factory=dict)
    # One column of labels, or a 0/1 column for each label.
    labels: list[str] = field(default_factory=list)
    separator: str | None = None

    @classmethod
    def of(cls, options: object) -> Self:
        """From a command's arguments, or the `data` section of params.yaml."""
        names = {role: getattr(options, f"{role}_column", None) for role in TEXT_ROLES}
        return cls(
            {role: name for role, name in names.items() if name},
            as_list(getattr(options, "label_column", None)),
            getattr(options, "label_separator", None),
        )

    @classmethod
    def from_saved(cls, saved: dict[str, str]) -> Self:
        flags = json.loads(saved.get("label_columns", "[]"))
        named = {role: saved[role] for role in TEXT_ROLES if role in saved}
        return cls(named, flags or as_list(saved.get("label")), saved.get("label_separator"))

    def to_saved(self) -> dict[str, str]:
        """As a model keeps them."""
        saved = dict(self.named)
        if len(self.labels) > 1:
            saved["label_columns"] = json.dumps(self.labels, ensure_ascii=False)
        elif self.labels:
            saved["label"] = self.labels[0]
        return saved | ({"label_separator": self.separator} if self.separator else {})

    @property
    def names(self) -> list[str]:
        return [*self.named.values(), *self.labels]

    def wanted(self, labelled: bool) -> dict[str, str | None]:
        """What to ask a table's layout for."""
        wanted = {role: self.named.get(role) for role in ("text", "id", "keyword")}
        if labelled and len(self.labels) > 1:
            return wanted | {f"label {n}": name for n, name in enumerate(self.labels, 1)}
        return wanted | ({"label": next(iter(self.labels), None)} if labelled else {})


@dataclass(frozen=True)
class File:
    """How one file was read."""

    path: Path
    columns: Columns
    reading: Reading


@dataclass
class Rows:
    # id, text, keyword, label and group. The last two are blank where a file has none.
    values: Batch = field(default_factory=lambda: defaultdict(list))
    files: list[File] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    _characters: int = 0

    def __len__(self) -> int:
        return len(self.values["text"])

    def read(self, table: Table, places: dict[str, int], id_prefix: str = "", **fixed: str) -> None:
        """`fixed` gives a role one value for the whole file. `id_prefix` is for row numbers."""
        names = {role: table.layout.name_of(place) for role, place in places.items()}
        flags = {role: name for role, name in names.items() if role.startswith("label ")}
        for batch in table.batches(places):
            if flags:
                cells = {name: batch.pop(role) for role, name in flags.items()}
                batch["label"] = cells_of_flags(cells, table.path)
            if "id" not in places:
                batch["id"] = [id_prefix + number for number in batch["id"]]
            for role, value in ({"label": "", "group": ""} | fixed).items():
                batch.setdefault(role, [value] * len(batch["text"]))
            self.add(batch, table.path)
        self.dropped += table.skipped
        self.notes += table.notes
        named = {role: names[role] for role in TEXT_ROLES if role in names}
        labels = list(flags.values()) or as_list(names.get("label"))
        self.files.append(File(table.path, Columns(named, labels), table.chosen))

    def add(self, batch: Batch, path: Path) -> None:
        for role, values in batch.items():
            self.values[role] += values
        self._characters += sum(map(len, batch["text"]))
        if len(self) > MAX_ROWS or self._characters > MAX_CHARACTERS:
            raise TweetsiftError(
                f"{path}: the pipeline takes at most {MAX_ROWS:,} rows and {MAX_CHARACTERS:,} "
                "characters of text; train on a part, and score the rest with `tweetsift predict`"
            )

    def drop(self, faults: list[str | None]) -> list[int]:
        """Drop and count the rows that have a fault. Returns the rows that were kept."""
        self.dropped.update(filter(None, faults))
        kept = [row for row, fault in enumerate(faults) if not fault]
        for role, values in self.values.items():
            self.values[role] = [values[row] for row in kept]
        return kept

    def drop_unusable(self, labels: list[Names | None]) -> list[int]:
        return self.drop(
            [
                "no text" if not text.strip() else "no label" if names is None else None
                for text, names in zip(self.values["text"], labels, strict=True)
            ]
        )

    def to_table(self) -> pa.Table:
        return pa.table({role: strings(self.values[role]) for role in TEXT_ROLES})
