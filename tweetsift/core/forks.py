"""Make a fork wait for a quiet moment.

A child gets only the thread that forked. A lock that another thread held stays locked for ever, and
a pool of threads has nobody in it. So a fork waits until no other thread is using a model, and
whatever owns threads gives them up first.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Each is called before a fork, when no other thread is inside `no_fork`.
BEFORE_FORK: list[Callable[[], None]] = []

# A waiting fork holds the door, or a stream of overlapping predictions would keep it waiting.
_door = threading.Lock()
_left = threading.Condition(threading.Lock())
_inside: set[int] = set()


@contextmanager
def no_fork() -> Iterator[None]:
    """Any number of threads may be inside at once."""
    thread = threading.get_ident()
    if thread in _inside:
        yield
        return
    try:
        with _door:
            _inside.add(thread)
        yield
    finally:
        with _left:
            _inside.discard(thread)
            _left.notify()


def _close() -> None:
    _door.acquire()
    _left.acquire()
    _left.wait_for(lambda: _inside <= {threading.get_ident()})
    for prepare in BEFORE_FORK:
        prepare()


def _open() -> None:
    _left.release()
    _door.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close, after_in_parent=_open, after_in_child=_open)
