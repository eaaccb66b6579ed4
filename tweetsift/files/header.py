"""Find the row that names a table's columns."""

import re
from collections.abc import Collection

from tweetsift.files.columns import USUAL_NAMES, Cells, names_a, plain

MAX_TITLE_ROWS = 10
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")


def find_header(head: list[Cells], given_names: Collection[str]) -> int | None:
    """The header's place among the first rows that are not empty, if there is one."""
    given = {_key(name) for name in given_names if not name.isdigit()} - {""}
    filled = [sum(1 for cell in row if cell.strip()) for row in head]
    # A title is narrower than the table. Above a single column, only its place gives it away.
    widest = max(filled)
    titles = next(n for n, count in enumerate(filled) if count > 2 or count == widest)
    candidates = []
    for place, row in enumerate(head[: MAX_TITLE_ROWS + 1]):
        known = {c for c in row if _key(c) in given or any(names_a(r, c) for r in USUAL_NAMES)}
        names_text = any(_key(cell) in given or names_a("text", cell) for cell in row)
        if len(known) > 1 or (names_text and place <= (titles if widest > 1 else 2)):
            # A title can be a word such as "Tweets", so the most header-like row wins.
            candidates.append((len(known), filled[place], -place if widest > 1 else place, place))
    if candidates:
        return max(candidates)[-1]
    # pandas gives its index no name.
    if len(head) > 1 and head[0][0] == "" and all(head[0][1:]) and head[1][0].isdigit():
        titles = 0
    if titles <= MAX_TITLE_ROWS and _heads_a_column(head[titles], head[titles + 1 :]):
        return titles
    return None


def _key(name: str) -> str:
    """A name with no letters must not match every blank or emoji cell."""
    return plain(name) or name.strip()


def holds_data(row: Cells) -> bool:
    """Whether a row has a sentence or a number, which a header seldom does."""
    return any(len(cell.split()) > 3 or _NUMBER.fullmatch(cell.strip()) for cell in row)


def _heads_a_column(first: Cells, rest: list[Cells]) -> bool:
    """Whether the first row is unlike those below: a word above numbers, or above a few labels."""
    if not rest or holds_data(first):
        return False
    for place, name in enumerate(first):
        below = {plain(row[place]) for row in rest if place < len(row)} - {""}
        numbers = all(re.fullmatch(r"[\d_]+", value) for value in below)
        labels = len(below) <= len(rest) / 4 and plain(name) not in below
        usual = any(names_a(role, name) for role in USUAL_NAMES)
        if below and (name.strip() or place == 0) and (numbers or labels or usual):
            return True
    return False
