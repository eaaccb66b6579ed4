"""tweetsift beside RoBERTa, fastText, SetFit and model2vec: same cores, same raw tweets."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.metrics import f1_score

from benchmarks import tasks
from benchmarks.workspace import FIRST_RUN, Bench, Workspace, heading, show
from tweetsift import Classifier
from tweetsift.core import paths, storage
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table

PEERS = Path(__file__).with_name("peers")
# A published five-fold figure. Fine-tuning it on every fold would take hours.
ROBERTA_ACCURACY = 0.836
_DIAL = (0.002, 0.005, 0.01, 0.02)


def speed(bench: Bench) -> None:
    """The model trained on disaster, timed on other tweets."""
    workspace, texts = tasks.trained(bench, "disaster"), bench.unseen_texts()
    models, predictions = workspace.folder / paths.MODELS, workspace.predictions()
    rows = {"text": predictions.texts["text"], "label": predictions.labels.strata}
    storage.write_table(
        bench.work / "rows.parquet", pa.table(rows | {"fold": predictions.labels.folds})
    )
    for name, part in {"unseen": texts, "some": texts[::20]}.items():
        storage.write_table(bench.work / f"{name}.parquet", pa.table({"text": part}))

    heading("model", "accuracy", "texts a second", "one text, ms", "training, s")
    points = []

    def note(name: str, accuracy: float, rate: float, *others: str) -> None:
        points.append({"name": name, "accuracy": accuracy, "rate": rate})
        show(name, f"{accuracy:.4f}", f"{rate:,.0f}", *others)

    seconds = sum(workspace.read(FIRST_RUN).values())
    usual = Classifier.load(models)
    note(
        "tweetsift",
        workspace.accuracy(),
        _rate(usual, texts[::5]),
        _alone(usual, texts),
        f"{seconds:.0f}",
    )
    for point in workspace.read(paths.ENSEMBLE_SUMMARY)["dial"]:
        if point["max_loss"] in _DIAL:
            dialled = Classifier.load(models, max_loss=point["max_loss"])
            rate = _rate(dialled, texts[::5])
            note(f"--max-loss {point['max_loss']}", point["accuracy"], rate, _alone(dialled, texts))
    fast = Classifier.load(models, fast=True)
    rate = median(_rate(fast, texts) for _ in range(9))
    note("--fast", workspace.accuracy("bow"), rate, _alone(fast, texts))

    found = _peer(bench, "fasttext_peer.py", "rows.parquet", "unseen.parquet", "--dim=16")
    note("fastText", found["accuracy"], found["rate"])
    precisions = [["--float32"], []] if _has_bfloat16() else [["--float32"]]
    rate = max(_peer(bench, "roberta.py", "time-predict", "some.parquet", *p) for p in precisions)
    seconds = min(_peer(bench, "roberta.py", "time-fit", "rows.parquet", *p) for p in precisions)
    note("RoBERTa", ROBERTA_ACCURACY, rate, "", f"{seconds:.0f}")

    storage.write_json(bench.work / "points.json", points)
    _cold_start(workspace, texts)


def picture(bench: Bench) -> None:
    """Add SetFit and model2vec, on the first fold, to what `speed` measured, and draw it all."""
    if not (bench.work / "points.json").exists():
        speed(bench)
    points = storage.read_json(bench.work / "points.json")
    rows = storage.read_table(bench.work / "rows.parquet")
    held = rows["fold"].to_numpy() == 0
    for name, part in {"train": ~held, "held": held}.items():
        storage.write_table(bench.work / f"{name}.parquet", rows.filter(part))
    heading("model", "accuracy on the first fold", "texts a second", "training, s")
    for name, unseen in {"SetFit": "some.parquet", "model2vec": "unseen.parquet"}.items():
        found = _peer(bench, "embedding_peers.py", name, "train.parquet", "held.parquet", unseen)
        accuracy = float(np.mean(found["labels"] == rows["label"].to_numpy()[held]))
        points.append({"name": name, "accuracy": accuracy, "rate": found["rate"]})
        show(name, f"{accuracy:.4f}", f"{found['rate']:,.0f}", f"{found['seconds']:.0f}")
    storage.write_json(bench.work / "all-points.json", points)
    _peer(bench, "picture.py", "all-points.json", "accuracy-speed.png")


def few_labels(bench: Bench) -> None:
    heading("10 labels a class, macro-F1", "SetFit", "model2vec")
    for task in bench.only or tasks.FEW_LABELS:
        train, test = (_labelled(path) for path in tasks.train_and_test(bench, task))
        storage.write_table(bench.work / "train.parquet", train)
        storage.write_table(bench.work / "held.parquet", test)
        truth, figures = test["label"].to_pylist(), []
        for name in ("SetFit", "model2vec"):
            given = _peer(bench, "embedding_peers.py", name, "train.parquet", "held.parquet")[
                "labels"
            ]
            figures.append(f1_score(truth, given, labels=sorted(set(truth)), average="macro"))
        show(task, *(f"{figure:.3f}" for figure in figures))


def _labelled(path: Path) -> pa.Table:
    with open_table(path, Reading()) as table:
        (batch,) = table.batches(table.layout.choose({"text": None, "label": None}))
    return pa.table(batch)


def _has_bfloat16() -> bool:
    """Without it in the processor, bfloat16 is many times slower than float32."""
    return "bf16" in Path("/proc/cpuinfo").read_text()


def _peer(bench: Bench, script: str, *arguments: str) -> Any:
    python = bench.work / "peers/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", bench.work / "peers"], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-qr", PEERS / "requirements.txt"], check=True
        )
    output = subprocess.check_output([python, PEERS / script, *arguments], cwd=bench.work)
    return json.loads(output.splitlines()[-1])


def _rate(classifier: Classifier, texts: list[str]) -> float:
    classifier.warm_up()
    start = time.perf_counter()
    classifier.predict(texts)
    return len(texts) / (time.perf_counter() - start)


def _alone(classifier: Classifier, texts: list[str]) -> str:
    seconds = []
    for text in texts[7::100]:
        start = time.perf_counter()
        classifier.predict([text])
        seconds.append(time.perf_counter() - start)
    return f"{1000 * median(seconds):.2f}"


def _cold_start(workspace: Workspace, texts: list[str]) -> None:
    tiers = Classifier.load(workspace.folder / paths.MODELS).answer(texts[:200]).tiers
    heading("one text from a cold start", "seconds")
    for name, flags in {"`--fast`": ["--fast"], "through every tier": []}.items():
        command = "tweetsift", "predict", *flags, f"--text={texts[tiers.argmax()]}"
        show(name, f"{median(workspace.run(*command).seconds for _ in range(3)):.2f}")
