"""Hand each JSON value to the adapter that knows its shape, and flatten what comes back."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from tweetsift.files.columns import names_a
from tweetsift.files.json_values import MAX_DEPTH, TOO_DEEP, Value
from tweetsift.files.reading import TOOLS
from tweetsift.files.source import Context
from tweetsift.files.tools import doccano, label_studio, prodigy, spacy, x
from tweetsift.files.tools.entry import Adapter, Entry, Record, objects

_ADAPTERS: dict[str, Adapter] = {
    "label-studio": label_studio.adapt,
    "prodigy": prodigy.adapt,
    "spacy": spacy.adapt,
    "doccano": doccano.adapt,
    "x": x.adapt,
}
# Every field below a long name would repeat it.
_MAX_NAME = 1000


def entries_of(values: Iterable[Value], context: Context) -> Iterator[Entry]:
    tool = context.reading.format if context.reading.format in TOOLS else None
    adapters = [adapt for name, adapt in _ADAPTERS.items() if tool in {None, name}]
    for line, value in values if context.streamed else _unwrapped(values, adapters, context):
        records = [value] if isinstance(value, dict) else _records_in(value)
        if records is None:
            context.bad_row(line, "not one JSON object to a row")
            continue
        try:
            entries = [entry for record in records for entry in _adapted(record, adapters)]
            for entry in entries:
                entry.fields, entry.line = _flat(entry.fields), line
        except RecursionError:
            context.bad_row(line, TOO_DEEP)
        else:
            yield from entries


def _adapted(record: Record, adapters: list[Adapter]) -> list[Entry]:
    if not record:
        return [Entry({}, "empty row")]
    for adapt in adapters:
        if entries := adapt(record):
            return entries
    return [Entry(record)]


def _records_in(value: Any) -> list[Record] | None:
    match value:
        # spaCy's examples pair a text with its annotations.
        case [str(text), dict(annotations)]:
            return [{"text": text} | annotations]
        case list() if len(objects(value)) == len(value):
            return objects(value)
    return None


def _unwrapped(
    values: Iterable[Value], adapters: list[Adapter], context: Context
) -> Iterator[Value]:
    """A file that is one object may only be a wrapper around its list of rows."""
    rest = iter(values)
    head = list(islice(rest, 1))
    head += islice((each for each in rest if each[1] != {}), 1) if _may_wrap(head) else []
    if len(head) == 1 and _may_wrap(head) and not any(adapt(head[0][1]) for adapt in adapters):
        line, record = head[0]
        if len(lists := list(filter(None, map(objects, record.values())))) == 1:
            return ((line, each) for each in lists[0])
        if all(map(_is_whole_column, record.values())):
            context.bad_row(
                line, 'not one JSON object to a row (pandas writes that with orient="records")'
            )
    return chain(head, rest)


def _may_wrap(head: list[Value]) -> bool:
    """Whether the first value is an object with no text of its own."""
    return any(
        isinstance(record, dict)
        and record
        and not any(isinstance(v, str) and names_a("text", name) for name, v in record.items())
        for _, record in head
    )


def _is_whole_column(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and all(map(str.isdigit, value)))


def _flat(record: Record, prefix: str = "", depth: int = 1) -> Record:
    """The fields of an object get dotted names. Lists are left as they are."""
    if depth > MAX_DEPTH:
        raise RecursionError
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: Record = {}
    for key, value in record.items():
        name = prefix + key
        if type(value) is not dict or len(name) > _MAX_NAME:
            flat[name] = value
        elif value.keys() == {"choices"}:
            flat[name] = value["choices"]
        else:
            flat |= _flat(value, name + ".", depth + 1)
    return flat
