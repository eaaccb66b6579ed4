"""Undo what happened to a text on its way here: wrong decoding and HTML escapes."""

import html
import re
from functools import lru_cache

# A cheap sign that a text needs the slow repair.
MOJIBAKE = r"[\x80-\x9f]|[ÂÃÄÅÌÐÑØÙàâãåð][^\x00-\x7f]"
_ENTITY = re.compile(r"&(?:amp;)*(#?[0-9A-Za-z]{1,32});")

# UTF-8 read as Windows-1252, saved as Mac Roman and read as Latin-1, which ftfy does not undo.
_THROUGH_A_MAC = re.compile(r"\x89Û[\x80-\xff]|[åÌ][\x80-\xff]")


def fix_mojibake(text: str) -> str:
    import ftfy

    # The last byte of an ellipsis did not survive that journey.
    text = _THROUGH_A_MAC.sub(_undo_mac, text.replace("\x89Û_", "…").replace("\x89Û\x9d", "”"))
    return ftfy.fix_encoding(text).encode(errors="replace").decode()


def _undo_mac(match: re.Match[str]) -> str:
    try:
        return match[0].encode("latin-1").decode("mac_roman").encode("cp1252").decode()
    except UnicodeError:
        return match[0]


def unescape(text: str) -> str:
    # html.unescape alone would also rewrite "this&nothing", which has no semicolon.
    return _ENTITY.sub(lambda match: _character(match[1]), text)


@lru_cache(1024)
def _character(entity: str) -> str:
    return html.unescape(f"&{entity};")
