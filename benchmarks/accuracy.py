"""Scores on every task, and whether they can be trusted."""

import csv
import json
from itertools import combinations

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks import tasks
from benchmarks.workspace import FIRST_RUN, Bench, Workspace, heading, show
from tweetsift import Classifier
from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.comparison import compare

_COLUMNS = "task", "metric", "cross-validated", "test", "test macro-F1", "seconds", "peak MB"


def run(bench: Bench) -> None:
    heading(*_COLUMNS)
    for task in bench.only or tasks.NAMES:
        workspace = tasks.workspace_for(bench, task)
        whole = workspace.repro()
        show(task, *_scores(workspace), f"{whole.seconds:.0f}", f"{whole.peak_mb:.0f}")


def best(bench: Bench) -> None:
    """A stage that the recipe leaves as it is counts with its time in the default run."""
    heading(*_COLUMNS)
    for task in bench.only or ["disaster", *tasks.EVENTS, "offensive"]:
        workspace = tasks.trained(bench, task).copy(f"{task}-best")
        workspace.run("tweetsift", "recipe", "best")
        rerun = workspace.repro()
        seconds = sum((workspace.read(FIRST_RUN) | rerun.stage_seconds).values())
        show(task, *_scores(workspace), f"{seconds:.0f}", f"{rerun.peak_mb:.0f}")


def _scores(workspace: Workspace) -> list[object]:
    scores, metric = workspace.read(paths.SCORES), workspace.predictions().metric
    tested = [scores["test"][metric], macro_f1(workspace)] if "test" in scores else ["", ""]
    return [metric, scores["final"][metric], *tested]


def macro_f1(workspace: Workspace) -> str:
    """By scikit-learn, over the classes that the test file has."""
    classes = Labels.load(workspace.folder / paths.LABELS).task.classes
    labels = storage.read_column(workspace.folder / paths.TEST_ROWS, "labels").to_pylist()
    truth = np.array([[name in each for name in classes] for each in labels])
    given = storage.read_matrices(workspace.folder / paths.TEST_PREDICTIONS)["decisions"]
    return f"{f1_score(truth, given, average=None, zero_division=0)[truth.any(axis=0)].mean():.4f}"


def seeds(bench: Bench) -> None:
    """Runs that differ only in their seed should seldom be called different."""
    heading("task", "seed", "bow", "lstm", "encoder", "final", "without the cascade")
    for task, count in {"disaster": 3, "kaikoura": 7}.items():
        if bench.only and task not in bench.only:
            continue
        workspace, runs = tasks.trained(bench, task), []
        for seed in range(1, count + 1):
            workspace.set("seed", seed)
            workspace.run("dvc", "repro", "ensemble")
            runs.append(workspace.predictions())
            whole = workspace.read(paths.ENSEMBLE_SUMMARY)["without_cascade"][runs[-1].metric]
            show(task, seed, *(_figure(runs[-1], model) for model in runs[-1].decisions), whole)
        verdicts = [_verdict(*pair)["result"] for pair in combinations(runs, 2)]
        show(task, f"{len(verdicts) - verdicts.count('noise')} of {len(verdicts)} pairs differ")
        workspace.set("seed", 1)
        settings = (workspace.folder / paths.PARAMS).read_bytes()
        workspace.run("tweetsift", "recipe", "ridge-tfidf")
        workspace.run("dvc", "repro", "ensemble")
        show(task, "against `ridge-tfidf`", json.dumps(_verdict(workspace.predictions(), runs[0])))
        (workspace.folder / paths.PARAMS).write_bytes(settings)
        workspace.repro()


def _figure(run: Predictions, model: str) -> str:
    task = run.labels.task
    return f"{task.measure(run.metric, task.tally(run.decisions[model], run.labels.truth)):.4f}"


def _verdict(before: Predictions, after: Predictions) -> dict[str, object]:
    return compare(before, after, after.metric)["verdict"]


def familiarity(bench: Bench) -> None:
    classifier = Classifier.load(tasks.trained(bench, "clinc150").folder / paths.MODELS)
    found = []
    for name in ("test", "oos_test"):
        with (bench.data / f"clinc150/{name}.csv").open(encoding="utf-8", newline="") as file:
            found.append(classifier.familiarity([row["text"] for row in csv.DictReader(file)]))
    known, foreign = found
    heading("CLINC150, cut at", "test rows passed", "out-of-scope rows caught", "ROC AUC")
    area = roc_auc_score([1] * len(known) + [0] * len(foreign), np.append(known, foreign))
    for cut in (np.quantile(known, 0.05), 0.05):
        show(*(f"{x:.3f}" for x in (cut, np.mean(known >= cut), np.mean(foreign < cut), area)))
