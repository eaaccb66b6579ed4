"""Pretrained token vectors, one row for each token number."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tweetsift.core import paths
from tweetsift.core.arrays import Floats, Ints
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.progress import tracked
from tweetsift.families.lstm.sequences import FIRST_TOKEN, UNKNOWN
from tweetsift.families.lstm.settings import Sequences
from tweetsift.pretrained.source import Source
from tweetsift.pretrained.weights import read_weights


def hub_table(source: Source, dimensions: int) -> Floats:
    """A transformer's input vectors, cut to their main directions to make the LSTM cheaper."""
    found = read_weights(source, "word_embeddings.weight")
    if len(found) != 1:
        raise TweetsiftError(
            f"sequences.model: {source.model} has no BERT-like table of token vectors"
        )
    (table,) = found.values()
    table = table - table.mean(axis=0)
    directions = np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :dimensions]
    reduced = table @ directions
    # The spread of GloVe's vectors, so that the same learning rates suit both.
    reduced *= 0.5 / reduced.std()
    return np.pad(reduced, [(FIRST_TOKEN, 0), (0, 0)])


def glove_table(words: list[str], settings: Sequences) -> Floats:
    """Words that GloVe lacks get zeros. A capitalised word falls back on its lower-case form."""
    path = _glove_file(settings.glove_file)
    wanted = {form.encode() for word in words for form in (word, word.lower())}
    vectors: dict[str, Floats] = {}
    width = 0
    try:
        for number, line in enumerate(
            tracked(_lines(path, settings.dimensions), "GloVe", "words"), 1
        ):
            word, _, values = line.removeprefix(b"\xef\xbb\xbf").partition(b" ")
            # word2vec's text format differs only in a first line that gives the sizes.
            if not line.strip() or (number == 1 and len(values.split()) == 1):
                continue
            width = width or len(values.split())
            # A few of Stanford's "words" hold spaces, and are longer than any real line.
            if word in wanted and len(numbers := values.split()) <= width:
                vectors.setdefault(word.decode(), _vector(numbers, width, f"{path}, line {number}"))
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TweetsiftError(f"{path} is damaged: {error}") from None
    if not vectors:
        raise TweetsiftError(f"{path} has a vector for none of the words; is it a GloVe file?")
    table = np.zeros((FIRST_TOKEN + len(words), width), np.float32)
    for row, text in enumerate(words, FIRST_TOKEN):
        table[row] = vectors.get(text, vectors.get(text.lower(), 0))
    return table


def coverage(table: Floats, sequences: Ints) -> dict[str, float]:
    has_vector = np.abs(table).sum(axis=1) > 0
    return {
        "words": round(float(has_vector[FIRST_TOKEN:].mean()), 4),
        "tokens": round(float(has_vector[sequences[sequences > UNKNOWN]].mean()), 4),
    }


def _vector(numbers: list[bytes], width: int, place: str) -> Floats:
    try:
        return np.asarray_chkfinite([float(n) for n in numbers], np.float32).reshape(width)
    except ValueError:
        raise TweetsiftError(f"{place}: expected a word and {width} numbers") from None


def _glove_file(name: str | None) -> Path:
    files = sorted(path for path in paths.GLOVE.glob("*") if path.suffix in {".txt", ".gz", ".zip"})
    matching = [path for path in files if name in {None, path.name, path.as_posix()}]
    if not files:
        raise TweetsiftError(
            f"put a GloVe .txt, .gz or .zip file in {paths.GLOVE}/; its README says where from"
        )
    if len(matching) != 1:
        names = ", ".join(path.name for path in files)
        raise TweetsiftError(
            f"set sequences.glove_file to one of the files in {paths.GLOVE}/: {names}"
        )
    return matching[0]


def _lines(path: Path, dimensions: int) -> Iterator[bytes]:
    if path.suffix != ".zip":
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from file
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".txt") and "/." not in name]
        chosen = names if len(names) == 1 else [n for n in names if f".{dimensions}d." in n]
        if len(chosen) != 1:
            raise TweetsiftError(
                f"set sequences.dimensions to match one of the files in {path}: {', '.join(names)}"
            )
        with archive.open(chosen[0]) as member:
            yield from member
