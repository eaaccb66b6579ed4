"""What the user has said about how to read a file. None leaves a thing to be found out."""

from dataclasses import dataclass, fields
from typing import Self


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

    @classmethod
    def of(cls, options: object) -> Self:
        """From a command's arguments, or the `data` section of params.yaml."""
        given = {each.name: getattr(options, each.name, None) for each in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value is not None})
