"""Clean whole columns of text with Arrow's kernels. Training and prediction both come here."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.tokens import split_words
from tweetsift.text import repair, typography
from tweetsift.text.english import CONTRACTIONS
from tweetsift.text.steps import Steps
from tweetsift.text.words import word_cleaner

URL = r"(?i:https?://\S*|\bwww\.\S+)"
MENTION = r"\B@\w+"
_TAG = r"</?[A-Za-z][^<>]*>"
_EMOJI = r"[\p{So}\x{1F000}-\x{1FAFF}\x{FE0F}\x{200D}\x{20E3}]"
_NUMBER = r"\d+(?:[.,:]\d+)*"
_PUNCTUATION = r"[\p{P}\p{Sm}\p{Sc}[:punct:]]"

Rules = list[tuple[str, str]]


class Cleaner:
    def __init__(self, settings: Steps) -> None:
        self.settings = settings
        self._clean_word = word_cleaner(settings)
        self._markup_rules = [
            *_rule(URL, settings.urls, token=" http "),
            *_rule(MENTION, settings.mentions, token="@user"),
            *(CONTRACTIONS if settings.contractions else []),
        ]
        self._character_rules = [
            *_rule(_EMOJI, settings.emoji),
            *_rule(_NUMBER, settings.numbers, token="0"),
            *([("['’]", "")] if settings.punctuation == "drop" else []),
            *_rule(_PUNCTUATION, settings.punctuation),
            *([(r"[^\p{L}\p{M}\s]+", " ")] if settings.letters_only else []),
        ]

    def __call__(self, texts: pa.Array) -> pa.Array:
        if self.settings.mojibake:
            texts = _where(texts, repair.MOJIBAKE, repair.fix_mojibake)
        if self.settings.html:
            texts = _where(_replace(texts, [(_TAG, " ")]), repair.ENTITY, repair.unescape)
        if self.settings.typography:
            texts = _where(texts, typography.UNUSUAL, typography.fold)
        texts = _replace(texts, self._markup_rules)
        if self.settings.lowercase:
            texts = pc.utf8_lower(texts)
        texts = _replace(texts, self._character_rules)
        if self._clean_word:
            texts = _each_distinct_word(texts, self._clean_word)
        return pc.binary_join(split_words(texts), " ") if self.settings.whitespace else texts


def _rule(pattern: str, action: str, token: str = "") -> Rules:
    rules = {
        "token": (pattern, token),
        "separate": (pattern, r" \0 "),
        "drop": (f"(?:{pattern})+", " "),
    }
    return [] if action == "keep" else [rules[action]]


def _replace(texts: pa.Array, rules: Rules) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _where(texts: pa.Array, sign: str, fix: Callable[[str], str]) -> pa.Array:
    needed = pc.match_substring_regex(texts, sign)
    fixed = pa.array([fix(text) for text in texts.filter(needed).to_pylist()], pa.string())
    return pc.replace_with_mask(texts, needed, fixed)


def _each_distinct_word(texts: pa.Array, clean: Callable[[str], str]) -> pa.Array:
    words = split_words(texts)
    coded = words.flatten().dictionary_encode()
    cleaned = pa.array([clean(word) for word in coded.dictionary.to_pylist()], pa.string())
    return pc.binary_join(pa.ListArray.from_arrays(words.offsets, cleaned.take(coded.indices)), " ")
