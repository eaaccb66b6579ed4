"""Label Studio's JSON export, and its flat ones: JSON-MIN, CSV and TSV."""

import json
import re
from contextlib import suppress
from typing import Any

from tweetsift.files.cells import as_glimpse
from tweetsift.files.columns import plain
from tweetsift.files.tools.entry import Entry, Record, objects, part

_FLAT_MARKS = {"id", "annotator", "annotation_id"}
BOOKKEEPING = {*_FLAT_MARKS, "created_at", "updated_at", "lead_time", "agreement"}

_KINDS = ("choices", "taxonomy", "rating")
_PRINTED_ANSWER = re.compile(rf'\[?\{{"({"|".join(_KINDS)})":')


def adapt(record: Record) -> list[Entry] | None:
    if record.keys() >= _FLAT_MARKS:
        return [flat_entry(record)]
    # Before version 1.0, annotations were called completions.
    annotations = record.get("annotations", record.get("completions"))
    if not (part(record, "data") and isinstance(annotations, list)):
        return None
    fields = ({"id": record["id"]} if "id" in record else {}) | record["data"]
    task = hash((as_glimpse(record.get("id")), repr(record["data"])))
    entries = [_entry(fields, task, annotation) for annotation in objects(annotations)]
    return entries or [Entry(fields, "not annotated", task)]


def _entry(fields: Record, task: int, annotation: Record) -> Entry:
    answers = {
        as_glimpse(result.get("from_name")): answer
        for result in objects(annotation.get("result"))
        # An answer with a start is about a span, and not about the whole text.
        if "start" not in part(result, "value")
        and (answer := _answer(part(result, "value"))) is not None
    }
    cancelled = annotation.get("was_cancelled") or annotation.get("skipped")
    return Entry(
        fields | answers,
        skip="skipped by the annotator" if cancelled else None,
        task=task,
        annotator=_name(annotation.get("completed_by")),
        questions={name: name for name in answers},
        final=annotation.get("ground_truth") is True,
    )


def flat_names(header: list[str]) -> list[str] | None:
    """If this is a flat export's header, its names, with Label Studio's own as it spells them."""
    names = [plain(name) if plain(name) in BOOKKEEPING else name.strip() for name in header]
    return names if _FLAT_MARKS.issubset(names) else None


def flat_entry(record: Record) -> Entry:
    return Entry(
        {name: _flat_value(value) for name, value in record.items()},
        skip=None if record["annotation_id"] else "not annotated",
        task=as_glimpse(record["id"]) or None,
        annotator=_name(record["annotator"]),
    )


def _flat_value(value: Any) -> Any:
    given = value
    if isinstance(value, str) and _PRINTED_ANSWER.match(value):
        with suppress(ValueError, RecursionError):
            given = json.loads(value)
    for each in objects(given if isinstance(given, list) else [given]):
        if "start" not in each and (answer := _answer(each)) is not None:
            return answer
    return value


def _answer(value: Record) -> Any:
    answer = next((value[kind] for kind in _KINDS if kind in value), None)
    if not isinstance(answer, list):
        return answer
    # A taxonomy's answer is a path from its root.
    return [" > ".join(map(as_glimpse, a)) if isinstance(a, list) else a for a in answer]


def _name(user: Any) -> str:
    return as_glimpse(user.get("email") or user.get("id") if isinstance(user, dict) else user)
