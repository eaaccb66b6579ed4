"""Turn bytes into lines of text, in the encoding that the user names."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.packing import Packed
from tweetsift.files.source import Context

MAX_LINE = 10_000_000
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class TextFile:
    """A file's lines, from the top each time that they are asked for."""

    def __init__(self, packed: Packed, context: Context) -> None:
        self._packed, self._context = packed, context

    def __iter__(self) -> Iterator[str]:
        with self._packed.open() as file:
            yield from read_lines(file, self._context)

    def blocks(self, size: int) -> Iterator[str]:
        with self._packed.open() as file, _decoded(file, self._context) as text:
            while block := text.read(size):
                if _is_utf16(block):
                    raise UnicodeError
                yield block


def read_lines(file: IO[bytes], context: Context) -> Iterator[str]:
    """Each line with its ending. A bad line is reported, and is then given as an empty string."""
    forgiving, number = context.on_bad_row is not None, 0
    with _decoded(file, context) as text:
        while line := text.readline(MAX_LINE):
            number += 1
            if len(line) == MAX_LINE:
                context.bad_row(number, f"a line may have at most {MAX_LINE:,} characters")
                while line and not line.endswith(("\n", "\r")):
                    line = text.readline(MAX_LINE)
                line = ""
            elif ("\0" in line and _is_utf16(line)) or (
                forgiving and not line.isascii() and _ESCAPED_BYTE.search(line)
            ):
                context.bad_row(number, _wrong_encoding(context))
                line = ""
            yield line


@contextmanager
def _decoded(file: IO[bytes], context: Context) -> Iterator[IO[str]]:
    encoding = context.reading.encoding
    errors = "surrogateescape" if context.on_bad_row else "strict"
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        text = io.TextIOWrapper(file, codec, errors, newline="")
    except LookupError:
        raise TweetsiftError(f"{encoding!r} is not an encoding; try utf-8 or cp1252") from None
    try:
        yield text
    except UnicodeError:
        raise TweetsiftError(f"{context.path} is {_wrong_encoding(context)}") from None
    finally:
        # Whoever opened the file closes it.
        if not file.closed:
            text.detach()


def _is_utf16(text: str) -> bool:
    """UTF-16 with no byte-order mark is valid UTF-8, with a NUL after each letter."""
    return text.count("\0") > len(text) // 4


def _wrong_encoding(context: Context) -> str:
    return (
        f"not {context.reading.encoding} text; name its encoding, such as cp1252 or utf-16, "
        "with --encoding (data.encoding in params.yaml)"
    )
