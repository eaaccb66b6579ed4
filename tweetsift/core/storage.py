"""Files that appear whole or not at all, hold no pickles, and are the same for the same content."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

from tweetsift.core.arrays import Arrays


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        remove(partial)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    with whole(path) as partial:
        partial.mkdir()
        yield partial
        remove(path)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def mark_idle(*paths: Path) -> None:
    """DVC wants every output of a stage, even when the stage's family is switched off."""
    for path in paths:
        if path.suffix == ".parquet":
            write_table(path, pa.table({}))
        elif path.suffix == ".json":
            write_json(path, [])
        else:
            with whole_folder(path) as folder:
                write_text(folder / "idle", "The settings in params.yaml do not use this.\n")


def write_text(path: Path, text: str) -> None:
    with whole(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_table(path: Path, table: pa.Table, notes: object = None) -> None:
    """`notes` travel in the file's metadata, as JSON."""
    with whole(path) as partial:
        pq.write_table(table.replace_schema_metadata({"tweetsift": json.dumps(notes)}), partial)


def read_table(path: Path) -> pa.Table:
    with path.open("rb") as file:
        return pq.ParquetFile(file).read()


def read_column(path: Path, name: str) -> pa.Array:
    return column(read_table(path), name)


def notes_of(table: pa.Table) -> Any:
    return json.loads(table.schema.metadata[b"tweetsift"])


def column(table: pa.Table, name: str) -> pa.Array:
    return table[name].combine_chunks()


def write_arrays(path: Path, arrays: Arrays) -> None:
    # safetensors writes the raw buffer, whatever its strides.
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with whole(path) as partial:
        partial.write_bytes(safetensors.numpy.save(contiguous))


def read_arrays(path: Path) -> Arrays:
    return safetensors.numpy.load_file(path)


def to_columns(matrices: Arrays) -> dict[str, pa.Array]:
    return {
        name: pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
        for name, matrix in matrices.items()
    }


def to_matrices(table: pa.Table) -> Arrays:
    return {
        field.name: np.asarray(column(table, field.name).flatten()).reshape(
            -1, field.type.list_size
        )
        for field in table.schema
        if pa.types.is_fixed_size_list(field.type)
    }


def write_matrices(path: Path, matrices: Arrays) -> None:
    write_table(path, pa.table(to_columns(matrices)))


def read_matrices(path: Path) -> Arrays:
    return to_matrices(read_table(path))
