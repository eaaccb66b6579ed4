"""The fine-tuning family, and its section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from tweetsift.core.settings import Commit, Count, Positive, Rate, Section
from tweetsift.families.common.family import Family

# The family's folder in a saved model. An idle stage needs it without loading OpenVINO.
FOLDER = "finetune"


class Finetune(Section):
    enabled: bool = False
    model: str = "intfloat/e5-small-v2"
    revision: Commit | None = "ffb93f3bd4047442299a41ebb6fa998a38507c52"
    prefix: str = "query: "
    pooling: Literal["mean", "first"] = "mean"
    length: Annotated[int, Field(ge=8, le=512)] = 128
    depth: Count | None = None
    frozen_layers: Annotated[int, Field(ge=0)] | None = None
    learning_rate: Positive = 0.0001
    batch_size: Count = 32
    epochs: Count | None = None
    balance: Annotated[float, Field(ge=0, le=1)] = 0.5
    patience: Count = 2
    validation_share: Annotated[Rate, Field(le=0.5)] = 0.05
    ship: Literal["average", "refit"] = "average"
    precision: Literal["int8", "float32"] = "int8"
    device: Literal["auto", "cpu"] = "auto"


FAMILY = Family({"finetune": Finetune}, switch="finetune")
