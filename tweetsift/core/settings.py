"""What the sections of params.yaml are made of. Each package declares its own."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


def _as_commit(value: object) -> object:
    if not (isinstance(value, str) and re.fullmatch("[0-9a-f]{40}", value)):
        raise ValueError(
            "it must be a 40-character commit, so that the model cannot change; "
            "`tweetsift encoder NAME MODEL` looks it up (MODEL@BRANCH for a branch or tag)"
        )
    return value


Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, Field(gt=0, lt=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
# YAML reads an unquoted label or column such as 1 as a number.
Name = Annotated[str, BeforeValidator(_as_text)]
Commit = Annotated[str, BeforeValidator(_as_commit)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)
