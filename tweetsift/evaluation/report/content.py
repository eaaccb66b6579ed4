"""Gather what metrics/report.html shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from tweetsift.core.labels import Labels
from tweetsift.evaluation import statistics
from tweetsift.evaluation.curves import Points
from tweetsift.evaluation.findings import unseen_notice
from tweetsift.evaluation.measures import aimed_at, has_several_labels, metrics_of, name_of
from tweetsift.evaluation.pages import render
from tweetsift.evaluation.report.mistakes import find_mistakes
from tweetsift.evaluation.report.profile import profile
from tweetsift.evaluation.report.thresholds import by_threshold, threshold_table
from tweetsift.evaluation.report.words import Words, giveaways
from tweetsift.evaluation.results import Results
from tweetsift.evaluation.scoring import guessing_score, mixed_classes, rounded
from tweetsift.evaluation.settings import Evaluate

SAMPLE_NOTICE = (
    "These scores are on the model-written, model-labelled sample. "
    "They show nothing about real tweets."
)
# Only this many classes, the weakest, get cards of their own.
_MOST_CARDS = 100
_MOST_ROWS_FOR_WORDS = 20_000


@dataclass(frozen=True)
class Sources:
    """What the earlier stages left. The texts and labels are all those that training had."""

    texts: pa.Table
    # The same texts, as each family in use sees them.
    cleaned: list[pa.Array]
    labels: Labels
    test_rows: pa.Table
    ingest: dict[str, Any]
    ensemble: dict[str, Any]
    glove: dict[str, float] | None


def render_report(
    results: Results, plots: dict[str, Points], sources: Sources, settings: Evaluate
) -> str:
    predictions, task = results.predictions, results.task
    labels, classes = predictions.labels, rounded(results.scored["final"].classes())
    weakest = sorted(mixed_classes(labels.truth), key=lambda n: classes[task.classes[n]]["f1"])
    matrix = statistics.confusion(labels, predictions.decisions["final"])
    # With one family, `final` is that family again.
    models = ["final", *list(results.scored)[:-1] * (len(results.scored) > 2)]
    return render(
        "report.html",
        results=results,
        task=task,
        several=has_several_labels(task),
        names={name: name_of(name, task) for name in [*metrics_of(task), "roc_auc"]},
        guesses={name: guessing_score(labels, name) for name in ("accuracy", "f1")},
        models=models,
        classes=classes,
        weakest=[task.classes[code] for code in weakest],
        matrix=matrix,
        shown=statistics.shown_classes(matrix),
        plots={name: _only(models, points) for name, points in plots.items()}
        | {"learning_curve": plots["learning_curve"]}
        | _trade_offs(sources.ensemble, results),
        mistakes=find_mistakes(predictions, matrix, settings.examples),
        data=profile(sources.texts, sources.test_rows, sources.labels, settings.examples),
        sources=sources,
        sample_notice=SAMPLE_NOTICE,
        unseen_notice=unseen_notice,
        **_thresholds(results, weakest[:_MOST_CARDS]),
        **_words(results, sources, weakest[:_MOST_CARDS], settings.top_tokens),
    )


def _only(models: list[str], points: Points) -> Points:
    return [point for model in models for point in points if point["model"] == model]


def _trade_offs(ensemble: dict[str, Any], results: Results) -> dict[str, Points]:
    metric = results.headline.metric
    name = name_of(metric, aimed_at(results.predictions.labels, results.wanted).task)
    return {
        "dial": [
            {"model": "final", "times as fast": point["speed"], name: point[metric]}
            for point in ensemble["dial"]
        ],
        "coverage": [
            {"model": "final", "coverage": point["coverage"], "precision": point["precision"]}
            for point in ensemble["coverage"]
        ],
    }


def _thresholds(results: Results, classes: list[int]) -> dict[str, Any]:
    labels = aimed_at(results.predictions.labels, results.wanted)
    final, positive = results.predictions.probabilities["final"], labels.task.positive
    if positive is not None:
        classes = [positive] if labels.truth[:, positive].any() else []
    columns = {labels.task.classes[n]: (labels.truth[:, n], final[:, n]) for n in classes}
    tables = {name: threshold_table(*each) for name, each in columns.items()}
    charted = list(columns.values()) if positive is not None else []
    return {
        "thresholds": {name: table for name, table in tables.items() if table},
        "by_threshold": [point for each in charted for point in by_threshold(*each)],
    }


def _words(results: Results, sources: Sources, classes: list[int], count: int) -> dict[str, Any]:
    words, held = Words.of(sources.cleaned), sources.labels.holdout_rows
    scored = held if len(held) else np.arange(len(sources.labels))
    some = slice(None, None, 1 + len(scored) // _MOST_ROWS_FOR_WORDS)
    final = results.predictions.probabilities["final"][some]
    return {
        "words": words.heaviest(scored[some], results.task, final, classes, count),
        "giveaways": giveaways(sources.cleaned, words, sources.labels),
    }
