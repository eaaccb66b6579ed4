"""Where `final` goes wrong, and what it leans on."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.sparse.linalg import lsqr

from tweetsift.core import storage
from tweetsift.core.predictions import Predictions
from tweetsift.families.bow.ngrams import Vocabulary
from tweetsift.text.cleaning import URL

Records = list[dict[Any, Any]]

_MIN_KEYWORD_ROWS = 5
_SURE = 0.8


def find_mistakes(predictions: Predictions, count: int) -> dict[str, Any]:
    labels, final = predictions.labels, predictions.probabilities["final"]
    names, every_row = np.array(labels.task.classes), np.arange(len(labels))
    decisions = predictions.decisions["final"].argmax(axis=1)
    rows = predictions.texts.to_pandas().assign(
        label=names[labels.strata],
        predicted=names[decisions],
        right=decisions == labels.strata,
        confidence=final[every_row, decisions],
        least_confidence=np.min(
            [p[every_row, decisions] for p in predictions.probabilities.values()], axis=0
        ),
        group=labels.groups,
    )
    wrong = rows[~rows.right].sort_values("confidence", ascending=False, kind="stable")
    wrong = wrong.drop_duplicates("group")
    doubted = wrong[wrong.least_confidence >= _SURE]
    doubted = doubted.sort_values("least_confidence", ascending=False, kind="stable")
    return {
        "confident": wrong.head(count).to_dict("records"),
        "doubted": doubted.head(count).to_dict("records"),
        "doubted_count": len(doubted),
        "sure": _SURE,
        "keywords": _worst_keywords(rows, count),
    }


def _worst_keywords(rows: pd.DataFrame, count: int) -> Records:
    keywords = rows[rows.keyword != ""].groupby("keyword").right.agg(rows="size", accuracy="mean")
    common = keywords[keywords.rows >= _MIN_KEYWORD_ROWS]
    return list(common.nsmallest(count, "accuracy").reset_index().to_dict("records"))


def heaviest_words(predictions: Predictions, count: int) -> dict[str, list[tuple[str, float]]]:
    """A ridge regression of `final`'s log-odds on the words, which suits any kind of model."""
    texts = pc.utf8_lower(storage.column(predictions.texts, "text"))
    texts = pc.replace_substring_regex(texts, URL, " http ")
    texts = pc.replace_substring_regex(texts, r"[^\p{L}\p{M}\p{N}]+", " ")
    vocabulary = Vocabulary.learn(texts, {"word": [1, 1]}, min_df=3)
    words, present = vocabulary.terms["word"].to_pylist(), vocabulary.count(texts)["word"].sign()
    task = predictions.labels.task
    log_odds = task.evidence(task.unlink(np.clip(predictions.probabilities["final"], 1e-4, 1)))
    heaviest = {}
    for name, target in zip(predictions.labels.task.classes, log_odds.T, strict=True):
        weights = lsqr(present, target - target.mean(), damp=3, iter_lim=100)[0] if words else []
        top = np.argsort(np.negative(weights), kind="stable")[:count]
        heaviest[name] = [(words[n], float(weights[n])) for n in top if weights[n] > 0]
    return heaviest
