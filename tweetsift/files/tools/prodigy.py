"""Prodigy's `db-out`: a choice among options, or yes and no to one label at a time."""

from tweetsift.files.cells import as_glimpse
from tweetsift.files.tools.entry import Entry, Record


def adapt(record: Record) -> list[Entry] | None:
    answer = record.get("answer")
    if answer not in ("accept", "reject", "ignore") or not record.keys() & {"accept", "label"}:
        return None
    entry = Entry(
        record,
        skip="ignored by the annotator" if answer == "ignore" else None,
        annotator=as_glimpse(record.get("_annotator_id") or record.get("_session_id")),
    )
    if "_input_hash" in record:
        # Prodigy's hash has only 32 bits, so in a large file two texts can share one.
        entry.task = hash((as_glimpse(record["_input_hash"]), as_glimpse(record.get("text"))))
    if "accept" in record:
        entry.questions = {"accept": "accept"}
        entry.skip = "rejected by the annotator" if answer == "reject" else entry.skip
    else:
        label = as_glimpse(record["label"])
        accepted = [label] if answer == "accept" else []
        entry.fields = record | {f"answer.{label}": answer, "accepted": accepted}
        entry.questions, entry.adds_to = {label: f"answer.{label}"}, "accepted"
    return [entry]
