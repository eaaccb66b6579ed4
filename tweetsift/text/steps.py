"""The cleaning steps as a saved model records them.

A step's meaning never changes. New behaviour is a new step that is off by default here, so that
older models, which do not name it, clean as they always did.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Steps:
    mojibake: bool = False
    html: bool = False
    typography: bool = False
    urls: str = "keep"
    mentions: str = "keep"
    emoji: str = "keep"
    contractions: bool = False
    lowercase: bool = False
    numbers: str = "keep"
    punctuation: str = "keep"
    letters_only: bool = False
    tokenize: bool = False
    spelling: bool = False
    stop_words: bool = False
    keep_words: Sequence[str] = ()
    lemmatize: bool = False
    stem: str = "none"
    whitespace: bool = False
