"""Read standard input or a named pipe, and hand over its rows as soon as they arrive."""

import gc
import io
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.columns import names_a
from tweetsift.files.reading import Reading
from tweetsift.files.tables import Table, is_readable, open_stream
from tweetsift.files.writing import printable

STARTS_AS_JSON = re.compile(r'\ufeff?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
# Input is plentiful while at least this many items come in each pause of this many seconds.
_PLENTY, _PAUSE = 50, 0.001


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def open_pipe(
    path: Path | None, reading: Reading, names: Iterable[str], columns_named: bool
) -> Table:
    """Standard input if `path` is None. `names` are the columns that a header may hold."""
    name = "standard input" if path is None else str(path)
    # The file is never closed, as that would wait for the thread that may still be reading it.
    file = io.BufferedReader(io.FileIO(path or sys.stdin.fileno(), closefd=path is not None))
    if file.isatty():
        tell("Type one text to a line, and Ctrl-D to finish.")
    start = file.peek()
    if not (reading.format or reading.delimiter or (path and is_readable(path))):
        form = _format_of(start.decode(errors="replace"), name, columns_named)
        reading = replace(reading, format=form)
    # Rows that wait in the queue set off collections, which need not go through the libraries.
    gc.freeze()
    # A terminal can be read past its end, which would take a second Ctrl-D.
    return open_stream(file if start else io.BytesIO(), name, reading, names, tell, as_arrived)


def _format_of(start: str, name: str, columns_named: bool) -> str | None:
    if found := STARTS_AS_JSON.match(start):
        if found[1]:
            raise TweetsiftError(
                f"{name} holds a JSON array; name its file, or send one record to a line"
            )
        tell(f"Reading {name} as JSON Lines; with --format lines, each line would be a text")
        return "jsonl"
    if columns_named:
        return "csv"
    cells = re.split(r"[,;\t]", start.partition("\n")[0])
    if len(cells) > 1 and any(names_a("text", cell) for cell in cells):
        tell(f"Each line of {name} is taken for one text; if it is a table, add --format csv")
    return None


def as_arrived[T](items: Iterator[T], most: int) -> Iterator[list[T]]:
    """Wait for one item, and give it with all the others that are ready.

    A thread reads ahead. Plentiful input is read in turns with its use, a full group at a time,
    because two busy threads would keep waiting for each other's hold on the GIL.
    """
    ready: SimpleQueue[Any] = SimpleQueue()
    room = threading.Event()

    def read_ahead() -> None:
        try:
            for item in items:
                ready.put(item)
                while ready.qsize() >= most:
                    room.wait()
                    room.clear()
            ready.put(StopIteration())
        except Exception as error:
            ready.put(error)

    threading.Thread(target=read_ahead, daemon=True).start()
    while True:
        group = [ready.get()]
        enough = 0
        while enough <= ready.qsize() < most:
            enough = ready.qsize() + _PLENTY
            time.sleep(_PAUSE)
        group += [ready.get() for _ in range(min(ready.qsize(), most - 1))]
        ending = group.pop() if isinstance(group[-1], Exception) else None
        if group:
            yield group
        room.set()
        if isinstance(ending, StopIteration):
            return
        if ending:
            raise ending
