"""doccano's older exports. Its current ones are plain records with a list of labels."""

from tweetsift.files.cells import as_glimpse
from tweetsift.files.tools.entry import Entry, Record, objects


def adapt(record: Record) -> list[Entry] | None:
    if isinstance(record.get("data"), str) and "label" in record and "text" not in record:
        return [Entry(record | {"text": record["data"]})]
    if not {"text", "annotations", "annotation_approver"} <= record.keys():
        return None
    labels: dict[str, list[object]] = {}
    for annotation in objects(record["annotations"]):
        labels.setdefault(as_glimpse(annotation.get("user")), []).append(annotation.get("label"))
    task = hash((as_glimpse(record.get("id")), as_glimpse(record["text"])))
    entries = [
        Entry(record | {"label": given}, task=task, annotator=user)
        for user, given in labels.items()
    ]
    return entries or [Entry(record, "not annotated", task)]
