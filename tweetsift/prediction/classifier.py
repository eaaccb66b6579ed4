"""The trained model, for raw text."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tweetsift.core import paths
from tweetsift.core.arrays import Floats
from tweetsift.core.cache import TextCache
from tweetsift.core.errors import TweetsiftError
from tweetsift.ensemble.cascade import Answers
from tweetsift.ensemble.manifest import Manifest
from tweetsift.families.common.member import Texts
from tweetsift.files.tables import BATCH_ROWS, MAX_TEXT, strings
from tweetsift.prediction.explain import Explanation, explain
from tweetsift.prediction.members import LoadedMember

Strings = Iterable[str | None]

# An encoder holds each unfinished text's token vectors from one tier to the next.
_BATCH_ROWS_OF_A_STACK = 2000


class Classifier:
    """The model that the metrics call `final`. Missing texts and keywords count as empty."""

    def __init__(
        self,
        manifest: Manifest,
        fast: bool = False,
        max_loss: float | None = None,
        cache: TextCache | None = None,
    ) -> None:
        if fast and "fast" not in manifest.dials:
            raise TweetsiftError(f"{manifest.folder} has only encoders, so it has no fast mode")
        if max_loss is not None and not 0 <= max_loss <= 1:
            raise TweetsiftError(f"the maximum loss must be from 0 to 1, not {max_loss}")
        self.task = manifest.task
        self.classes_ = np.array(self.task.classes)
        self.training_columns = manifest.columns
        self._manifest, self._cache = manifest, cache
        self._cascade = manifest.dials["fast" if fast else "final"].cascade(
            self.task, manifest.max_loss if max_loss is None else max_loss
        )
        self._batch_rows = BATCH_ROWS if fast else _BATCH_ROWS_OF_A_STACK
        self._members: dict[str, LoadedMember] = {}
        for name in self._cascade.tiers[0].weights:
            self._member(name)

    @classmethod
    def load(
        cls,
        folder: str | PathLike[str] = paths.MODELS,
        *,
        fast: bool = False,
        max_loss: float | None = None,
    ) -> Self:
        """With `fast`, only the cheapest family answers, and no encoder is ever loaded.

        `max_loss` is how much of the metric may be given up for speed; 0 asks every member.
        """
        return cls(Manifest(Path(folder).absolute()), fast, max_loss)

    def predict(self, texts: Strings, keywords: Strings | None = None) -> NDArray[Any]:
        """Each text's label, or its list of labels if the model gives several."""
        return self.task.to_array(self.answer(texts, keywords).decisions)

    def predict_proba(self, texts: Strings, keywords: Strings | None = None) -> Floats:
        """A row for each text, and a column for each of `classes_`."""
        return self.answer(texts, keywords).probabilities

    def answer(self, texts: Strings, keywords: Strings | None = None) -> Answers:
        """Probabilities, the classes given, and the tier of the cascade that answered."""
        return Answers.join([self._answer(batch) for batch in self._batches(texts, keywords)])

    def explain(self, texts: Strings, keywords: Strings | None = None) -> list[Explanation]:
        """For each text, the words that moved its label most, and by how much in log-odds."""
        return [
            explanation
            for batch in self._batches(texts, keywords)
            for explanation in explain(self._cascade, self._answer(batch), self._ask, batch)
        ]

    def _answer(self, texts: Texts) -> Answers:
        return self._cascade.answer(
            lambda name, rows: self._ask(name, texts.take(rows)), len(texts)
        )

    def _ask(self, name: str, texts: Texts) -> Floats:
        return self._member(name).evidence(texts)

    def _member(self, name: str) -> LoadedMember:
        if name not in self._members:
            self._members[name] = LoadedMember(self._manifest, name)
        return self._members[name]

    def _batches(self, texts: Strings, keywords: Strings | None) -> Iterator[Texts]:
        all_texts = _as_list(texts, "texts")
        all_keywords = [""] * len(all_texts) if keywords is None else _as_list(keywords, "keywords")
        if len(all_keywords) != len(all_texts):
            raise TweetsiftError(f"got {len(all_texts)} texts but {len(all_keywords)} keywords")
        all_texts = [text[:MAX_TEXT] for text in all_texts]
        for start in range(0, len(all_texts) or 1, self._batch_rows):
            rows = slice(start, start + self._batch_rows)
            yield Texts(strings(all_texts[rows]), strings(all_keywords[rows]), cache=self._cache)


def _as_list(values: Strings, what: str) -> list[str]:
    # Iterating over a string gives its letters, and over a DataFrame its column names.
    if isinstance(values, str | bytes) or hasattr(values, "columns"):
        raise TweetsiftError(f"{what} must be a list or a column, not one {type(values).__name__}")
    return [value if isinstance(value, str) else _missing(value, what) for value in values]


def _missing(value: object, what: str) -> str:
    if str(value) not in {"None", "nan", "<NA>"}:
        raise TweetsiftError(f"{what} must be strings, not {type(value).__name__}")
    return ""
