"""The labelling loop on HumAID: what `review --next` saves, and what `--doubtful` finds.

So many pipeline runs would take hours, so each is simulated with the product's own kernel
heads and ensemble, on vectors that are worked out once. It needs `pip install cleanlab`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from sklearn.metrics import f1_score

from benchmarks.workspace import Bench, heading, show
from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Ints
from tweetsift.core.cache import TextCache
from tweetsift.core.labels import Labels
from tweetsift.core.members import Record, Trained
from tweetsift.core.task_kinds import OneLabel
from tweetsift.data.folds import deal_folds
from tweetsift.data.repeats import find_repeats
from tweetsift.ensemble.cascade import Answers
from tweetsift.ensemble.crossfit import Ensembler
from tweetsift.ensemble.fitting import Fitter
from tweetsift.ensemble.goal import Goal
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.bulk import mean_vectors
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.hints import HintTexts
from tweetsift.families.encoder.kernel_head import KernelHead
from tweetsift.families.encoder.kernel_training import Hints, train_kernel_heads
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table
from tweetsift.review.choosing import choose_next
from tweetsift.review.doubts import find_doubts
from tweetsift.review.pool import draw_candidates
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.steps import Steps
from tweetsift.workspace.params import schema

Encode = Callable[[pa.Array], Floats]

WAYS = ["50 random", "150 random", "250 random", "50, `--next 100`", "50, `--next 50` twice"]
CANDIDATES = 5000
FLIPPED = 0.05
PARAMS = schema()()
CLEAN = Cleaner(Steps(**dict(PARAMS.clean.encoder)))


@dataclass(frozen=True)
class Event:
    """The training rows, and after them the test rows."""

    name: str
    texts: pa.Array
    labels: np.ndarray
    training_rows: int
    vectors: dict[str, Floats]
    # For each encoder, what gives the vectors of other cleaned texts.
    encoders: dict[str, Encode]

    @classmethod
    def read(cls, folder: Path, encoders: dict[str, Encode]) -> Self:
        train, test = (_read(folder / f"{folder.name}_{part}.tsv") for part in ("train", "test"))
        texts = pa.array(train["text"] + test["text"])
        vectors = {name: encode(CLEAN(texts)) for name, encode in encoders.items()}
        labels = np.array(train["label"] + test["label"])
        return cls(folder.name, texts, labels, len(train["text"]), vectors, encoders)


class Model:
    """Each encoder's kernel heads, and their ensemble. The other training rows are its pool."""

    def __init__(self, event: Event, rows: Ints, seed: int) -> None:
        self.event, self.rows, self.seed = event, rows, seed
        self.labels = _labels(event.labels[rows], event.texts.take(rows), seed)
        self.pool = np.setdiff1d(np.arange(event.training_rows), rows)
        self.trained = Trained()
        self._heads: dict[str, tuple[KernelHead, Floats]] = {}
        hints = HintTexts.gather(self.labels, event.texts.take(self.pool), CLEAN, seed)
        for encoder in event.encoders:
            self._train_heads(encoder, hints)
        task = self.labels.task
        evidence = {name: task.evidence(each) for name, each in self.trained.scores.items()}
        goal = Goal.of(PARAMS.ensemble, self.labels)
        fitter = Fitter(evidence, self.labels.truth, self.trained.records, goal)
        self._cascade = fitter.stack(list(evidence)).cascade(task, 0)

    def _train_heads(self, encoder: str, texts: HintTexts) -> None:
        encode, vectors = self.event.encoders[encoder], self.event.vectors[encoder]
        parts = texts.class_names, texts.unlabelled
        hints = Hints(*(encode(part) if len(part) else None for part in parts))
        name, settings = f"encoder/{encoder}", PARAMS.encoder_head
        heads, scores = train_kernel_heads(
            name, vectors[self.rows], self.labels, hints, settings, self.seed
        )
        self._heads |= {name: (head, vectors) for name, head in heads.items()}
        self.trained.records.update({name: Record(1, [], contest=encoder) for name in heads})
        self.trained.scores.update(scores)

    def answer(self, rows: Ints) -> Answers:
        def ask(name: str, among: Ints) -> Floats:
            head, vectors = self._heads[name]
            return self.labels.task.evidence(head.scores(vectors[rows[among]]))

        return self._cascade.answer(ask, len(rows))

    def after_review(self, count: int) -> Model:
        texts = self.event.texts
        pool = pa.table({"row": self.pool, "text": texts.take(self.pool)})
        rows = draw_candidates(pool, texts.take(self.rows), CANDIDATES)["row"].to_numpy()
        chosen = choose_next(texts.take(rows), self.answer(rows).probabilities, self.labels, count)
        return Model(self.event, np.append(self.rows, rows[chosen]), self.seed)

    def test_f1(self) -> float:
        rows = np.arange(self.event.training_rows, len(self.event.labels))
        truth, given = self.event.labels[rows], self.answer(rows).decisions
        given = self.labels.task.to_array(given)
        return float(f1_score(truth, given, labels=np.unique(truth), average="macro"))


