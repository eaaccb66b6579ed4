"""Costly results, kept by text. SQLite makes it safe against kills and against two runs at once."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError

MAX_BYTES = 8 * 2**30
_WAIT_SECONDS = 600
# Keys are hashes, so those that follow a random one are a random choice.
_DROP_SOME = """DELETE FROM results WHERE key IN
    (SELECT key FROM results WHERE key >= ? ORDER BY key LIMIT 20)"""


@dataclass(frozen=True)
class TextCache:
    folder: Path
    max_bytes: int = MAX_BYTES

    @classmethod
    def of_workspace(cls) -> Self:
        return cls(Path(os.environ.get("TWEETSIFT_CACHE") or paths.ENCODER_CACHE))

    def get(self, maker: str, texts: list[str]) -> list[bytes | None]:
        """`maker` must change whenever the result for a text would."""
        with self._database() as database:
            query = "SELECT value FROM results WHERE key = ?"
            rows = (database.execute(query, [_key(maker, text)]).fetchone() for text in texts)
            return [row and row[0] for row in rows]

    def put(self, maker: str, results: dict[str, bytes]) -> None:
        """Results chosen at random make room for the new.

        Runs read texts in the same order, so dropping the oldest would drop each just before use.
        """
        entries = ((_key(maker, text), value) for text, value in results.items())
        with self._database() as database, database:
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", entries)
            while _bytes_used(database) > self.max_bytes:
                database.execute(_DROP_SOME, [os.urandom(32)])

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        if not (self.folder / ".gitignore").exists():
            # A workspace may have kept a .gitignore of its own that does not name this folder.
            storage.write_text(self.folder / ".gitignore", "*\n")
        try:
            with closing(
                sqlite3.connect(self.folder / "texts.sqlite", timeout=_WAIT_SECONDS)
            ) as database:
                database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, value BLOB)")
                yield database
        except sqlite3.Error as error:
            raise TweetsiftError(
                f"cannot use the cache in {self.folder} ({error}); it is safe to delete"
            ) from None


def _key(maker: str, text: str) -> bytes:
    return hashlib.sha256(f"{maker}\0{text}".encode()).digest()


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
