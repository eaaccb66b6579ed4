"""The bag-of-words family, and its sections of params.yaml."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from tweetsift.core.settings import Count, Positive, Section
from tweetsift.families.common.family import Family
from tweetsift.text.settings import Cleaning


def _in_order(pair: list[int]) -> list[int]:
    if pair[0] > pair[1]:
        raise ValueError("write the shortest length first")
    return pair


Lengths = Annotated[list[Count], Field(min_length=2, max_length=2), AfterValidator(_in_order)]


class BowCleaning(Cleaning):
    mentions: Literal["keep", "token", "drop"] = "keep"
    lowercase: bool = True
    punctuation: Literal["keep", "separate", "drop"] = "drop"
    whitespace: bool = False


class Vectorizer(Section):
    weighting: Literal["counts", "binary", "tfidf", "tfidf_by_word"] = "tfidf_by_word"
    word_ngrams: Lengths | None = [1, 2]
    char_ngrams: Lengths | None = [3, 5]
    min_df: Count = 2
    max_features: Count | None = None
    keyword: Literal["none", "onehot", "target"] = "onehot"

    @property
    def lengths(self) -> dict[str, list[int]]:
        asked = {"word": self.word_ngrams, "char": self.char_ngrams}
        return {kind: span for kind, span in asked.items() if span}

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
    balance: Annotated[float, Field(ge=0, le=1)] = 0.5
    alpha: Positive = 1.0
    trees: Count = 200
    depth: Count = 6
    learning_rate: Positive = 0.15


FAMILY = Family({"vectorizer": Vectorizer, "bow": Bow}, switch="bow", cleaning=BowCleaning)
