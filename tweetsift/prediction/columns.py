"""Lay out results as the columns that `tweetsift predict` writes."""

import numpy as np
import pyarrow as pa

from tweetsift.core.arrays import Floats
from tweetsift.files.tables import strings
from tweetsift.prediction.results import Results

type Columns = dict[str, pa.Array]

_MOST_CLASSES_ON_A_TERMINAL = 4
_LIKELIEST = 3


def result_columns(results: Results, classes: list[str], terminal: bool) -> Columns:
    columns = {"label": results.labels}
    if terminal and len(classes) > _MOST_CLASSES_ON_A_TERMINAL:
        columns["likeliest"] = _likeliest(results.probabilities, classes)
    else:
        for name, probabilities in zip(classes, results.probabilities.T.round(6), strict=True):
            columns[f"p_{name}"] = pa.array(probabilities)
    if results.unsure is not None:
        # In CSV, an empty label could also be a text to which none of several labels applies.
        columns["unsure"] = pa.array(results.unsure)
    if results.familiarity is not None:
        columns["familiarity"] = pa.array(results.familiarity.astype(np.float64).round(6))
    if results.explanations is not None:
        columns["explanation"] = strings(
            [", ".join(f"{word} {by:+.2f}" for word, by in each) for each in results.explanations]
        )
    return columns


def with_kept(columns: Columns, kept: pa.Table) -> Columns:
    """The input's columns come last, and one whose name is taken gets `input_` before it."""
    joined = dict(columns)
    for own_name, column in zip(kept.column_names, kept.columns, strict=True):
        name = own_name
        while name in joined or (name != own_name and name in kept.column_names):
            name = f"input_{name}"
        joined[name] = column
    return joined


def _likeliest(probabilities: Floats, classes: list[str]) -> pa.Array:
    best = np.argsort(-probabilities, axis=1, kind="stable")[:, :_LIKELIEST]
    return strings(
        [
            ", ".join(f"{classes[code]} {row[code]:.2f}" for code in codes)
            for row, codes in zip(probabilities, best, strict=True)
        ]
    )
