"""The LSTM family, and its sections of params.yaml."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tweetsift.core.settings import Commit, Count, Positive, Rate, Section
from tweetsift.families.common.family import Family
from tweetsift.text.settings import Cleaning


class Sequences(Section):
    tokens: Literal["word", "char", "subword"] = "subword"
    length: Annotated[int, Field(ge=1, le=4096)] = 64
    vocabulary_size: Count = 20000
    embeddings: Literal["random", "hub", "glove"] = "hub"
    dimensions: Count = 256
    model: str = "intfloat/e5-small-v2"
    revision: Commit | None = "ffb93f3bd4047442299a41ebb6fa998a38507c52"
    glove_file: str | None = None

    @model_validator(mode="after")
    def _tokens_suit_embeddings(self) -> Self:
        needed = {"hub": "subword", "glove": "word"}.get(self.embeddings, self.tokens)
        if self.tokens != needed:
            raise ValueError(f"embeddings: {self.embeddings} needs tokens: {needed}")
        return self


class Lstm(Section):
    enabled: bool = True
    min_rows: Annotated[int, Field(ge=0)] = 500
    train_embeddings: bool = False
    layers: Annotated[list[Count], Field(min_length=1)] = [48]
    bidirectional: bool = True
    pooling: Literal["last", "mean", "max"] = "max"
    dense: list[Count] = []
    spatial_dropout: Rate = 0.3
    dropout: Rate = 0.3
    optimizer: Literal["adam", "adamw", "rmsprop", "sgd"] = "adam"
    learning_rate: Positive = 0.006
    learning_rate_decay: Annotated[float, Field(gt=0, le=1)] = 0.6
    cool_down: bool = True
    balance: Annotated[float, Field(ge=0, le=1)] = 0.5
    batch_size: Count = 64
    epochs: Count | None = None
    early_stopping: Literal["loss", "accuracy", "none"] = "loss"
    patience: Count = 2
    tolerance: Rate = 0.08
    validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.05


FAMILY = Family({"sequences": Sequences, "lstm": Lstm}, switch="lstm", cleaning=Cleaning)
