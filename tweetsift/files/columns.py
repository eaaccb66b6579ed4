"""Find a table's header, and which of its columns hold the text, label, id and keyword."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tweetsift.core.errors import TweetsiftError

Cells = list[str]

USUAL_NAMES = {
    "text": "text|texts|tweet|tweets|tweet_text|full_text|message|messages|sms|sentence|content"
    "|comment|comments|review|reviews|body|post|headline",
    "label": "label|labels|target|class|category|sentiment",
    "id": "id|tweet_id|tweetid|message_id|id_str",
    "keyword": "keyword",
}
_COMPOUND_NAMES = {"text": r"\w+_text", "label": r"\w+_(label|target|class|category|sentiment)"}
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
MAX_TITLE_ROWS = 10


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def names_a(role: str, cell: str) -> bool:
    return bool(re.fullmatch(USUAL_NAMES[role], plain(cell)))


def find_header(head: list[Cells], given_names: Collection[str]) -> int | None:
    """The header's place among the first rows that are not empty, if there is one."""
    given = {plain(name) for name in given_names if not name.isdigit()}
    filled = [sum(1 for cell in row if cell.strip()) for row in head]
    # A title is narrower than the table. Above a single column, only its place gives it away.
    widest = max(filled)
    titles = next(n for n, count in enumerate(filled) if count > 2 or count == widest)
    candidates = []
    for place, row in enumerate(head[: MAX_TITLE_ROWS + 1]):
        known = {c for c in row if plain(c) in given or any(names_a(r, c) for r in USUAL_NAMES)}
        names_text = any(plain(cell) in given or names_a("text", cell) for cell in row)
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


def _heads_a_column(first: Cells, rest: list[Cells]) -> bool:
    """Whether the first row is unlike those below: a word above numbers, or above a few labels."""
    if not rest or any(len(cell.split()) > 3 or _NUMBER.fullmatch(cell.strip()) for cell in first):
        return False
    for place, name in enumerate(first):
        below = {plain(row[place]) for row in rest if place < len(row)} - {""}
        numbers = all(re.fullmatch(r"[\d_]+", value) for value in below)
        labels = len(below) <= len(rest) / 4 and plain(name) not in below
        usual = any(names_a(role, name) for role in USUAL_NAMES)
        if below and (name.strip() or place == 0) and (numbers or labels or usual):
            return True
    return False


@dataclass(frozen=True)
class Layout:
    path: Path
    names: list[str]
    sample: list[Cells]

    def choose(self, wanted: dict[str, str | None]) -> dict[str, int]:
        """The place of each role's column. A role whose name is None is looked for."""
        places = {role: self._named(role, name) for role, name in wanted.items() if name}
        for role in filter(USUAL_NAMES.__contains__, wanted):
            if role not in places and (found := self._obvious(role, places.values())) is not None:
                places[role] = found
        if len(set(places.values())) < len(places):
            raise self._choice_needed("text", "one column was given two roles")
        return places

    def familiar(self, training_columns: dict[str, str]) -> dict[str, str]:
        """The training file's columns, bar the label, that are here under the same name."""
        return {
            role: name
            for role, name in training_columns.items()
            if role != "label" and not name.isdigit() and len(self._places_of(name)) == 1
        }

    def name_of(self, place: int) -> str:
        name = self.names[place]
        return name if self._places_of(name) == [place] else str(place + 1)

    def _places_of(self, name: str) -> list[int]:
        exact = [n for n, each in enumerate(self.names) if each == name]
        close = [n for n, each in enumerate(self.names) if plain(each) == plain(name)]
        numbered = [n for n in range(len(self.names)) if str(n + 1) == name]
        return exact or close or numbered

    def _named(self, role: str, name: str) -> int:
        places = self._places_of(name)
        if len(places) != 1:
            raise self._choice_needed(role, f"{len(places) or 'no'} columns are named {name!r}")
        return places[0]

    def _obvious(self, role: str, taken: Collection[int]) -> int | None:
        free = [place for place in range(len(self.names)) if place not in taken]
        found: list[int] = []
        for pattern in filter(None, [USUAL_NAMES[role], _COMPOUND_NAMES.get(role)]):
            found = found or [n for n in free if re.fullmatch(pattern, plain(self.names[n]))]
        if role in {"id", "keyword"}:
            # Not worth a refusal: the name that is first in the usual list wins.
            order = USUAL_NAMES[role].split("|")
            return min(found, key=lambda n: order.index(plain(self.names[n])), default=None)
        looks_right = self._holds_texts if role == "text" else self._holds_labels
        found = found or [n for n in free if len(self.names) == 1 or looks_right(n)]
        if len(found) != 1:
            raise self._choice_needed(role, f"cannot tell which column holds the {role}")
        return found[0]

    def _values(self, place: int) -> list[str]:
        return [
            row[place].strip() for row in self.sample if place < len(row) and row[place].strip()
        ]

    def _holds_texts(self, place: int) -> bool:
        values = self._values(place)
        return sum(value.count(" ") >= 2 for value in set(values)) > len(self.sample) / 4

    def _holds_labels(self, place: int) -> bool:
        values = self._values(place)
        named_otherwise = re.fullmatch("keyword|location", plain(self.names[place]))
        return 0 < len(set(values)) <= len(values) / 2 and not named_otherwise

    def _choice_needed(self, role: str, problem: str) -> TweetsiftError:
        listed = ", ".join(self.names[:30]) + (", ..." if len(self.names) > 30 else "")
        other_way = ", or give one file a label as LABEL=FILE" if role == "label" else ""
        return TweetsiftError(
            f"{self.path}: {problem}; the columns are {listed}; choose with --{role}-column "
            f"(data.{role}_column in params.yaml){other_way}"
        )
