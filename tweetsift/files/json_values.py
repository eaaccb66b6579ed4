"""Stream the values of a JSON Lines file, or the items of a JSON array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.decoding import MAX_LINE
from tweetsift.files.source import Context

# The line on which a value starts, and the value.
type Value = tuple[int, Any]

BLOCK = 2**20
MAX_DEPTH = 100
TOO_DEEP = f"JSON may be nested at most {MAX_DEPTH} levels deep"
# An X archive's files are scripts that give one array a name.
ASSIGNMENT = re.compile(r"\s*(window|Grailbird)\.[\w.]+\s*=")

# Numbers stay as written, so that long ids survive.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
_SPACE = re.compile(r"[\s\ufeff]*")


def line_values(lines: Iterable[str], context: Context) -> Iterator[Value]:
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        try:
            # Files that were joined keep their byte-order marks.
            value = _DECODER.decode(line.lstrip("\ufeff").strip() or "{}")
        except RecursionError:
            context.bad_row(number, TOO_DEEP)
        except ValueError:
            other_way = "" if context.streamed else "; if records span rows, use --format json"
            context.bad_row(number, "not one JSON object to a row" + other_way)
        else:
            yield number, value


def document_values(blocks: Iterator[str], context: Context) -> Iterator[Value]:
    """The items of each array, and each value that stands by itself, however they are laid out."""
    scanner = _Scanner(blocks, context)
    while scanner.peek():
        if not scanner.skip("["):
            yield scanner.value()
        elif not scanner.skip("]"):
            yield from _items(scanner)
        scanner.skip(";")


def _items(scanner: _Scanner) -> Iterator[Value]:
    while True:
        bare_text = scanner.peek() == '"'
        line, value = scanner.value()
        yield line, {"text": value} if bare_text else value
        if scanner.skip("]"):
            return
        if not scanner.skip(","):
            scanner.refuse("not valid JSON: the array is cut short, or lacks a comma")


class _Scanner:
    """Holds little more of the file than the value that is being read."""

    def __init__(self, blocks: Iterator[str], context: Context) -> None:
        self._blocks, self._context = blocks, context
        self._text, self._at, self._line = next(blocks, ""), 0, 1
        if assignment := ASSIGNMENT.match(self._text):
            self._advance(assignment.end())

    def peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._advance(space.end())
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> Value:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                self.refuse(TOO_DEEP)
            except json.JSONDecodeError as error:
                self._go_on_after(error)
            else:
                line = self._line
                self._advance(end)
                return line, value

    def refuse(self, problem: str) -> NoReturn:
        raise TweetsiftError(f"{self._context.path}, row {self._line}: {problem}")

    def _go_on_after(self, error: json.JSONDecodeError) -> None:
        """An error at the end of what has been read may only mean that the value goes on."""
        at_end = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16
        if at_end and len(self._text) - self._at > MAX_LINE:
            self.refuse(
                f"a JSON record may have at most {MAX_LINE:,} characters; "
                "save the rows as an array, or one to a line"
            )
        if not (at_end and self._read_more()):
            self._advance(error.pos)
            self.refuse(f"not valid JSON ({error.msg.removesuffix(' at').lower()})")

    def _read_more(self) -> bool:
        block = next(self._blocks, "")
        if block:
            self._text, self._at = self._text[self._at :] + block, 0
        return bool(block)

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to
