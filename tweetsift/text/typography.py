"""Fold the ways of typing one text into its plain form.

Unicode's own folding, NFKC, serves only for chosen ranges. Elsewhere it would spell out emoji such
as ™ and ‼, and take apart Thai vowels and Korean letters.
"""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from string import ascii_uppercase

_STYLED = (
    "\U0001d400-\U0001d7ff"  # bold, italic, script and the other mathematical alphabets
    "\u2102\u210a-\u210e\u2110-\u2112\u2115\u2119-\u211d"  # the letters that those leave out
    "\u2124\u2128\u212c\u212d\u212f-\u2131\u2133\u2134"
    "\u24b6-\u24e9\U0001f130-\U0001f149"  # circled and squared
    "\uff01-\uff9f\uffe0-\uffe6"  # full and half width
    "\ufb00-\ufb06\ufb50-\ufdf9\ufe70-\ufefc"  # ligatures, and the joined shapes of Arabic letters
)
_ACCENTS = "\u0300-\u0331"
_JOINERS = "\u200c\u200d"
_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_INVISIBLE = (
    "\xad\u034f\u180e\u200b\u2060\u2061\u2062\u2063\u2064\ufeff"  # no width
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"  # writing direction
)
_LINES_THROUGH_OR_UNDER = "\u0332\u0333\u0335\u0336\u0337"


def _lookalike_letters() -> dict[str, str]:
    """Styles that NFKC does not know."""
    found = {}
    for letter in ascii_uppercase:
        for style in ("NEGATIVE CIRCLED", "NEGATIVE SQUARED"):
            found[unicodedata.lookup(f"{style} LATIN CAPITAL LETTER {letter}")] = letter
        # There is no small capital X.
        with suppress(KeyError):
            found[unicodedata.lookup(f"LATIN LETTER SMALL CAPITAL {letter}")] = letter.lower()
    return found


_PLAIN = (
    _lookalike_letters()
    | dict.fromkeys(_SPACES, " ")
    | dict.fromkeys(_INVISIBLE + _LINES_THROUGH_OR_UNDER, "")
    | dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f", '"')
)
_REPLACED = "".join(_PLAIN)

# A cheap sign that a text needs folding.
UNUSUAL = f"[{_STYLED}{_REPLACED}{_ACCENTS}{_JOINERS}]"

# These boxed letters are emoji when U+FE0F follows them.
_BOXED_EMOJI = "\u24c2\U0001f170\U0001f171\U0001f17e\U0001f17f"
_FOLDABLE = re.compile(f"(?:(?![{_BOXED_EMOJI}]\ufe0f)[{_STYLED}{_REPLACED}])+")
_TABLE = str.maketrans(_PLAIN)
# Joiners shape emoji and Persian and Indic words. After a Latin letter they do nothing.
_IDLE_JOINERS = re.compile(f"(?<![^\0-\u024f])[{_JOINERS}]+")
_BEYOND_ASCII = re.compile("[^\0-\x7f]+")
_ACCENTED = re.compile(f".[{_ACCENTS}]+")


def fold(text: str) -> str:
    text = _BEYOND_ASCII.sub(lambda run: _fold_run(run[0]), text)
    if unicodedata.is_normalized("NFC", text):
        return text
    return _ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)


@lru_cache(1024)
def _fold_run(run: str) -> str:
    run = _FOLDABLE.sub(lambda odd: unicodedata.normalize("NFKC", odd[0].translate(_TABLE)), run)
    return _IDLE_JOINERS.sub("", run)
