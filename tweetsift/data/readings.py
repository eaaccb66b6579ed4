"""Which of the reading options in params.yaml are meant for each file."""

from dataclasses import replace
from pathlib import Path

from tweetsift.data.classes import key_of
from tweetsift.data.settings import Data
from tweetsift.files.formats import named_format
from tweetsift.files.lines import LINE_FORMATS
from tweetsift.files.packing import Packed
from tweetsift.files.reading import Reading
from tweetsift.files.source import SAMPLE_ROWS
from tweetsift.files.tables import open_table


def encoding_of(path: Path, data: Data) -> str:
    """JSON is UTF-8 by its standard, unless the option can only have been meant for JSON."""
    is_json = [named_format(each) in {"json", "jsonl"} for each in [path, *data.training_paths]]
    return "utf-8" if is_json[0] and not all(is_json) else data.encoding


def training_reading(path: Path, data: Data) -> Reading:
    reading = replace(Reading.of(data), encoding=encoding_of(path, data))
    meant_for_another = data.format in LINE_FORMATS and named_format(path) and _has_unnamed(data)
    return replace(reading, format=None) if meant_for_another else reading


def other_reading(path: Path, data: Data, classes: list[str]) -> Reading:
    """For a test or unlabelled file. What is right for one type of file says nothing of another."""
    reading = training_reading(path, data)
    if _type_of(path) not in map(_type_of, data.training_paths):
        for_lines = reading.format == "label-first" or (
            reading.format in LINE_FORMATS and all(map(named_format, data.training_paths))
        )
        form = reading.format if for_lines and not named_format(path) else None
        reading = Reading(reading.encoding, form, sheet=reading.sheet)
    if reading.format == "label-first" and not _starts_with_labels(path, reading, classes):
        return replace(reading, format=None)
    return reading


def _has_unnamed(data: Data) -> bool:
    return not all(map(named_format, data.paths))


def _type_of(path: Path) -> tuple[str, str]:
    return path.suffix.lower(), Packed(path).suffix


def _starts_with_labels(path: Path, reading: Reading, classes: list[str]) -> bool:
    keys = set(map(key_of, classes))
    with open_table(path, reading) as table:
        batch = next(table.batches(table.layout.choose({"label": "label"}), SAMPLE_ROWS), {})
    words = list(filter(None, batch.get("label", [])))
    return 2 * sum(key_of(word) in keys for word in words) > len(words)
