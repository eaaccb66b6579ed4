"""Whether one run is really better than another."""

from typing import Any

import numpy as np

from tweetsift.core.arrays import Ints
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.resampling import Resampler

SIGNIFICANCE = 0.05
_EXAMPLES = 3


def compare(before: Predictions, after: Predictions, metric: str) -> dict[str, Any]:
    _require_same_rows(before, after)
    resamplers = {
        model: Resampler(after.labels, before.decisions[model], decisions)
        for model, decisions in after.decisions.items()
        if model in before.decisions
    }
    rows = [
        _change(model, name, resampler)
        for model, resampler in resamplers.items()
        for name in dict.fromkeys(["accuracy", "f1", metric])
    ]
    (final,) = (row for row in rows if (row["model"], row["metric"]) == ("final", metric))
    p_value = resamplers["final"].p_value(metric)
    direction = "better" if final["change"] > 0 else "worse"
    was_right, is_right = (
        run.labels.task.right(run.decisions["final"], run.labels.truth) > 0
        for run in (before, after)
    )
    return {
        "verdict": {
            "metric": metric,
            "change": final["change"],
            "p_value": p_value,
            "result": direction if p_value < SIGNIFICANCE else "noise",
        },
        "rows": len(after.labels),
        "models": rows,
        "fixed": _examples(np.flatnonzero(is_right & ~was_right), after, before),
        "broken": _examples(np.flatnonzero(was_right & ~is_right), before, after),
    }


def _require_same_rows(before: Predictions, after: Predictions) -> None:
    old, new = before.labels, after.labels
    if not before.texts["text"].equals(after.texts["text"]):
        held_out = len(old.holdout_rows) or len(new.holdout_rows)
        cause = "the data, the hold-out share or the seed" if held_out else "the data"
        raise TweetsiftError(
            f"the runs scored different rows ({len(old):,} and {len(new):,}): {cause} changed"
        )
    if old.task.classes != new.task.classes or not np.array_equal(old.strata, new.strata):
        raise TweetsiftError("the runs were scored against different labels")
    if old.task.positive != new.task.positive:
        raise TweetsiftError(
            "the runs have different positive labels, so their F1 scores differ in kind"
        )


def _change(model: str, metric: str, resampler: Resampler) -> dict[str, Any]:
    before, after = resampler.values(metric)
    return {
        "model": model,
        "metric": metric,
        "before": before,
        "after": after,
        "change": after - before,
        "interval": resampler.interval(metric, of_change=True),
    }


def _examples(rows: Ints, right: Predictions, wrong: Predictions) -> dict[str, Any]:
    """The rows on which the runs disagree most, one for each group of repeats."""
    codes = right.labels.strata[rows]
    gaps = right.probabilities["final"][rows, codes] - wrong.probabilities["final"][rows, codes]
    ranked = rows[np.argsort(-gaps, kind="stable")]
    shown = ranked[np.sort(np.unique(right.labels.groups[ranked], return_index=True)[1])][
        :_EXAMPLES
    ]
    texts = right.texts.take(shown).select(["id", "text"]).to_pylist()
    names = [right.labels.task.classes[code] for code in right.labels.strata[shown]]
    examples = [text | {"label": name} for text, name in zip(texts, names, strict=True)]
    return {"count": len(rows), "examples": examples}
