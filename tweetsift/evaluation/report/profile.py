"""What the data is like, and what in it could flatter a score."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core import storage
from tweetsift.core.labels import Labels
from tweetsift.data.repeats import find_copies, repeat_keys
from tweetsift.evaluation.examples import Records, label_lists
from tweetsift.evaluation.report.words import surface_features

_SHARED_CHARACTERS = 40
# Each class has a column in the table of surface features, up to this many.
_MOST_COLUMNS = 4


def profile(texts: pa.Table, test_rows: pa.Table, labels: Labels, count: int) -> dict[str, Any]:
    labelled, tested = (storage.column(table, "text") for table in (texts, test_rows))
    rows = texts.to_pandas().assign(
        label=label_lists(labels.task, labels.truth), repeat=labels.repeats, fold=labels.folds
    )
    conflicts = rows[rows.groupby("repeat").label.transform("nunique") > 1]
    return {
        "rows": len(rows),
        "test_rows": len(tested),
        "classes": _classes(labelled, labels),
        "missing_keywords": int((rows.keyword.str.strip() == "").sum()),
        "empty_test_texts": sum(not text.strip() for text in tested.to_pylist()),
        "repeats": int(rows.repeat.duplicated().sum()),
        "loose_copies": _loose_copies(repeat_keys(labelled).to_pandas(), rows.fold),
        "test_rows_in_train": int(np.sum(find_copies(labelled, tested) >= 0)),
        "conflict_count": conflicts.repeat.nunique(),
        "conflicts": _largest(conflicts, count),
        "surface": _surface(labelled, labels),
    }


def _classes(texts: pa.Array, labels: Labels) -> Records:
    lengths = pc.utf8_length(texts).to_numpy()
    return [
        {"name": name, "rows": has.sum(), "lengths": list(np.percentile(lengths[has], [5, 50, 95]))}
        for name, has in zip(labels.task.classes, labels.truth.T, strict=True)
        if has.any()
    ]


def _largest(conflicts: pd.DataFrame, count: int) -> Records:
    largest = conflicts.repeat.value_counts().index[:count]
    return [
        {"text": copies.text.iloc[0], "ids": copies.groupby("label").id.apply(list).to_dict()}
        for copies in (conflicts[conflicts.repeat == repeat] for repeat in largest)
    ]


def _loose_copies(keys: pd.Series, folds: pd.Series) -> int:
    """Rows that start or end like a row in another fold."""
    long = keys[keys.str.len() >= _SHARED_CHARACTERS]
    parts = long.str[:_SHARED_CHARACTERS], long.str[-_SHARED_CHARACTERS:]
    by_start, by_end = (folds[long.index].groupby(p).transform("nunique") > 1 for p in parts)
    return int((by_start | by_end).sum())


def _surface(texts: pa.Array, labels: Labels) -> dict[str, Any]:
    columns = dict(zip(labels.task.classes, labels.truth.T, strict=True))
    if len(columns) > _MOST_COLUMNS:
        columns = {"All texts": np.ones(len(labels), bool)}
    shares = {
        feature: [has[rows].sum() / max(rows.sum(), 1) for rows in columns.values()]
        for feature, has in surface_features(texts).items()
    }
    return {"columns": list(columns), "shares": shares}
