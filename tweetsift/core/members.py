"""What a family hands to the ensemble: a record of each trained model, and its honest scores."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.core.arrays import Scores

# Each file's size and SHA-256, by its path in the model folder.
type Files = dict[str, dict[str, int | str]]


@dataclass(frozen=True)
class Record:
    # Millions of multiply-adds for a typical text, or what takes as long.
    cost: float
    # The files and folders that the member reads, within the model folder.
    parts: list[str]
    # Parts of the cost that members pay only once between them, such as an encoder's layers.
    shared_costs: dict[str, float] = field(default_factory=dict)
    # Of the members that name the same contest, only the best is used.
    contest: str | None = None
    # Whether `--fast` may use it.
    fast: bool = False
    # Whether it scores how like the training texts a text is, and not its classes.
    gauges_familiarity: bool = False


@dataclass(frozen=True)
class Trained:
    """Members are named family/model."""

    records: dict[str, Record] = field(default_factory=dict)
    # Each labelled row's scores, from a model that never saw its fold.
    scores: Scores = field(default_factory=dict)
    files: Files = field(default_factory=dict)

    @classmethod
    def load(cls, families: Iterable[str]) -> Self:
        found = cls()
        for family in families:
            table = storage.read_table(paths.members(family))
            # A family that is switched off leaves an empty file.
            notes = storage.notes_of(table) or {"records": {}, "files": {}}
            found.records.update({name: Record(**each) for name, each in notes["records"].items()})
            found.scores.update(storage.to_matrices(table))
            found.files.update(notes["files"])
        return found


def enlist(family: str, records: dict[str, Record], scores: Scores) -> None:
    """Hand a family's saved models to the ensemble, which then depends on this one file."""
    parts = {part for record in records.values() for part in record.parts}
    notes = {
        "records": {f"{family}/{name}": asdict(record) for name, record in records.items()},
        "files": describe_files(paths.MODELS, parts),
    }
    columns = storage.to_columns({f"{family}/{name}": each for name, each in scores.items()})
    storage.write_table(paths.members(family), pa.table(columns), notes)


def family_of(member: str) -> str:
    return member.partition("/")[0]


def joint_cost(records: Iterable[Record]) -> float:
    own, shared = 0.0, dict[str, float]()
    for record in records:
        own += record.cost - sum(record.shared_costs.values())
        shared |= {
            name: max(cost, shared.get(name, 0)) for name, cost in record.shared_costs.items()
        }
    return own + sum(shared.values())


def describe_files(folder: Path, parts: Iterable[str]) -> Files:
    found = {path for part in parts for path in [folder / part, *(folder / part).rglob("*")]}
    return {
        path.relative_to(folder).as_posix(): {"bytes": path.stat().st_size, "sha256": digest(path)}
        for path in sorted(found)
        if path.is_file() and not path.name.startswith(".")
    }


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