def run(bench: Bench) -> None:
    encoders: dict[str, Encode] = {}
    for name, settings in PARAMS.encoders.items():
        folder = bench.work / "labelling" / name
        with storage.whole_folder(folder) as exported:
            export_encoder(name, settings, exported)
        encoders[name] = partial(_encode, FrozenEncoder(folder))
    events = [Event.read(each, encoders) for each in sorted((bench.data / "humaid").iterdir())]
    compare_choices(events, seeds=3)
    compare_with_cleanlab(events, seeds=1)


def _encode(encoder: FrozenEncoder, texts: pa.Array) -> Floats:
    return mean_vectors(encoder, Texts.without_keywords(texts, TextCache.of_workspace()))


def compare_choices(events: list[Event], seeds: int) -> None:
    """Macro-F1 on the test file, from 50 random labels."""
    scores = np.array([[_ways_of_choosing(e, seed) for seed in range(seeds)] for e in events])
    heading("labels", *(event.name for event in events), "mean", "standard error")
    for way, each in zip(WAYS, np.moveaxis(scores, -1, 0), strict=True):
        error = np.sqrt(each.var(axis=1, ddof=1).mean() / each.size)
        show(way, *(f"{figure:.3f}" for figure in [*each.mean(axis=1), each.mean(), error]))


def _ways_of_choosing(event: Event, seed: int) -> list[float]:
    order = np.random.default_rng(seed).permutation(event.training_rows)
    first, *random = (Model(event, order[:size], seed) for size in (50, 150, 250))
    reviewed = [first.after_review(100), first.after_review(50).after_review(50)]
    return [model.test_f1() for model in [first, *random, *reviewed]]


def compare_with_cleanlab(events: list[Event], seeds: int) -> None:
    """Both lists are as long as cleanlab's, and then as long as the number flipped."""
    finds = ["`--doubtful` finds", "cleanlab finds"]
    heading("event", "flipped", "list", *finds, "short list", *finds)
    for event in events:
        counts = np.mean([_flips_found(event, seed) for seed in range(seeds)], axis=0)
        show(event.name, *(f"{count:.1f}" for count in counts))


def _flips_found(event: Event, seed: int) -> list[int]:
    from cleanlab.filter import find_label_issues

    random, rows = np.random.default_rng(seed), np.arange(event.training_rows)
    classes, codes = np.unique(event.labels[rows], return_inverse=True)
    flipped = random.choice(rows, round(FLIPPED * len(rows)), replace=False)
    codes[flipped] += random.integers(1, len(classes), len(flipped))
    model = Model(replace(event, labels=classes[codes % len(classes)]), rows, seed)
    blank = pa.table(dict.fromkeys(["id", "text", "keyword"], rows))
    predictions = Ensembler(model.trained, model.labels, PARAMS.ensemble).predictions(blank)
    ours = find_doubts(predictions).rows
    theirs = find_label_issues(
        predictions.labels.strata,
        predictions.probabilities["final"],
        return_indices_ranked_by="self_confidence",
        n_jobs=1,
    )
    counts = [len(flipped)]
    for length in (len(theirs), min(len(theirs), len(flipped))):
        counts += [length, *(np.isin(each[:length], flipped).sum() for each in (ours, theirs))]
    return counts


def _labels(names: np.ndarray, texts: pa.Array, seed: int) -> Labels:
    classes, codes = np.unique(names, return_inverse=True)
    task, repeats = OneLabel(classes.tolist()), find_repeats(texts)
    folds = deal_folds(codes, repeats, PARAMS.split, seed)
    return Labels(task, task.from_codes(pa.array(codes)), repeats, repeats, folds)


def _read(path: Path) -> dict[str, list[str]]:
    with open_table(path, Reading()) as table:
        (batch,) = table.batches(table.layout.choose({"text": None, "label": None}))
    return batch
