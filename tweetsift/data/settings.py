"""The `data` and `split` sections of params.yaml."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from tweetsift.core.settings import Name, Section, Share


class Data(Section):
    folder: str = "data/sample"
    train: Annotated[list[str], Field(min_length=1)] = ["train.csv"]
    test: str | list[str] | None = "test.csv"
    unlabelled: list[str] = Field(default_factory=list)
    added: list[str] = Field(default_factory=list)
    text_column: Name | None = None
    label_column: Name | list[Name] | None = None
    id_column: Name | None = None
    keyword_column: Name | None = None
    group_column: Name | None = None
    group_by_file: bool = False
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    positive_label: Name | None = None
    encoding: str = "utf-8"
    format: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: Name | None = None
    question: Name | None = None
    annotator: Name | None = None
    # What `tweetsift data` last found, and the sections that it changed to suit.
    language: str = "en"
    switched: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_one_kind_of_group(self) -> Self:
        if self.group_column and self.group_by_file:
            raise ValueError("set group_column or group_by_file, not both")
        return self

    @property
    def test_files(self) -> list[str]:
        return as_list(self.test)

    @property
    def training_paths(self) -> list[Path]:
        return [split_source(entry, Path(self.folder))[1] for entry in self.train]

    @property
    def paths(self) -> list[Path]:
        """Every file that is read."""
        others = [*self.test_files, *self.unlabelled, *self.added]
        return self.training_paths + [Path(self.folder, name) for name in others]

    @property
    def grouped_by(self) -> str:
        """What the groups are, or nothing if there are none."""
        return "file" if self.group_by_file else self.group_column or ""


class Split(Section):
    folds: Annotated[int, Field(ge=2, le=50)] = 5
    holdout: Share | None = None


def as_list(value: str | list[str] | None) -> list[str]:
    return [] if not value else [value] if isinstance(value, str) else value


def split_source(entry: str, folder: Path) -> tuple[str | None, Path]:
    """FILE, or LABEL=FILE."""
    label, equals, name = entry.partition("=")
    return (
        (label, folder / name)
        if equals and not (folder / entry).exists()
        else (None, folder / entry)
    )
