"""Read only the wanted columns of a Parquet file. The fields of a struct get dotted names."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from tweetsift.files.cells import as_glimpse
from tweetsift.files.packing import damage_named
from tweetsift.files.source import SAMPLE_ROWS, Chunk, Context, Request, Source


class ParquetSource(Source):
    """Its chunks hold Arrow arrays."""

    def __init__(self, file: IO[bytes], context: Context) -> None:
        self.context = context
        with damage_named(context.path):
            self._file = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            schema = self._file.schema_arrow
            # For each column, the name of the outermost one that it is part of.
            self._outer = [
                field.name
                for field in schema
                for _ in _flat(pa.schema([field]).empty_table()).columns
            ]
            self._stored = _flat(schema.empty_table()).column_names
            self._index = _range_index(schema, self._file.metadata.num_rows)
        self.names = [*self._stored, *self._index]
        first = next(self.chunks(Request(list(range(len(self.names))), SAMPLE_ROWS)), None)
        columns = [map(as_glimpse, python_values(array)) for array in first[1]] if first else []
        self.sample = [list(row) for row in zip(*columns, strict=True)]

    def chunks(self, request: Request) -> Iterator[Chunk]:
        places = request.places
        outer = {self._outer[place] for place in places if place < len(self._outer)}
        present = [place for place, name in enumerate(self._outer) if name in outer]
        wanted, done = list(dict.fromkeys(self._outer[place] for place in present)), 0
        with damage_named(self.context.path):
            for batch in self._file.iter_batches(request.size, columns=wanted):
                table, end = _flat(pa.Table.from_batches([batch])), done + batch.num_rows
                named = dict(zip(table.column_names, table.columns, strict=True))
                named |= {name: pa.array(ids[done:end]) for name, ids in self._index.items()}
                yield range(done + 1, end + 1), [named[self.names[place]] for place in places]
                done = end


def python_values(array: Any) -> list[Any]:
    try:
        return list(array.to_pylist())
    except ValueError, OverflowError, pa.ArrowException:
        return [_python_value(scalar) for scalar in array]


def _python_value(scalar: Any) -> Any:
    """Arrow holds text that is not UTF-8, and dates that are beyond Python's."""
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return scalar.as_buffer().to_pybytes() if hasattr(scalar, "as_buffer") else None
    except ValueError, OverflowError, pa.ArrowException:
        return None


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _range_index(schema: pa.Schema, rows: int) -> dict[str, range]:
    """pandas keeps an index of evenly spaced numbers only in the file's metadata."""
    try:
        found = {
            str(index["name"]): range(index["start"], index["stop"], index["step"])
            for index in (schema.pandas_metadata or {}).get("index_columns", [])
            if isinstance(index, dict) and index["name"] not in [None, *schema.names]
        }
    except ValueError, KeyError, TypeError:
        return {}
    # Other tools pass the metadata on when they filter or split the rows.
    return {name: ids for name, ids in found.items() if len(ids) == rows}
