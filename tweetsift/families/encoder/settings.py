"""The encoder family, and its sections of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from tweetsift.core.settings import Commit, Count, Positive, Rate, Section
from tweetsift.families.common.family import Family


class Encoder(Section):
    model: str
    revision: Commit | None = None
    prefix: str = ""
    layers: Annotated[list[Count], Field(min_length=1)] | None = None
    pooling: Literal["mean", "first"] = "mean"
    token_layers: list[Count] = []
    length: Annotated[int, Field(ge=8, le=512)] = 128
    precision: Literal["int8", "float32"] = "int8"
    max_rows: Count | None = None

    def suits(self, labelled_rows: int) -> bool:
        return self.max_rows is None or labelled_rows <= self.max_rows


def _shipped_encoders() -> dict[str, Encoder]:
    return {
        "e5": Encoder(
            model="intfloat/e5-small-v2",
            revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
            prefix="query: ",
            layers=[9, 12],
            token_layers=[2, 6, 10],
        ),
        "mpnet": Encoder(
            model="sentence-transformers/all-mpnet-base-v2",
            revision="e8c3b32edf5434bc2275fc9bab85f82640a19130",
            layers=[8, 12],
            max_rows=20_000,
        ),
    }


class EncoderHead(Section):
    enabled: bool = True
    gamma: Positive = 1.0
    alpha: Positive = 2.5
    landmarks: Annotated[int, Field(ge=1, le=20000)] | None = 3000
    device: Literal["auto", "cpu"] = "cpu"


class TokenHeads(Section):
    min_rows: Annotated[int, Field(ge=0)] = 200
    # Their vectors wait on disk, and 2 million tweets would take 120 GB.
    max_rows: Count | None = 100_000
    units: Count = 256
    input_dropout: Rate = 0.2
    dropout: Rate = 0.3
    learning_rate: Positive = 0.003
    epochs: Count | None = None


Encoders = Annotated[
    dict[Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")], Encoder],
    Field(default_factory=_shipped_encoders, min_length=1),
]

FAMILY = Family(
    {"encoders": Encoders, "encoder_head": EncoderHead, "token_head": TokenHeads},
    switch="encoder_head",
)
