"""Find which of a table's columns hold the text, label, id and keyword."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.writing import printable

type Cells = list[str]

_LONGEST_SHOWN = 150

USUAL_NAMES = {
    "text": "text|texts|tweet|tweets|tweet_text|full_text|message|messages|sms|sentence|content"
    "|comment|comments|review|reviews|body|post|headline",
    "label": "label|labels|target|class|category|sentiment",
    "id": "id|tweet_id|tweetid|message_id|id_str",
    "keyword": "keyword",
}
_COMPOUND_NAMES = {"text": r"\w+_text", "label": r"\w+_(label|target|class|category|sentiment)"}


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def names_a(role: str, cell: str) -> bool:
    return bool(re.fullmatch(USUAL_NAMES[role], plain(cell)))


def few_values(sample: list[Cells], place: int) -> bool:
    values = _values(sample, place)
    return 0 < len(set(values)) <= len(values) / 2


def _values(sample: list[Cells], place: int) -> list[str]:
    return [row[place].strip() for row in sample if place < len(row) and row[place].strip()]


@dataclass(frozen=True)
class Layout:
    path: Path
    names: list[str]
    sample: list[Cells]
    # The label's column, where the format says which it is.
    label: str | None = None

    def choose(self, wanted: Mapping[str, str | None]) -> dict[str, int]:
        """The place of each role's column. A usual role whose name is None is looked for."""
        places = {role: self._named(role, name) for role, name in wanted.items() if name}
        if self.label and "label" in wanted:
            places.setdefault("label", self._named("label", self.label))
        for role in USUAL_NAMES:
            if role in wanted and role not in places:
                found = self._obvious(role, places)
                places |= {} if found is None else {role: found}
        if len(set(places.values())) < len(places):
            raise self._choice_needed("text", "one column was given two roles")
        return {role: places[role] for role in wanted if role in places}

    def familiar(self, training_columns: dict[str, str]) -> dict[str, str]:
        """The training file's text, id and keyword columns that are here under the same name."""
        return {
            role: name
            for role, name in training_columns.items()
            if role in {"text", "id", "keyword"}
            and not name.isdigit()
            and len(self._places_of(name)) == 1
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

    def _obvious(self, role: str, taken: Mapping[str, int]) -> int | None:
        free = [place for place in range(len(self.names)) if place not in taken.values()]
        if role in {"id", "keyword"}:
            return self._beside_text(role, free, taken.get("text"))
        looks_right = self._holds_texts if role == "text" else self._holds_labels
        found = self._best_named(role, free)
        found = found or [n for n in free if len(self.names) == 1 or looks_right(n)]
        if len(found) != 1:
            raise self._choice_needed(role, f"cannot tell which column holds the {role}")
        return found[0]

    def _best_named(self, role: str, free: Collection[int]) -> list[int]:
        def distance(name: str) -> tuple[int, int] | None:
            matches = [
                name == role,
                plain(name) == role,
                names_a(role, name),
                re.fullmatch(_COMPOUND_NAMES[role], plain(name)) is not None,
                names_a(role, name.rpartition(".")[2]),
            ]
            return (matches.index(True), name.count(".")) if any(matches) else None

        distances = {n: far for n in free if (far := distance(self.names[n]))}
        least = min(distances.values(), default=None)
        return [place for place, far in distances.items() if far == least]

    def _beside_text(self, role: str, free: Collection[int], text: int | None) -> int | None:
        """Not worth a refusal, so the first usual name wins. `post.id` goes with `post.text`."""
        parent = "" if text is None else self.names[text].rpartition(".")[0]
        usual = USUAL_NAMES[role].split("|")
        order = usual + [plain(f"{parent}.{name}") for name in usual]
        found = [place for place in free if plain(self.names[place]) in order]
        return min(found, key=lambda place: order.index(plain(self.names[place])), default=None)

    def _holds_texts(self, place: int) -> bool:
        values = _values(self.sample, place)
        return sum(value.count(" ") >= 2 for value in set(values)) > len(self.sample) / 4

    def _holds_labels(self, place: int) -> bool:
        named_otherwise = re.fullmatch("keyword|location", plain(self.names[place]))
        return few_values(self.sample, place) and not named_otherwise

    def _choice_needed(self, role: str, problem: str) -> TweetsiftError:
        role = role.split()[0]
        other_ways = (
            ", repeated if each label has a 0/1 column, or give one file a label as LABEL=FILE"
        )
        return TweetsiftError(
            f"{self.path}: {problem}; the columns are {listed(self.names, most=30)}; choose with "
            f"--{role}-column (data.{role}_column in params.yaml)"
            + (other_ways if role == "label" else "")
        )


def listed(names: Iterable[str], most: int = 20) -> str:
    """For a message, so short, and with nothing that a terminal would take for a command."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return printable(", ".join(name[:_LONGEST_SHOWN] for name in every[:most])) + rest
