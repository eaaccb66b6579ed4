"""Progress for long steps, on standard error. Short ones stay silent."""

import sys
import threading
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

# tqdm's own lock is a system semaphore, which Python reports as leaked when a stage ends.
tqdm.set_lock(threading.RLock())


def bar(what: str, unit: str, total: int | None = None) -> tqdm[Any]:
    # A log file keeps every update, so it gets few.
    seconds = 0.5 if sys.stderr.isatty() else 15
    return tqdm(desc=what, unit=f" {unit}", total=total, delay=2, mininterval=seconds, leave=False)


def tracked[T](items: Iterable[T], what: str, unit: str, total: int | None = None) -> Iterable[T]:
    with bar(what, unit, total) as progress:
        for item in items:
            yield item
            progress.update()
