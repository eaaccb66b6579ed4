"""Clean whole columns of text with Arrow's kernels. Training and prediction both come here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.tokens import all_bytes, split_words
from tweetsift.text import repair, typography
from tweetsift.text.english import CONTRACTIONS
from tweetsift.text.steps import Steps
from tweetsift.text.words import word_cleaner

URL = r"(?i:https?://\S*|\bwww\.\S+)"
MENTION = r"\B@\w+"
_TAG = r"</?[A-Za-z][^<>]*>"
_EMOJI = r"[\p{So}\x{1F000}-\x{1FAFF}\x{FE0F}\x{200D}\x{20E3}]"
_NUMBER = r"\d+(?:[.,:]\d+)*"
_WIDE_PUNCTUATION = r"\p{P}\p{Sm}\p{Sc}"
_PUNCTUATION = f"[{_WIDE_PUNCTUATION}[:punct:]]"
_APOSTROPHES = "'’"
_SPACE = pa.scalar(" ")

type Step = Callable[[pa.Array], pa.Array]


@dataclass(frozen=True)
class _Rule:
    """Arrow compiles a pattern on every call, which for one text is most of the work."""

    pattern: str
    replacement: str
    # Cheap to look for, and one of them is in every match.
    signs: tuple[bytes, ...] = (b"",)

    def __call__(self, texts: pa.Array) -> pa.Array:
        held = all_bytes(texts)
        if not any(sign in held for sign in self.signs):
            return texts
        # Unicode's classes are slow to compile, and add nothing to [:punct:] within ASCII.
        pattern = self.pattern.replace(_WIDE_PUNCTUATION, "") if held.isascii() else self.pattern
        return pc.replace_substring_regex(texts, pattern, self.replacement)


class Cleaner:
    def __init__(self, settings: Steps) -> None:
        self.settings = settings
        self._steps = list(_steps(settings))

    def __call__(self, texts: pa.Array) -> pa.Array:
        for step in self._steps:
            texts = step(texts)
        return texts


def _steps(settings: Steps) -> Iterator[Step]:
    if settings.mojibake:
        yield partial(_beyond_ascii, repair.MOJIBAKE, repair.fix_mojibake)
    if settings.html:
        yield _Rule(_TAG, " ", (b"<",))
        yield _unescape
    if settings.typography:
        yield partial(_beyond_ascii, typography.UNUSUAL, typography.fold)
    yield from _rule(URL, settings.urls, " http ", signs=(b"://", b"ww.", b"wW.", b"Ww.", b"WW."))
    yield from _rule(MENTION, settings.mentions, "@user", signs=(b"@",))
    if settings.contractions:
        yield from (_Rule(*rule, tuple(map(str.encode, _APOSTROPHES))) for rule in CONTRACTIONS)
    if settings.lowercase:
        yield pc.utf8_lower
    yield from _rule(_EMOJI, settings.emoji)
    yield from _rule(_NUMBER, settings.numbers, "0")
    if settings.punctuation == "drop":
        for mark in _APOSTROPHES:
            yield partial(pc.replace_substring, pattern=mark, replacement="")
    yield from _rule(_PUNCTUATION, settings.punctuation)
    if settings.letters_only:
        yield _Rule(r"[^\p{L}\p{M}\s]+", " ")
    if clean_word := word_cleaner(settings):
        yield partial(_each_distinct_word, clean=clean_word)
    if settings.whitespace:
        yield lambda texts: pc.binary_join(split_words(texts), _SPACE)


def _rule(
    pattern: str, action: str, token: str = "", signs: tuple[bytes, ...] = (b"",)
) -> list[_Rule]:
    rules = {
        "token": (pattern, token),
        "separate": (pattern, r" \0 "),
        "drop": (f"(?:{pattern})+", " "),
    }
    return [] if action == "keep" else [_Rule(*rules[action], signs)]


def _beyond_ascii(sign: str, fix: Callable[[str], str], texts: pa.Array) -> pa.Array:
    plain = pc.string_is_ascii(texts)
    if not plain.false_count:
        return texts
    others = pc.invert(plain)
    signed = pc.match_substring_regex(texts.filter(others), sign)
    return _where(texts, pc.replace_with_mask(others, others, signed), fix)


def _unescape(texts: pa.Array) -> pa.Array:
    if b"&" not in all_bytes(texts):
        return texts
    return _where(texts, pc.match_substring(texts, "&"), repair.unescape)


def _where(texts: pa.Array, needed: pa.Array, fix: Callable[[str], str]) -> pa.Array:
    fixed = pa.array([fix(text) for text in texts.filter(needed).to_pylist()], pa.string())
    return pc.replace_with_mask(texts, needed, fixed)


def _each_distinct_word(texts: pa.Array, clean: Callable[[str], str]) -> pa.Array:
    words = split_words(texts)
    coded = words.flatten().dictionary_encode()
    cleaned = pa.array([clean(word) for word in coded.dictionary.to_pylist()], pa.string())
    return pc.binary_join(pa.ListArray.from_arrays(words.offsets, cleaned.take(coded.indices)), " ")
