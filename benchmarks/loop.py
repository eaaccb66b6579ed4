"""The server under load, and the time for one round of labelling."""

import csv
from functools import partial

from benchmarks import server, tasks
from benchmarks.workspace import Bench, Workspace, heading, show
from tweetsift.core import paths

_SOAK_MINUTES = 10


def serve(bench: Bench) -> None:
    workspace = tasks.trained(bench, "disaster")
    workspace.set("bow.C", 2.0)
    models, retrain = workspace.folder / paths.MODELS, partial(workspace.run, "dvc", "repro")
    server.run(models, bench.unseen_texts()[::10], _SOAK_MINUTES, retrain)
    workspace.set("bow.C", 1.0)
    workspace.repro()


def one_round(bench: Bench) -> None:
    """From 45 labels: choose 100, label them as HumAID did, add them and train again."""
    start, pool = (tasks.event_file(bench, "kaikoura", n) for n in ("labeled_5_set1", "train"))
    workspace = Workspace(bench.work / "round", [start, "--unlabelled", pool])
    workspace.repro()
    choosing = workspace.run("tweetsift", "review", "--next", 100, "--output", "sheet.csv")
    with pool.open(encoding="utf-8", newline="") as file:
        known = {row[0]: row[2] for row in csv.reader(file, delimiter="\t")}
    sheet = workspace.folder / "sheet.csv"
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with sheet.open("w", encoding="utf-8", newline="") as file:
        filled = ([key, text, known[key.lstrip("'")], *rest] for key, text, _, *rest in rows)
        csv.writer(file).writerows([header, *filled])
    adding, training = workspace.run("tweetsift", "data", "--add", sheet), workspace.repro()
    heading("`review --next 100`", "`data --add`", "`dvc repro`", "of which")
    stages = ", ".join(f"{name} {seconds:.1f}" for name, seconds in training.stage_seconds.items())
    show(*(f"{each.seconds:.1f} s" for each in (choosing, adding, training)), stages)
