"""Make each kind of sheet from the workspace's run, which must not be stale.

Both commands return the number of rows that they wrote.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.core.cache import TextCache
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import HOLDOUT, Labels
from tweetsift.core.members import Trained
from tweetsift.core.predictions import Predictions
from tweetsift.core.progress import tracked
from tweetsift.ensemble.cascade import Answers
from tweetsift.ensemble.crossfit import Ensembler
from tweetsift.ensemble.manifest import Manifest
from tweetsift.prediction.classifier import Classifier
from tweetsift.review.choosing import choose_next
from tweetsift.review.doubts import find_doubts
from tweetsift.review.pool import draw_candidates, with_scored_texts
from tweetsift.review.sheet import check_target, fits_a_cell, sheet_of, write_sheet
from tweetsift.workspace.params import load_params
from tweetsift.workspace.runs import WORKSPACE, open_run

_SCORED_AT_ONCE = 1000


def review_next(count: int, most_candidates: int, output: Path) -> int:
    check_target(output)
    with open_run(WORKSPACE) as run:
        pool, known = storage.read_table(run.get(paths.UNLABELLED)), Labels.load(paths.LABELS)
    labelled = storage.read_column(paths.TEXTS, "text")
    seen = with_scored_texts(labelled, storage.read_table(paths.TEST_ROWS))
    candidates = draw_candidates(pool, seen, most_candidates)
    if not len(candidates):
        raise TweetsiftError(
            "there are no unlabelled texts to choose from, copies of labelled and test texts "
            "aside; give some with `tweetsift data --unlabelled FILE`, and run `dvc repro`"
        )
    answers = _score(candidates)
    rows = choose_next(storage.column(candidates, "text"), answers.probabilities, known, count)
    sheet = sheet_of(candidates.take(rows), known.task, suggested=answers.decisions[rows])
    write_sheet(output, sheet, known.task)
    print(f"Scored {len(candidates):,} of {len(pool):,} unlabelled texts, leaving out repeats.")
    print(f"Wrote the {len(sheet):,} most worth labelling to {output}.")
    return len(sheet)


def review_doubtful(count: int, output: Path) -> int:
    check_target(output)
    with open_run(WORKSPACE) as run:
        predictions = _for_every_row(run.predictions)
    doubts, labels = find_doubts(predictions), predictions.labels
    shown = np.flatnonzero(fits_a_cell(predictions.texts["text"])[doubts.rows])[:count]
    if not len(shown):
        print(f"The model doubts none of the {len(labels):,} labels, so no sheet was written.")
        return 0
    rows = doubts.rows[shown]
    columns = {"suggested": doubts.suggested[shown], "current": labels.truth[rows]}
    write_sheet(output, sheet_of(predictions.texts.take(rows), labels.task, **columns), labels.task)
    print(
        f"The model disagrees with {len(doubts.rows):,} of {len(labels):,} labels. "
        f"Likely to be wrong: {doubts.likely_wrong:,}."
    )
    print(f"Wrote the {len(rows):,} most doubtful to {output}.")
    return len(rows)


def _score(candidates: pa.Table) -> Answers:
    # A cascade's early tiers give only rough probabilities, so every member is asked.
    classifier = Classifier(Manifest(paths.MODELS), max_loss=0, cache=TextCache.of_workspace())
    batches = [batch.to_pydict() for batch in candidates.to_batches(_SCORED_AT_ONCE)]
    return Answers.join(
        [
            classifier.answer(batch["text"], batch["keyword"])
            for batch in tracked(batches, "Scoring", "batches", len(batches))
        ]
    )


def _for_every_row(stored: Predictions) -> Predictions:
    """A run with a hold-out stores only those rows, though its members scored the rest too."""
    labels = Labels.load(paths.LABELS)
    if not len(labels.holdout_rows):
        return stored
    params = load_params()
    folds = np.where(labels.folds == HOLDOUT, labels.folds.max() + 1, labels.folds)
    trained = Trained.load(params.enabled_families)
    ensembler = Ensembler(trained, replace(labels, folds=folds), params.ensemble)
    return ensembler.predictions(storage.read_table(paths.TEXTS))
