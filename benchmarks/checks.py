"""Whether the scores hold: without keywords, on rows that tuning never saw, and across seeds."""

from itertools import combinations

import numpy as np
import pyarrow as pa

from benchmarks.workspace import Workspace
from tweetsift.core import paths, storage
from tweetsift.core.dealing import deal
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.ensemble.crossfit import rows_of
from tweetsift.ensemble.fitting import fit_cascade
from tweetsift.evaluation.comparison import compare
from tweetsift.evaluation.resampling import Resampler
from tweetsift.families.bow.ngrams import Vocabulary, load_counts
from tweetsift.families.bow.training import train_bow
from tweetsift.workspace.params import load_params

# The shipped settings were chosen without the fifth of the groups that this seed deals out.
SET_ASIDE_SEED = 2027


def set_aside(predictions: Predictions) -> str:
    labels = predictions.labels
    rows = np.flatnonzero(deal(labels.codes, labels.groups, [0.8, 0.2], SET_ASIDE_SEED))
    decisions = predictions.decisions["final"][rows]
    resampler = Resampler(labels.take(rows), decisions, decisions)
    low, high = resampler.interval("accuracy", of_change=False)
    return f"{resampler.values('accuracy')[0]:.4f} ({low:.3f} to {high:.3f}, {len(rows):,} rows)"


def accuracy_without_keywords(workspace: Workspace, families: list[str]) -> float:
    """Each fold is scored with blank keywords, by models that were trained with them."""
    folder = workspace.folder
    params, labels = load_params(folder / paths.PARAMS), Labels.load(folder / paths.LABELS)
    vocabulary = Vocabulary.load(folder / paths.COUNTS)
    counts = load_counts(folder / paths.COUNTS, vocabulary)
    keywords = storage.column(storage.read_table(folder / paths.TEXTS), "keyword")
    members = {
        f"{family}/{name}": probabilities
        for family in families
        for name, probabilities in storage.read_matrices(
            folder / paths.probabilities(family)
        ).items()
    }
    hits = 0
    for train, held in labels.fold_splits():
        # The held rows go in as test rows.
        ordered = {kind: matrix[np.append(train, held)] for kind, matrix in counts.items()}
        blanked = pa.concat_arrays([keywords.take(train), pa.array([""] * len(held))])
        inner = labels.take(train)
        inner.folds[:] = np.unique(inner.folds, return_inverse=True)[1]
        bow = train_bow(vocabulary, ordered, blanked, inner, params)[1]
        asked = rows_of(members, held) | {f"bow/{n}": p[len(train) :] for n, p in bow.items()}
        cascade = fit_cascade(rows_of(members, train), inner, params.ensemble)
        hits += int(np.sum(cascade.answer_from(asked).codes == labels.codes[held]))
    return hits / len(labels)


def called_different(runs: list[Predictions]) -> str:
    verdicts = [compare(*pair, "accuracy")["verdict"]["result"] for pair in combinations(runs, 2)]
    return f"{len(verdicts) - verdicts.count('noise')} of {len(verdicts)} pairs"
