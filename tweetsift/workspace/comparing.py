"""Choose the rows on which two runs can be compared fairly, and compare them."""

from dataclasses import replace
from typing import Any

from tweetsift.core import paths
from tweetsift.core.predictions import Predictions
from tweetsift.ensemble.manifest import Manifest
from tweetsift.evaluation.alignment import have_same_rows, joint_task
from tweetsift.evaluation.comparison import compare
from tweetsift.evaluation.files import LabelledFiles, answer, count_copies
from tweetsift.evaluation.findings import unseen_notice
from tweetsift.prediction.classifier import Classifier
from tweetsift.workspace.runs import Run

type Pair = tuple[Predictions, Predictions]

_CAVEAT = (
    "Only the verdict is a test; the rows describe. The intervals count a repeated text once, "
    "and allow for the randomness of training."
)


def compare_runs(before: Run, after: Run, files: LabelledFiles | None = None) -> dict[str, Any]:
    metric = after.predictions.metric or after.params.get("ensemble.metric", "accuracy")
    label = after.params.get("ensemble.recall_label")
    aim = metric, str(label) if metric == "recall" and label is not None else None
    own = before.predictions, after.predictions
    notes: list[str] = []
    if files:
        (pair, notes), basis = _on_files(before, after, files), "the given files"
    elif (tests := _on_shared_test(before, after)) and not have_same_rows(*own):
        pair, basis = tests, "the test file"
    else:
        pair, basis = own, "the hold-out" if len(own[1].labels.holdout_rows) else "the folds"
    result = compare(*pair, *aim)
    if pair is own and tests:
        # The verdict stays on the folds, so that choosing settings does not use up the test file.
        result["models"] += [row | {"model": "test"} for row in compare(*tests, *aim)["models"]]
    copies = {} if pair is own else _copies(pair[1], before, after)
    changed = {
        key: [before.params.get(key), after.params.get(key)]
        for key in before.params | after.params
        if before.params.get(key) != after.params.get(key)
    }
    about = {"before": before.name, "after": after.name, "params": changed, "on": basis}
    about |= {"files": files.entries if files else [], "warnings": notes}
    return about | result | {"copies_of_training_texts": copies, "note": _CAVEAT}


def _on_shared_test(before: Run, after: Run) -> Pair | None:
    if (old := before.test()) is None or (new := after.test()) is None:
        return None
    pair = old.predictions(), new.predictions()
    return pair if have_same_rows(*pair) else None


def _on_files(before: Run, after: Run, files: LabelledFiles) -> tuple[Pair, list[str]]:
    runs = before, after
    tasks = [run.predictions.labels.task for run in runs]
    manifests = [Manifest(run.get(paths.MODELS)) for run in runs]
    rows, notes = files.read(joint_task(*tasks), manifests[1].columns)
    # A model saved by 0.1 does not know its positive label, but its run does.
    old, new = (
        replace(answer(Classifier(manifest), rows), task=task)
        for manifest, task in zip(manifests, tasks, strict=True)
    )
    unseen = dict(sorted(old.unseen_labels().items() & new.unseen_labels().items()))
    return (old.predictions(), new.predictions()), [*notes, *unseen_notice(unseen)]


def _copies(scored: Predictions, *runs: Run) -> dict[str, int]:
    return {
        run.name: count_copies(scored.texts, run.get(paths.TEXTS), run.get(paths.LABELS))
        for run in runs
    }
