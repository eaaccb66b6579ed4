"""Predictions with a known quality, made without training anything."""

import numpy as np
import pyarrow as pa
from helpers import TEXTS

from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.core.task_kinds import OneLabel, SeveralLabels


def texts_table(texts, keyword=""):
    ids = [f"tweets.csv:{n + 1}" for n in range(len(texts))]
    columns = {"id": ids, "text": texts, "keyword": [keyword] * len(texts)}
    return pa.table({name: pa.array(each, pa.string()) for name, each in columns.items()})


def labels_of(task, truth, repeats=None, groups=None):
    """Given `groups`, they are the user's own."""
    repeats = np.arange(len(truth)) if repeats is None else repeats
    if groups is None:
        return Labels(task, truth, repeats, repeats, repeats % 3)
    names = [f"event {n}" for n in range(groups.max() + 1)]
    return Labels(task, truth, repeats, groups, groups % 3, names)


def decided(codes, guesses, repeats=None, groups=None):
    """A run that was sure of these guesses."""
    count = max(codes.max(), guesses.max(), 1) + 1
    task = OneLabel([str(n) for n in range(count)], 1 if count == 2 else None)
    truth, decisions = (np.eye(count, dtype=bool)[each] for each in (codes, guesses))
    texts = texts_table([f"text {n}" for n in range(len(codes))])
    labels = labels_of(task, truth, repeats, groups)
    return Predictions(texts, labels, {"final": task.link(3.0 * decisions)}, {"final": decisions})


def simulated(classes, rows=600, several=False, models=("bow", "final"), seed=0, groups=None):
    """The same texts and labels for every seed, and models that are right more often than not."""
    random, count = np.random.default_rng(0), len(classes)
    shares = 1 / np.sqrt(np.arange(1, count + 1))
    if several:
        task, truth = SeveralLabels(classes), random.random((rows, count)) < 0.4 * shares
    else:
        task = OneLabel(classes, 1 if count == 2 else None)
        truth = np.eye(count, dtype=bool)[random.choice(count, rows, p=shares / shares.sum())]
    signal = (1 + np.log(count) / 2) * (truth - 0.5) + random.normal(size=truth.shape)
    noise = np.random.default_rng(seed + 1).normal
    probabilities = {m: task.link(2 * signal + noise(0, 0.2, truth.shape)) for m in models}
    return Predictions(
        texts_table([TEXTS[n % len(TEXTS)] for n in range(rows)]),
        labels_of(task, truth, groups=groups),
        probabilities,
        {model: task.decide(each) for model, each in probabilities.items()},
        "f1",
    )
