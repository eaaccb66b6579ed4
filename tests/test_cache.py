import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import Workspace

from tweetsift import TweetsiftError
from tweetsift.core.cache import TextCache

KILLED_WHILE_WRITING = """
import os, pathlib
from tweetsift.core.cache import TextCache

class Fatal(dict):
    def items(self):
        yield from ((str(n), bytes(50_000)) for n in range(200))
        os.kill(os.getpid(), 9)

TextCache(pathlib.Path()).put("maker", Fatal())
"""


def test_results_are_kept_by_maker_and_text(tmp_path):
    cache = TextCache(tmp_path)
    cache.put("one", {"a": b"1", "é": b"2"})
    assert cache.get("one", ["é", "b", "a"]) == [b"2", None, b"1"]
    assert cache.get("two", ["a"]) == [None]


def test_data_that_outgrows_the_cache_still_finds_much_of_itself(tmp_path):
    cache, found = TextCache(tmp_path, max_bytes=2**20), 0
    for batch in [*range(30)] * 2:
        texts = [f"{batch} {n}" for n in range(20)]
        missing = [t for t, result in zip(texts, cache.get("m", texts), strict=True) if not result]
        found += len(texts) - len(missing)
        cache.put("m", dict.fromkeys(missing, bytes(2000)))
    assert 100 < found < 600
    assert (tmp_path / "texts.sqlite").stat().st_size < 1.2 * 2**20


def test_a_kill_in_a_write_loses_only_that_write(tmp_path):
    cache = TextCache(tmp_path)
    cache.put("maker", {"kept": b"1"})
    killed = Workspace(tmp_path).attempt("python", "-c", KILLED_WHILE_WRITING)
    assert killed.returncode == -signal.SIGKILL
    assert (tmp_path / "texts.sqlite").stat().st_size > 2**20
    assert cache.get("maker", ["kept", "0"]) == [b"1", None]


def test_writers_at_once_lose_nothing(tmp_path):
    cache, texts = TextCache(tmp_path), [str(n) for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: cache.put("maker", {text: text.encode()}), texts))
    assert cache.get("maker", texts) == [text.encode() for text in texts]


def test_a_damaged_cache_says_that_it_can_be_deleted(tmp_path):
    (tmp_path / "texts.sqlite").write_text("not a database" * 100)
    with pytest.raises(TweetsiftError, match="safe to delete"):
        TextCache(tmp_path).get("maker", ["a"])
