"""The trained model, for raw text."""

import threading
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tweetsift.core import paths
from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.cache import TextCache
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.forks import no_fork
from tweetsift.ensemble.cascade import Answers
from tweetsift.ensemble.manifest import Manifest
from tweetsift.families.common.member import Texts
from tweetsift.files.tables import BATCH_ROWS, MAX_TEXT, strings
from tweetsift.prediction.explain import Explanation, explain
from tweetsift.prediction.familiarity import Familiarity
from tweetsift.prediction.members import LoadedMember
from tweetsift.prediction.results import Results

type Strings = Iterable[str | None]

# An encoder holds each unfinished text's token vectors from one tier to the next.
_BATCH_ROWS_OF_A_STACK = 2000
_LOADING = threading.Lock()


class Classifier:
    """The model that the metrics call `final`. Missing texts and keywords count as empty.

    Threads may share one, and it keeps working in a forked child.
    """

    @no_fork()
    def __init__(
        self,
        manifest: Manifest,
        fast: bool = False,
        max_loss: float | None = None,
        cache: TextCache | None = None,
        *,
        min_precision: float | None = None,
        familiarity: bool = False,
    ) -> None:
        """Later tiers are read when a text first needs them, which suits a short run."""
        if fast and "fast" not in manifest.dials:
            raise TweetsiftError(f"{manifest.folder} has only encoders, so it has no fast mode")
        if max_loss is not None and not 0 <= max_loss <= 1:
            raise TweetsiftError(f"the maximum loss must be from 0 to 1, not {max_loss}")
        self.task = manifest.task
        self.classes_ = np.array(self.task.classes)
        self.training_columns = manifest.columns
        self._manifest, self._cache = manifest, cache
        self._dial = "fast" if fast else "final"
        self._cascade = manifest.dials[self._dial].cascade(
            self.task, manifest.max_loss if max_loss is None else max_loss
        )
        self._min_precision, self._with_familiarity = min_precision, familiarity
        self._batch_rows = BATCH_ROWS if fast and not familiarity else _BATCH_ROWS_OF_A_STACK
        self._parts: dict[str, Any] = {}
        # An option that this model cannot honour is refused now, and not at the first text.
        self.results([])
        for name in self._cascade.tiers[0].weights:
            self._member(name)

    @classmethod
    def load(
        cls,
        folder: str | PathLike[str] = paths.MODELS,
        *,
        fast: bool = False,
        max_loss: float | None = None,
        min_precision: float | None = None,
        familiarity: bool = False,
    ) -> Self:
        """Read all that is needed now, so that the folder is free to change afterwards.

        With `fast`, only the cheapest family answers, and no encoder is loaded for it.
        `max_loss` is how much of the metric may be given up for speed; 0 asks every member.
        With `min_precision`, a text gets no label unless such labels are right that often.
        With `familiarity`, what the method of that name needs is read as well.
        """
        manifest = Manifest(Path(folder).absolute())
        loaded = cls(manifest, fast, max_loss, min_precision=min_precision, familiarity=familiarity)
        loaded.load_every_tier()
        return loaded

    @no_fork()
    def load_every_tier(self) -> None:
        for name in self._cascade.members:
            self._member(name)

    @no_fork()
    def warm_up(self) -> None:
        """Run every part once, so that no caller waits for an encoder to be compiled."""
        for name in self._cascade.members:
            self._ask(name, Texts.without_keywords(strings(["warm up"])))
        self.results(["warm up"])

    def predict(self, texts: Strings, keywords: Strings | None = None) -> NDArray[Any]:
        """Each text's label, or its list of labels. None is a text below `min_precision`."""
        answers = self.answer(texts, keywords)
        labels, unsure = self.task.to_array(answers.decisions), self._unsure(answers)
        return labels if unsure is None else np.where(unsure, np.array(None), labels)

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
            for explanation in self._explain(self._answer(batch), batch)
        ]

    def familiarity(self, texts: Strings) -> Floats:
        """For each text, the share of training texts that are more unusual than it is."""
        return np.concatenate([self._familiarity(batch) for batch in self._batches(texts, None)])

    def results(
        self, texts: Strings, keywords: Strings | None = None, *, explain: bool = False
    ) -> Results:
        """Labels, probabilities and whatever else was asked for, from one pass over the texts."""
        parts, familiarity, explanations = [], [], []
        for batch in self._batches(texts, keywords):
            parts.append(self._answer(batch))
            if self._with_familiarity:
                familiarity.append(self._familiarity(batch))
            if explain:
                explanations += self._explain(parts[-1], batch)
        answers = Answers.join(parts)
        labels, unsure = self.task.to_names(answers.decisions), self._unsure(answers)
        if unsure is not None:
            labels = labels.take(pa.array(np.arange(len(labels)), mask=unsure))
        return Results(
            labels,
            answers.probabilities,
            unsure,
            np.concatenate(familiarity) if familiarity else None,
            explanations if explain else None,
        )

    @no_fork()
    def _answer(self, texts: Texts) -> Answers:
        def ask(name: str, rows: Ints) -> Floats:
            return self._ask(name, texts if len(rows) == len(texts) else texts.take(rows))

        return self._cascade.answer(ask, len(texts))

    @no_fork()
    def _explain(self, answers: Answers, texts: Texts) -> list[Explanation]:
        return explain(self._cascade, answers, self._ask, texts)

    @no_fork()
    def _familiarity(self, texts: Texts) -> Floats:
        return self._once("familiarity", lambda: Familiarity(self._manifest))(texts)

    def _unsure(self, answers: Answers) -> Marks | None:
        if self._min_precision is None:
            return None
        return ~self._manifest.reliability(self._dial).reliable(answers, self._min_precision)

    def _ask(self, name: str, texts: Texts) -> Floats:
        return self._member(name).evidence(texts)

    def _member(self, name: str) -> LoadedMember:
        return self._once(name, lambda: LoadedMember(self._manifest, name))

    def _once[Part](self, name: str, load: Callable[[], Part]) -> Part:
        if name not in self._parts:
            with _LOADING:
                if name not in self._parts:
                    self._parts[name] = load()
        part: Part = self._parts[name]
        return part

    def _batches(self, texts: Strings, keywords: Strings | None) -> Iterator[Texts]:
        all_texts = _as_list(texts, "texts")
        all_keywords = [""] * len(all_texts) if keywords is None else _as_list(keywords, "keywords")
        if len(all_keywords) != len(all_texts):
            raise TweetsiftError(f"got {len(all_texts)} texts but {len(all_keywords)} keywords")
        for start in range(0, len(all_texts) or 1, self._batch_rows):
            rows = slice(start, start + self._batch_rows)
            yield Texts(strings(all_texts[rows]), strings(all_keywords[rows]), cache=self._cache)


def _as_list(values: Strings, what: str) -> list[str]:
    # Iterating over a string gives its letters, and over a DataFrame its column names.
    if isinstance(values, str | bytes) or hasattr(values, "columns"):
        raise TweetsiftError(f"{what} must be a list or a column, not one {type(values).__name__}")
    return [each[:MAX_TEXT] if isinstance(each, str) else _missing(each, what) for each in values]


def _missing(value: object, what: str) -> str:
    if str(value) not in {"None", "nan", "<NA>"}:
        raise TweetsiftError(f"{what} must be strings, not {type(value).__name__}")
    return ""
