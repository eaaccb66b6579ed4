"""Files with one text to a line, with or without labels. A row's number is its line's."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from tweetsift.files.cells import LABEL_JOINER
from tweetsift.files.source import Chunk, Context, Request, Source

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def _fasttext(line: str) -> list[str]:
    labels = FASTTEXT_LABEL.findall(line)
    return [FASTTEXT_LABEL.sub("", line).strip(), LABEL_JOINER.join(labels)]


def _label_first(line: str) -> list[str]:
    label, text, *_ = *line.split(maxsplit=1), "", ""
    return [text, label]


LINE_FORMATS: dict[str, Callable[[str], list[str]]] = {
    "lines": lambda line: [line],
    "fasttext": _fasttext,
    "label-first": _label_first,
}


class LineSource(Source):
    def __init__(self, lines: Iterable[str], form: str, context: Context) -> None:
        self.context, self.sample = context, []
        self.names = ["text"] if form == "lines" else ["text", "label"]
        self._rows = self._split(iter(lines), LINE_FORMATS[form])

    def chunks(self, request: Request) -> Iterator[Chunk]:
        return self._in_chunks(self._rows, request.places, request.size)

    def _split(
        self, lines: Iterator[str], split: Callable[[str], list[str]]
    ) -> Iterator[list[str]]:
        header = list(islice(lines, 1 if self.context.reading.header else 0))
        self.context.gaps += len(list(filter(None, header)))
        for line in filter(None, lines):
            yield split(line.rstrip("\r\n"))
