"""The labels that `tweetsift data --add` has taken, kept apart from the original files."""

import json
from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.data.classes import Names
from tweetsift.data.rows import Rows
from tweetsift.files.columns import Layout

_UNGROUPED = "added before these groups were set; `--add` their sheets again"


class Addition(BaseModel):
    """New labels for the rows that have this id and text, or a new row if there are none."""

    id: str
    text: str
    keyword: str = ""
    group: str = ""
    # What `group` was when the row was added.
    grouped_by: str = ""
    labels: Names


def write_additions(path: Path, additions: list[Addition]) -> None:
    records = (each.model_dump(exclude_defaults=True) for each in additions)
    storage.write_text(path, "".join(json.dumps(record) + "\n" for record in records))


def has_groups_by(layout: Layout, grouped_by: str) -> bool:
    """Whether this is a file of additions whose groups are of the kind in use."""
    if not {"group", "grouped_by"} <= set(layout.names):
        return False
    place = layout.names.index("grouped_by")
    return {row[place] for row in layout.sample} == {grouped_by}


def apply_additions(
    files: list[Path], rows: Rows, labels: list[Names], grouped_by: str
) -> tuple[list[Names], list[Names]]:
    """Appends the new rows. Returns every row's labels as they first were, and as they now are."""
    first, now = list(labels), list(labels)
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    if files:
        for row, key in enumerate(zip(rows.values["id"], rows.values["text"], strict=True)):
            places[key].append(row)
    for path in files:
        for addition in _read(path):
            found = places[addition.id, addition.text]
            # A row whose group is unknown could be scored by a model that has seen that group.
            if not found and grouped_by in {"", addition.grouped_by}:
                found.append(len(rows))
                values = addition.model_dump(exclude={"labels", "grouped_by"}) | {"label": ""}
                rows.add({role: [value] for role, value in values.items()}, path)
                first.append(addition.labels)
                now.append(addition.labels)
            for row in found:
                now[row] = addition.labels
    rows.dropped.update(_UNGROUPED for found in places.values() if not found)
    return first, now


def _read(path: Path) -> list[Addition]:
    try:
        return [Addition(**json.loads(line)) for line in path.read_bytes().splitlines()]
    except ValidationError, ValueError, TypeError:
        raise TweetsiftError(
            f"{path} is not as `tweetsift data --add` wrote it; bring it back with `dvc checkout`"
        ) from None
