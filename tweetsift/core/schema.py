"""The types and valid values of params.yaml. The defaults are the shipped settings."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _in_order(pair: list[int]) -> list[int]:
    if pair[0] > pair[1]:
        raise ValueError("write the shortest length first")
    return pair


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, Field(gt=0, lt=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Lengths = Annotated[list[Count], Field(min_length=2, max_length=2), AfterValidator(_in_order)]
# YAML reads an unquoted label or column such as 1 as a number.
Name = Annotated[str, BeforeValidator(_as_text)]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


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


class Cleaning(Section):
    mojibake: bool = True
    html: bool = True
    urls: Literal["keep", "token", "drop"] = "token"
    mentions: Literal["keep", "token", "drop"] = "token"
    emoji: Literal["keep", "separate", "drop"] = "keep"
    contractions: bool = False
    lowercase: bool = False
    numbers: Literal["keep", "token", "drop"] = "keep"
    punctuation: Literal["keep", "separate", "drop"] = "keep"
    letters_only: bool = False
    tokenize: bool = False
    spelling: bool = False
    stop_words: bool = False
    keep_words: list[Name] = []
    lemmatize: bool = False
    stem: Literal["none", "porter", "snowball"] = "none"
    whitespace: bool = True


class BowCleaning(Cleaning):
    mentions: Literal["keep", "token", "drop"] = "keep"
    lowercase: bool = True
    punctuation: Literal["keep", "separate", "drop"] = "drop"
    whitespace: bool = False


class Clean(Section):
    bow: BowCleaning = Field(default_factory=BowCleaning)
    lstm: Cleaning = Field(default_factory=Cleaning)
    encoder: Cleaning = Field(default_factory=Cleaning)


class Vectorizer(Section):
    weighting: Literal["counts", "binary", "tfidf"] = "tfidf"
    word_ngrams: Lengths | None = [1, 2]
    char_ngrams: Lengths | None = [3, 5]
    min_df: Count = 2
    max_features: Count | None = None
    keyword: Literal["none", "onehot", "target"] = "onehot"

    @model_validator(mode="after")
    def _counts_something(self) -> Self:
        if not (self.word_ngrams or self.char_ngrams):
            raise ValueError("word_ngrams and char_ngrams cannot both be null")
        return self


class Bow(Section):
    enabled: bool = True
    classifier: Literal[
        "logistic", "ridge", "linear_svm", "rbf_svm", "naive_bayes", "boosted_trees", "auto"
    ] = "logistic"
    C: Positive = 1.0
    penalty: Literal["l2", "l1"] = "l2"
    search_C: bool = True
    alpha: Positive = 1.0
    trees: Count = 200
    depth: Count = 6
    learning_rate: Positive = 0.15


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
    batch_size: Count = 64
    epochs: Count = 5
    early_stopping: Literal["loss", "accuracy", "none"] = "loss"
    patience: Count = 2
    tolerance: Rate = 0.08
    validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.05


class Encoder(Section):
    model: str
    revision: Commit | None = None
    prefix: str = ""
    layers: Annotated[list[Count], Field(min_length=1)] | None = None
    length: Annotated[int, Field(ge=8, le=512)] = 128
    precision: Literal["int8", "float32"] = "int8"


def _shipped_encoders() -> dict[str, Encoder]:
    return {
        "e5": Encoder(
            model="intfloat/e5-small-v2",
            revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
            prefix="query: ",
            layers=[9, 12],
        ),
        "mpnet": Encoder(
            model="sentence-transformers/all-mpnet-base-v2",
            revision="e8c3b32edf5434bc2275fc9bab85f82640a19130",
            layers=[8, 12],
        ),
    }


class EncoderHead(Section):
    enabled: bool = True
    gamma: Positive = 1.0
    alpha: Positive = 2.5
    landmarks: Annotated[int, Field(ge=1, le=20000)] | None = None


class Ensemble(Section):
    metric: Literal["accuracy", "f1", "recall"] = "accuracy"
    min_precision: Share = 0.9
    cascade: bool = True
    max_loss: Rate = 0.0005


class Evaluate(Section):
    examples: Count = 10
    top_tokens: Count = 15


class Submit(Section):
    id_column: Name = "id"
    label_column: Name = "target"


class Params(Section):
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    data: Data = Field(default_factory=Data)
    split: Split = Field(default_factory=Split)
    clean: Clean = Field(default_factory=Clean)
    vectorizer: Vectorizer = Field(default_factory=Vectorizer)
    bow: Bow = Field(default_factory=Bow)
    sequences: Sequences = Field(default_factory=Sequences)
    lstm: Lstm = Field(default_factory=Lstm)
    encoders: dict[Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")], Encoder] = Field(
        default_factory=_shipped_encoders, min_length=1
    )
    encoder_head: EncoderHead = Field(default_factory=EncoderHead)
    ensemble: Ensemble = Field(default_factory=Ensemble)
    evaluate: Evaluate = Field(default_factory=Evaluate)
    submit: Submit = Field(default_factory=Submit)

    @model_validator(mode="after")
    def _trains_something(self) -> Self:
        if not (self.bow.enabled or self.lstm.enabled or self.encoder_head.enabled):
            raise ValueError(
                "set one of bow.enabled, lstm.enabled and encoder_head.enabled to true"
            )
        return self
