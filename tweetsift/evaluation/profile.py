"""What the data is like, and what in it could flatter a score."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core import storage
from tweetsift.core.labels import Labels
from tweetsift.data.repeats import repeat_keys
from tweetsift.evaluation.statistics import exact_interval
from tweetsift.text.cleaning import MENTION, URL

_SURFACE_FEATURES = {
    "a URL": URL,
    "a mention": MENTION,
    "a hashtag": r"#\w",
    "a digit": r"\d",
    "a question mark": r"\?",
    "an exclamation mark": "!",
    "a line break": r"\n",
    "a character outside ASCII": r"[^\x00-\x7f]",
    "no capital letter": r"^\P{Lu}*$",
    "no punctuation": r"^\P{P}*$",
}
_SHARED_CHARACTERS = 40


def profile(texts: pa.Table, test_rows: pa.Table, labels: Labels, count: int) -> dict[str, Any]:
    texts = pa.concat_tables([texts, test_rows.select(texts.column_names)])
    every_text = storage.column(texts, "text")
    rows = texts.to_pandas().assign(key=repeat_keys(every_text).to_pandas())
    test = rows[len(labels) :]
    train = rows[: len(labels)].assign(
        label=np.array(labels.task.classes)[labels.strata], fold=labels.folds
    )
    lengths = train.text.str.len().groupby(train.label)
    conflicts = train[train.groupby("key").label.transform("nunique") > 1]
    largest = conflicts.key.value_counts().index[:count]
    return {
        "rows": len(train),
        "test_rows": len(test),
        "classes": [
            {"name": name, "rows": len(each), "lengths": each.quantile([0.05, 0.5, 0.95]).tolist()}
            for name, each in lengths
        ],
        "missing_keywords": int((train.keyword.str.strip() == "").sum()),
        "empty_test_texts": int((test.text.str.strip() == "").sum()),
        "repeats": int(train.key.duplicated().sum()),
        "loose_copies": _loose_copies(train),
        "test_rows_in_train": int(test.key.isin(train.key).sum()),
        "conflict_count": conflicts.key.nunique(),
        "conflicts": [
            {"text": group.text.iloc[0], "labels": group.label.value_counts().to_dict()}
            for group in (conflicts[conflicts.key == key] for key in largest)
        ],
        "surface": _surface_features(every_text[: len(labels)], labels),
    }


def _loose_copies(train: pd.DataFrame) -> int:
    """Rows that start or end like a row in another fold: cut short, quoted or lightly edited."""
    long = train[train.key.str.len() >= _SHARED_CHARACTERS]
    starts, ends = long.key.str[:_SHARED_CHARACTERS], long.key.str[-_SHARED_CHARACTERS:]
    by_start, by_end = (long.fold.groupby(part).transform("nunique") > 1 for part in (starts, ends))
    return int((by_start | by_end).sum())


def _surface_features(texts: pa.Array, labels: Labels) -> list[dict[str, Any]]:
    sizes = np.bincount(labels.strata)
    found = []
    for name, pattern in _SURFACE_FEATURES.items():
        has = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
        counts = np.bincount(labels.strata[has], minlength=len(sizes))
        likeliest = int(counts.argmax())
        # It gives the label away if it is common, and surely removes nine tenths of the doubt.
        doubt = 1 - exact_interval(int(counts[likeliest]), int(counts.sum()))[0]
        telling = has.mean() >= 0.01 and doubt < 0.1 * (1 - sizes[likeliest] / len(labels))
        found.append(
            {
                "feature": name,
                "shares": (counts / sizes).round(4).tolist(),
                "gives_away": labels.task.classes[likeliest] if telling else None,
            }
        )
    return found
