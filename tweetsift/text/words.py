"""Cleaning steps that depend only on the word. Each imports its library only when it is on."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from importlib.resources import files

from tweetsift.text.english import STOP_WORDS
from tweetsift.text.steps import Steps

type Step = Callable[[str], str]

_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_LONGEST_WORD = 40
_REMEMBERED_WORDS = 200_000


def word_cleaner(settings: Steps) -> Step | None:
    """One function of a space-free piece of text, or None if no such step is on."""
    steps = _steps(settings)
    if not (steps or settings.tokenize):
        return None
    tokenize = _tokenizer() if settings.tokenize else str

    def clean_letters(match: re.Match[str]) -> str:
        word = match[0]
        for step in steps:
            if 0 < len(word) <= _LONGEST_WORD:
                word = step(word)
        return word

    @lru_cache(_REMEMBERED_WORDS)
    def clean(piece: str) -> str:
        return _LETTERS.sub(clean_letters, tokenize(piece))

    return clean


def _steps(settings: Steps) -> list[Step]:
    steps: list[Step] = []
    if settings.spelling:
        steps.append(_speller())
    if settings.stop_words:
        dropped = STOP_WORDS - {_plain(word) for word in settings.keep_words}
        steps.append(lambda word: "" if _plain(word) in dropped else word)
    if settings.lemmatize:
        import simplemma

        lemma = partial(simplemma.lemmatize, lang="en")
        # simplemma capitalises names, which would undo `lowercase`.
        steps.append(lambda word: lemma(word).lower() if word.islower() else lemma(word))
    if settings.stem != "none":
        from nltk.stem import PorterStemmer, SnowballStemmer

        stemmer = PorterStemmer() if settings.stem == "porter" else SnowballStemmer("english")
        steps.append(stemmer.stem)
    return steps


def _plain(word: str) -> str:
    return word.lower().replace("'", "").replace("’", "")


def _tokenizer() -> Step:
    from nltk.tokenize import TweetTokenizer

    tokenize = TweetTokenizer().tokenize
    return lambda piece: " ".join(tokenize(piece))


@cache
def _speller() -> Step:
    from symspellpy import SymSpell, Verbosity

    # Two edits would turn most names and slang into unrelated words.
    speller = SymSpell(max_dictionary_edit_distance=1)
    dictionary = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    speller.load_dictionary(str(dictionary), 0, 1, encoding="utf-8-sig")

    def correct(word: str) -> str:
        if len(word) < 4 or not (word.isascii() and word.isalpha()):
            return word
        found = speller.lookup(word, Verbosity.TOP, include_unknown=True, transfer_casing=True)
        return str(found[0].term)

    return correct
