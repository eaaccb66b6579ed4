"""A family's part of the `clean` section of params.yaml."""

from typing import Literal

from tweetsift.core.settings import Name, Section


class Cleaning(Section):
    mojibake: bool = True
    html: bool = True
    typography: bool = True
    urls: Literal["keep", "token", "drop"] = "token"
    mentions: Literal["keep", "token", "drop"] = "token"
    emoji: Literal["keep", "separate", "drop"] = "keep"
    contractions: bool = False
    lowercase: bool = False
    numbers: Literal["keep", "token", "drop"] = "keep"
    punctuation: Literal["keep", "separate", "drop"] = "keep"
    letters_only: bool = False
    tokenize: bool = False
    spelling: bool = False
    stop_words: bool = False
    keep_words: list[Name] = []
    lemmatize: bool = False
    stem: Literal["none", "porter", "snowball"] = "none"
    whitespace: bool = True
