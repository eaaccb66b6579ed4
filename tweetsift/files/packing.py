"""Get at a file's bytes, through any compression."""

import bz2
import gzip
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError

MAX_UNPACKED_BYTES = 4 * 2**30

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: BufferedReader(pa.CompressedInputStream(file, "zstd")),
}
PACKED_SUFFIXES = {".zip", *_DECOMPRESSORS}
_ARCHIVED_POSTS = re.compile(r"(.*/)?data/tweets?(-part\d+)?\.js")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, pa.ArrowException)


class Packed:
    """A file that may be compressed. `suffix` is that of what it holds."""

    def __init__(self, path: Path) -> None:
        if path.is_fifo() or path.is_char_device():
            raise TweetsiftError(f"{path} is a pipe; save it as a file first")
        self.path, self._packing = path, path.suffix.lower()
        self._name = path.stem if self._packing in _DECOMPRESSORS else path.name
        if self._packing == ".zip":
            with path.open("rb") as file, damage_named(path), zipfile.ZipFile(file) as archive:
                names = files_in(archive)
            if len(names) != 1:
                raise TweetsiftError(
                    f"{path} holds {len(names)} files; unzip it and name one of them"
                )
            self._name = names[0]
        self.suffix = PurePosixPath(self._name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """From the top, to be read straight through."""
        with self.path.open("rb") as file, damage_named(self.path), ExitStack() as stack:
            if self._packing == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                yield stack.enter_context(archive.open(self._name))
            elif self._packing in _DECOMPRESSORS:
                yield stack.enter_context(_DECOMPRESSORS[self._packing](file))
            else:
                yield file

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        if self._packing not in PACKED_SUFFIXES:
            with self.path.open("rb") as file:
                yield file
            return
        # Each step back in a compressed file would unpack it again from the top.
        with tempfile.TemporaryFile() as copy:
            for block in self._blocks():
                copy.write(block)
                if copy.tell() > MAX_UNPACKED_BYTES:
                    raise TweetsiftError(f"{self.path} unpacks to more than 4 GiB; unpack it first")
            copy.seek(0)
            yield copy

    def _blocks(self) -> Iterator[bytes]:
        with self.open() as file:
            while block := file.read(2**20):
                yield block


@contextmanager
def damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    # zipfile raises the last two for a header that names no known method, or no valid name.
    except (*_DAMAGE, NotImplementedError, UnicodeDecodeError) as error:
        cause = " ".join(str(error).split())
        raise TweetsiftError(f"{path} is damaged, or is not what its name says: {cause}") from None


def files_in(archive: zipfile.ZipFile) -> list[str]:
    """Without the folders and hidden files that archivers add. Of an X archive, only the posts."""
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise TweetsiftError(f"{archive.filename} needs a password; unzip it first")
    names = [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    return list(filter(_ARCHIVED_POSTS.fullmatch, names)) or names
