"""Where `final` goes wrong, and where the labels may."""

from typing import Any

import numpy as np
import pandas as pd

from tweetsift.core.arrays import Ints
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.examples import Records, distinct, examples, label_lists
from tweetsift.evaluation.statistics import commonest_confusions
from tweetsift.review.doubts import find_doubts

_MIN_KEYWORD_ROWS = 5
_CONFUSIONS, _EXAMPLES_OF_EACH = 6, 3


def find_mistakes(predictions: Predictions, matrix: Ints, count: int) -> dict[str, Any]:
    labels, task = predictions.labels, predictions.labels.task
    final, decisions = predictions.probabilities["final"], predictions.decisions["final"]
    right = task.right(decisions, labels.truth)
    surest_first = np.argsort(-task.support(final, decisions), kind="stable")
    wrong = surest_first[right[surest_first] == 0]
    doubts = find_doubts(predictions)
    shown = min(count, doubts.likely_wrong)
    suggestions = label_lists(task, doubts.suggested[:shown])
    doubted = zip(examples(predictions, doubts.rows[:shown]), suggestions, strict=True)
    return {
        "confident": examples(predictions, distinct(wrong, labels)[:count]),
        "wrong_count": len(wrong),
        "doubted": [row | {"predicted": suggested} for row, suggested in doubted],
        "doubted_count": doubts.likely_wrong,
        "confusions": _confusions(predictions, matrix, wrong),
        "keywords": _worst_keywords(predictions.texts["keyword"].to_pandas(), right, count),
    }


def _confusions(predictions: Predictions, matrix: Ints, wrong: Ints) -> Records:
    labels, names = predictions.labels, predictions.labels.task.classes
    truth, decisions = labels.truth[wrong], predictions.decisions["final"][wrong]
    missed, extra = truth & ~decisions, decisions & ~truth
    confusions = []
    for actual, given in commonest_confusions(matrix, _CONFUSIONS):
        rows = distinct(wrong[missed[:, actual] & extra[:, given]], labels)
        # The surest mistakes have their own list, and are often wrong labels. These are typical.
        typical = rows[max(len(rows) - _EXAMPLES_OF_EACH, 0) // 2 :][:_EXAMPLES_OF_EACH]
        confusions.append(
            {
                "actual": names[actual],
                "predicted": names[given],
                "rows": int(matrix[given, actual]),
                "share": matrix[given, actual] / labels.truth[:, actual].sum(),
                "examples": examples(predictions, typical),
            }
        )
    return confusions


def _worst_keywords(keywords: pd.Series, right: Any, count: int) -> Records:
    rows = pd.DataFrame({"keyword": keywords, "right": right})
    each = rows[rows.keyword != ""].groupby("keyword").right.agg(rows="size", accuracy="mean")
    common = each[(each.rows >= _MIN_KEYWORD_ROWS) & (each.accuracy < 1)]
    return list(common.nsmallest(count, "accuracy").reset_index().to_dict("records"))
