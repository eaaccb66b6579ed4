"""The `data` and `split` sections of params.yaml."""

from typing import Annotated

from pydantic import Field

from tweetsift.core.settings import Name, Section, Share


class Data(Section):
    folder: str = "data/sample"
    train: Annotated[list[str], Field(min_length=1)] = ["train.csv"]
    test: str | None = "test.csv"
    text_column: Name | None = None
    label_column: Name | None = None
    id_column: Name | None = None
    keyword_column: Name | None = None
    positive_label: Name | None = None
    encoding: str = "utf-8"


class Split(Section):
    folds: Annotated[int, Field(ge=2, le=50)] = 5
    holdout: Share | None = None
