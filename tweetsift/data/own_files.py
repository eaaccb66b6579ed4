"""Recognise the files that tweetsift itself wrote, when they come back as labelled data."""

from tweetsift.core.errors import TweetsiftError
from tweetsift.data.rows import Rows
from tweetsift.files.columns import Layout
from tweetsift.files.tables import Table
from tweetsift.files.writing import unguarded

# Where `predict` writes its guess, and where --keep then puts the input's own `label`.
GUESSED, KEPT = "label", "input_label"


def is_review_sheet(layout: Layout) -> bool:
    return "suggested" in layout.names


def is_predictions(layout: Layout) -> bool:
    return GUESSED in layout.names and sum(name.startswith("p_") for name in layout.names) > 1


def question_guesses(layout: Layout, places: dict[str, int]) -> list[str]:
    """For a label column that the user has not named: a note, if it holds a model's guesses."""
    if not (is_predictions(layout) and places.get("label") == layout.names.index(GUESSED)):
        return []
    guesses = f"{layout.path} is the output of `predict`, so {GUESSED!r} holds a model's guesses"
    if KEPT in layout.names:
        raise TweetsiftError(
            f"{guesses}; pass --label-column {KEPT} for the labels that it came with, "
            f"or --label-column {GUESSED} if you have corrected the guesses"
        )
    return [f"{guesses}, unless you have corrected them"]


def remove_guards(rows: Rows, table: Table) -> None:
    """An apostrophe was put before whatever a spreadsheet would run or, by `review`, change."""
    for role in ("id", "text", "keyword", "group"):
        if is_review_sheet(table.layout) and role in {"id", "text"}:
            rows.values[role] = [cell.removeprefix("'") for cell in rows.values[role]]
        elif is_predictions(table.layout) and table.chosen.format not in {"jsonl", "parquet"}:
            rows.values[role] = list(map(unguarded, rows.values[role]))
