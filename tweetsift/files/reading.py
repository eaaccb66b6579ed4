"""What the user has said about how to read a file. None leaves a thing to be found out."""

from dataclasses import dataclass, fields
from typing import Self

from tweetsift.core.errors import TweetsiftError

STREAM_FORMATS = ("lines", "jsonl", "csv", "tsv", "fasttext", "label-first")
# These say whose records a JSON or CSV file holds. With `plain` they are nobody's.
TOOLS = ("label-studio", "doccano", "prodigy", "spacy", "x", "plain")
FORMATS = (*STREAM_FORMATS, "json", "parquet", "spreadsheet", *TOOLS)


@dataclass(frozen=True)
class Reading:
    encoding: str = "utf-8"
    format: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None
    # Which of a labelling tool's questions and annotators to take.
    question: str | None = None
    annotator: str | None = None

    def __post_init__(self) -> None:
        if self.format not in {None, *FORMATS}:
            raise TweetsiftError(f"{self.format!r} is not a format; use {', '.join(FORMATS)}")
        # A tab is hard to type in a shell.
        if self.delimiter in {"tab", r"\t"}:
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise TweetsiftError(
                f"{self.delimiter!r} cannot be a delimiter; give one character, such as ';', or tab"
            )

    @classmethod
    def of(cls, options: object) -> Self:
        """From a command's arguments, or the `data` section of params.yaml."""
        given = {each.name: getattr(options, each.name, None) for each in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value is not None})
