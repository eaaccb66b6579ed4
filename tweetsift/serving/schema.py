"""What is sent and received. These models are also the OpenAPI description."""

from pydantic import BaseModel, ConfigDict, Field

from tweetsift.files.tables import MAX_TEXT
from tweetsift.prediction.results import Results

Row = dict[str, object]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str] = Field(fail_fast=True, examples=[["Flood waters reach the hospital"]])
    keywords: list[str | None] | None = Field(None, description="One for each text.")
    explain: bool = Field(False, description="Add the words that moved each label most.")


class Word(BaseModel):
    word: str
    effect: float = Field(description="How far the word raised the log-odds of the label.")


class Prediction(BaseModel):
    label: str | list[str] | None = Field(
        description="A list if the model gives several labels a text; null below --min-precision."
    )
    probabilities: dict[str, float]
    familiarity: float = Field(
        default_factory=float, description="With --familiarity. Under 0.05 is unfamiliar."
    )
    explanation: list[Word] = Field(default_factory=list, description="If `explain` was true.")
    cut: bool = Field(False, description=f"Only the first {MAX_TEXT:,} characters were read.")


class Answer(BaseModel):
    predictions: list[Prediction]
    model: str = Field(description="Identifies the model that answered.")


class Health(BaseModel):
    status: str
    model: str
    newer_model_refused: bool = Field(description="The folder holds a model that did not load.")


class Problem(BaseModel):
    detail: str


def as_predictions(results: Results, classes: list[str], texts: list[str]) -> list[Row]:
    """Plain dictionaries in the shape of `Prediction`, as they are much quicker to build."""
    pairs = zip(results.labels.to_pylist(), results.probabilities.round(6).tolist(), strict=True)
    rows: list[Row] = [
        {"label": label, "probabilities": dict(zip(classes, probabilities, strict=True))}
        for label, probabilities in pairs
    ]
    for place, row in enumerate(rows):
        if results.familiarity is not None:
            row["familiarity"] = round(float(results.familiarity[place]), 6)
        if results.explanations is not None:
            words = results.explanations[place]
            row["explanation"] = [{"word": word, "effect": round(by, 6)} for word, by in words]
        if len(texts[place]) > MAX_TEXT:
            row["cut"] = True
    return rows
