"""tweetsift beside a fine-tuned RoBERTa and fastText: same cores, same raw tweets, same folds."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks import checks
from benchmarks.workspace import Bench, Workspace, heading, show
from tweetsift import Classifier
from tweetsift.core import paths, storage
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.comparison import compare
from tweetsift.evaluation.resampling import Resampler

PEERS = Path(__file__).with_name("peers")
FINE_TUNED_FOLDS = (0, 1)


def run(bench: Bench) -> None:
    workspace, texts = bench.workspace("disaster"), bench.unseen_texts()
    whole = workspace.repro().seconds
    predictions = workspace.predictions()
    columns = {"text": predictions.texts["text"], "label": predictions.labels.codes}
    storage.write_table(
        bench.work / "rows.parquet", pa.table(columns | {"fold": predictions.labels.folds})
    )
    for name, part in {"unseen": texts, "tenth": texts[::10]}.items():
        storage.write_table(bench.work / f"{name}.parquet", pa.table({"text": part}))

    heading("measure", "tweetsift", "peer", "ratio")
    _against_roberta_folds(bench, predictions)
    bfloat16, float32 = (
        _peer(bench, "roberta.py", "time-fit", "rows.parquet", *f) for f in ([], ["--float32"])
    )
    peer = f"{bfloat16:.0f} s bfloat16, {float32:.0f} s float32"
    show("training", f"{whole:.0f} s", peer, f"{min(bfloat16, float32) / whole:.1f}")
    _prediction_speed(bench, workspace, texts)
    _cold_start(workspace)
    _scores_and_reruns(workspace, predictions, whole)
    _capped_at_avx2(workspace)
    _against_ridge(workspace, predictions)


def _peer(bench: Bench, script: str, *arguments: str) -> Any:
    python = bench.work / "peers/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", bench.work / "peers"], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-qr", PEERS / "requirements.txt"], check=True
        )
    command = [python, PEERS / script, *arguments]
    return json.loads(subprocess.check_output(command, cwd=bench.work))


def _against_roberta_folds(bench: Bench, predictions: Predictions) -> None:
    labels, theirs = predictions.labels, []
    for fold in FINE_TUNED_FOLDS:
        # These take minutes each and are not timed, so a second run in this folder reuses them.
        kept = bench.work / f"roberta-fold{fold}.json"
        if not kept.exists():
            storage.write_json(
                kept, _peer(bench, "roberta.py", "fold", "rows.parquet", f"--fold={fold}")
            )
        theirs += storage.read_json(kept)
    rows = np.concatenate([np.flatnonzero(labels.folds == fold) for fold in FINE_TUNED_FOLDS])
    paired = Resampler(labels.take(rows), np.array(theirs), predictions.decisions["final"][rows])
    peer, ours = paired.values("accuracy")
    low, high = paired.interval("accuracy", of_change=True)
    change = f"{ours - peer:+.4f} ({low:+.4f} to {high:+.4f}), p = {paired.p_value('accuracy'):.3f}"
    show(f"accuracy on {len(rows):,} rows", f"{ours:.4f}", f"{peer:.4f}", change)


def _rate(classifier: Classifier, texts: list[str]) -> float:
    start = time.perf_counter()
    classifier.predict(texts)
    return len(texts) / (time.perf_counter() - start)


def _prediction_speed(bench: Bench, workspace: Workspace, texts: list[str]) -> None:
    models = workspace.folder / paths.MODELS
    ours = _rate(Classifier.load(models), texts)
    bfloat16 = _peer(bench, "roberta.py", "time-predict", "unseen.parquet")
    float32 = _peer(bench, "roberta.py", "time-predict", "tenth.parquet", "--float32")
    peer = f"{bfloat16:.0f} bfloat16, {float32:.0f} float32"
    show("texts a second", f"{ours:.0f}", peer, f"{ours / max(bfloat16, float32):.1f}")

    fast = Classifier.load(models, fast=True)
    ours = statistics.median(_rate(fast, texts) for _ in range(9))
    for size in (16, 100):
        theirs = _peer(bench, "fasttext_peer.py", "rows.parquet", "unseen.parquet", f"--dim={size}")
        show(
            f"texts a second, `--fast`; fastText with {size} dimensions",
            f"{ours:,.0f} at {workspace.accuracy('bow')}",
            f"{theirs['rate']:,.0f} at {theirs['accuracy']:.4f}",
            f"{ours / theirs['rate']:.1f}",
        )
    for flags in (["--fast"], []):
        command = ["tweetsift", "predict", *flags, "../unseen.parquet", "--output", "../out.csv"]
        show(
            f"the whole command on those texts {flags}",
            f"{workspace.run(*command).seconds:.1f} s",
            "",
            "",
        )


def _cold_start(workspace: Workspace) -> None:
    def seconds(*command: str) -> float:
        return statistics.median(workspace.run(*command).seconds for _ in range(5))

    # The worst case is a text that goes through every tier.
    candidates = workspace.predictions().texts["text"].to_pylist()[:500]
    hardest = candidates[
        Classifier.load(workspace.folder / paths.MODELS).answer(candidates).tiers.argmax()
    ]
    peer = seconds("python", "-c", "import sklearn.linear_model")
    for flags in (["--fast"], []):
        ours = seconds("tweetsift", "predict", *flags, f"--text={hardest}")
        show(
            f"one text from a cold start {flags}",
            f"{ours:.2f} s",
            f"{peer:.2f} s",
            f"{ours / peer:.1f}",
        )


def _scores_and_reruns(workspace: Workspace, first: Predictions, whole: float) -> None:
    heading("measure", "tweetsift")
    show("`final` on the rows set aside", checks.set_aside(first))
    show("tiers", [tier["answers"] for tier in workspace.read(paths.DETAILS)["tiers"]])
    for model, families in {"final": ["bow", "lstm", "encoder"], "bow": ["bow"]}.items():
        blank = checks.accuracy_without_keywords(workspace, families)
        show(f"`{model}` with and without keywords", f"{workspace.accuracy(model)}, {blank:.4f}")
    workspace.set("bow.C", 2.0)
    seconds = workspace.repro().seconds
    show("`dvc repro` after a `bow` change", f"{seconds:.1f} s, {seconds / whole:.0%} of the whole")
    workspace.set("bow.C", 1.0)

    runs = []
    for seed in (1, 2, 3):
        workspace.set("seed", seed)
        workspace.repro()
        runs.append(workspace.predictions())
        scores = {model: workspace.accuracy(model) for model in first.decisions}
        show(
            f"seed {seed}",
            scores | {"uncascaded": workspace.read(paths.DETAILS)["without_cascade"]},
        )
    show("`compare` calls reseeded default runs different", checks.called_different(runs))

    workspace.set("seed", 1)


def _capped_at_avx2(workspace: Workspace) -> None:
    workspace.repro()
    # OpenVINO and the oneDNN inside it have a cap each, and fail if the two disagree.
    caps = {"OV_CPU_MAX_ISA": "AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
    capped = workspace.run("dvc", "repro", "--force", "--downstream", "embed", **caps)
    embedding = sum(s for name, s in capped.stage_seconds.items() if name.startswith("embed"))
    show("capped at AVX2", f"embed {embedding:.0f} s, `encoder` {workspace.accuracy('encoder')}")


def _against_ridge(workspace: Workspace, first: Predictions) -> None:
    workspace.run("tweetsift", "recipe", "ridge-tfidf")
    runs = []
    for seed in range(1, 13):
        workspace.set("seed", seed)
        workspace.run("dvc", "repro", "ensemble")
        runs.append(workspace.predictions())
    show("`compare` calls reseeded `ridge-tfidf` runs different", checks.called_different(runs))
    show("default against `ridge-tfidf`", compare(runs[0], first, "accuracy")["verdict"])
