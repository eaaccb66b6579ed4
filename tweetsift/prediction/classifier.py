"""The trained model, for raw text."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tweetsift.core import paths
from tweetsift.core.arrays import Floats, Ints
from tweetsift.core.errors import TweetsiftError
from tweetsift.data.tables import BATCH_ROWS, MAX_TEXT, strings
from tweetsift.ensemble.cascade import Answers
from tweetsift.prediction.explain import Explanation, explain
from tweetsift.prediction.manifest import Manifest
from tweetsift.prediction.members import Member

Texts = Iterable[str | None]


class Classifier:
    """The model that the metrics call `final`. Missing texts and keywords count as empty."""

    def __init__(self, manifest: Manifest, fast: bool) -> None:
        if fast and "fast" not in manifest.cascades:
            raise TweetsiftError(f"{manifest.folder} has only encoders, so it has no fast mode")
        self.classes_ = np.array(manifest.classes)
        self.training_columns = manifest.columns
        self._manifest = manifest
        self._cascade = manifest.cascades["fast" if fast else "final"]
        self._members: dict[str, Member] = {}
        for name in self._cascade.tiers[0].weights:
            self._member(name)

    @classmethod
    def load(cls, folder: str | PathLike[str] = paths.MODELS, *, fast: bool = False) -> Self:
        """With `fast`, only the cheapest family answers, and no encoder is ever loaded."""
        return cls(Manifest(Path(folder).absolute()), fast)

    def predict(self, texts: Texts, keywords: Texts | None = None) -> NDArray[np.str_]:
        return np.take(self.classes_, self.answer(texts, keywords).codes)

    def predict_proba(self, texts: Texts, keywords: Texts | None = None) -> Floats:
        """A row for each text, and a column for each of `classes_`."""
        return self.answer(texts, keywords).probabilities

    def answer(self, texts: Texts, keywords: Texts | None = None) -> Answers:
        """Probabilities, places in `classes_`, and the tier of the cascade that answered."""
        return Answers.join([self._answer(*batch) for batch in _batches(texts, keywords)])

    def explain(self, texts: Texts, keywords: Texts | None = None) -> list[Explanation]:
        """For each text, the words that moved its label most, and by how much in log-odds."""
        return [
            explanation
            for batch in _batches(texts, keywords)
            for explanation in explain(self._cascade, self._answer(*batch), self._ask, *batch)
        ]

    def _answer(self, texts: pa.Array, keywords: pa.Array) -> Answers:
        def ask(name: str, rows: Ints) -> Floats:
            return self._ask(name, texts.take(rows), keywords.take(rows))

        return self._cascade.answer(ask, len(texts))

    def _ask(self, name: str, texts: pa.Array, keywords: pa.Array) -> Floats:
        return self._member(name).predict_proba(texts, keywords)

    def _member(self, name: str) -> Member:
        if name not in self._members:
            self._members[name] = Member(self._manifest, name)
        return self._members[name]


def _batches(texts: Texts, keywords: Texts | None) -> list[tuple[pa.Array, pa.Array]]:
    all_texts = _as_list(texts, "texts")
    all_keywords = [""] * len(all_texts) if keywords is None else _as_list(keywords, "keywords")
    if len(all_keywords) != len(all_texts):
        raise TweetsiftError(f"got {len(all_texts)} texts but {len(all_keywords)} keywords")
    if max(map(len, all_texts), default=0) > MAX_TEXT:
        raise TweetsiftError(f"a text may have at most {MAX_TEXT:,} characters")
    slices = (slice(n, n + BATCH_ROWS) for n in range(0, len(all_texts) or 1, BATCH_ROWS))
    return [(strings(all_texts[rows]), strings(all_keywords[rows])) for rows in slices]


def _as_list(values: Texts, what: str) -> list[str]:
    # Iterating over a string gives its letters, and over a DataFrame its column names.
    if isinstance(values, str | bytes) or hasattr(values, "columns"):
        raise TweetsiftError(f"{what} must be a list or a column, not one {type(values).__name__}")
    return [value if isinstance(value, str) else _missing(value, what) for value in values]


def _missing(value: object, what: str) -> str:
    if str(value) not in {"None", "nan", "<NA>"}:
        raise TweetsiftError(f"{what} must be strings, not {type(value).__name__}")
    return ""
