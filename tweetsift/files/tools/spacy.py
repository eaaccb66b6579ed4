"""spaCy's `cats`, which give each category a score, in records and in its version 2 corpora."""

from tweetsift.files.cells import as_glimpse
from tweetsift.files.tools.entry import Entry, Record, objects, part


def adapt(record: Record) -> list[Entry] | None:
    if isinstance(record.get("cats"), dict):
        return [_entry(record)]
    paragraphs = [each for each in objects(record.get("paragraphs")) if "cats" in each]
    return [_entry(_from_corpus(paragraph)) for paragraph in paragraphs] or None


def _from_corpus(paragraph: Record) -> Record:
    cats = {as_glimpse(cat.get("label")): cat.get("value") for cat in objects(paragraph["cats"])}
    return {"text": paragraph.get("raw"), "cats": cats}


def _entry(record: Record) -> Entry:
    cats = part(record, "cats")
    labels = [name for name, score in cats.items() if _applies(score)]
    # A lone category is a yes-or-no question, and its no is a class too.
    if len(cats) == 1 and not labels and None not in cats.values():
        labels = [f"not {name}" for name in cats]
    return Entry(record | {"cats": labels}, questions={"cats": "cats"})


def _applies(score: object) -> bool:
    try:
        return score is True or float(as_glimpse(score)) >= 0.5
    except ValueError:
        return False
