"""From the labels as people spell them to a task's classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from tweetsift.core.arrays import Marks
from tweetsift.core.errors import TweetsiftError
from tweetsift.files.columns import listed
from tweetsift.files.tables import strings

# A text's labels. None is a text that nobody has labelled, and () is one that no label fits.
type Names = tuple[str, ...]

MAX_CLASSES = 1000
# Every model's scores are dense.
MAX_SCORES = 50_000_000

YES = {"1", "true", "t", "yes", "y"}
NO = {"0", "-1", "false", "f", "no", "n"}
_SOUGHT = {"1", "true", "yes", "positive", "pos", "spam", "accept"}
_REST = NO - {"f", "n"} | {"none", "not", "other", "normal", "neutral", "ham"}
_PAIRS = [("t", "f"), ("y", "n"), ("sí", "no"), ("oui", "non"), ("ja", "nein"), ("sim", "não")]


def tidy(label: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", label).split())
    return re.sub(r"^([-+]?\d+)[.,]0*$", r"\1", spaced)


def key_of(label: str) -> str:
    """Labels that differ only in case, spacing, Unicode form or width are one class."""
    plain = tidy(unicodedata.normalize("NFKC", label.encode(errors="replace").decode()))
    return re.sub(r"^\+(?=\d+$)", "", plain.casefold().replace("\N{MINUS SIGN}", "-"))


def find_classes(labels: Iterable[Iterable[str]]) -> list[str]:
    """Each class is spelt as most rows spell it."""
    spellings = Counter(name for names in labels for name in names)
    names = {key_of(name): tidy(name) for name, _ in reversed(spellings.most_common())}
    return list(strings([names[key] for key in sorted(names)]).to_pylist())


def respell(labels: list[Names | None], classes: list[str]) -> list[Names | None]:
    """In the classes' spelling. A label that is none of them stays as it was written."""
    spelling = {key_of(name): name for name in classes}
    respelt: dict[Names | None, Names] = {
        names: tuple(dict.fromkeys(spelling.get(key_of(name), name) for name in names))
        for names in set(labels)
        if names is not None
    }
    return [respelt.get(names) for names in labels]


def marks_of(labels: list[Names], classes: list[str]) -> Marks:
    code_of = {key_of(name): code for code, name in enumerate(classes)}
    places = {names: place for place, names in enumerate(dict.fromkeys(labels))}
    marks = np.zeros((len(places), len(classes)), dtype=bool)
    for names, place in places.items():
        marks[place, [code_of[key_of(name)] for name in names]] = True
    return marks[[places[names] for names in labels]]


def check_classes(classes: list[str], rows: int, files: str) -> None:
    if len(classes) < 2:
        found = f"only the class {classes[0]!r}" if classes else "no labelled rows"
        raise TweetsiftError(f"{files}: found {found}; at least two classes are needed")
    if len(classes) > MAX_CLASSES:
        raise TweetsiftError(
            f"{files}: {len(classes):,} different labels, and at most {MAX_CLASSES:,} are allowed; "
            "if that is not the column of labels, name it with --label-column"
        )
    if rows * len(classes) > MAX_SCORES:
        raise TweetsiftError(
            f"{files}: {rows:,} rows times {len(classes):,} classes is over the limit of "
            f"{MAX_SCORES:,}; train on at most {MAX_SCORES // len(classes):,} rows"
        )


def positive_class(classes: list[str], first_labels: list[Names], asked: str | None) -> int | None:
    """Of two classes, the one that is looked for. Where their names do not say, the rarer."""
    keys = [key_of(name) for name in classes]
    if asked is not None and key_of(asked) not in keys:
        raise TweetsiftError(f"data.positive_label is {asked!r}; the labels are {listed(classes)}")
    if len(classes) != 2:
        return None
    if asked is not None:
        return keys.index(key_of(asked))
    claims = [_claim(keys[0], keys[1]), _claim(keys[1], keys[0])]
    if claims[0] != claims[1]:
        return claims.index(max(claims))
    sizes = Counter(respell(list(first_labels), classes))
    return min(range(2), key=lambda code: sizes[classes[code],])


def _claim(key: str, other: str) -> tuple[bool, ...]:
    """The signs that `key` is the positive one of the two, strongest first."""
    word, other_word = (re.sub(r"[\W_]+", "", each) for each in (key, other))
    stem = re.escape(word.removeprefix("is"))
    negated = re.fullmatch(rf"(is)?(no[nt]?|un|i[lmnr]|dis)({stem}|{re.escape(word)})", other_word)
    return (
        bool(word and negated) or (key, other) in _PAIRS,
        word.startswith("on") and other_word == f"off{word[2:]}",
        bool(re.match(r"no[nt]?[ _-]", other)),
        key in _SOUGHT,
        other in _REST,
    )
