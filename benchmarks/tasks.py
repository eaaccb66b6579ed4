"""Public tasks, each with the shipped settings and nothing tuned to it."""

import csv
from pathlib import Path

from benchmarks.workspace import FIRST_RUN, Bench, Workspace

EVENTS = {
    "kaikoura": "kaikoura_earthquake_2016",
    "canada": "canada_wildfires_2016",
    "california": "california_wildfires_2018",
}
_FOLDERS = {
    "offensive": "tweeteval/offensive",
    "irony": "tweeteval/irony",
    "banking77": "banking77",
    "spanish": "umsab/spanish",
    "arabic": "umsab/arabic",
    "clinc150": "clinc150",
}
FEW_LABELS = [f"{event}-10-{number}" for event in ("kaikoura", "canada") for number in (1, 2, 3)]
NAMES = ["disaster", *EVENTS, *FEW_LABELS, *_FOLDERS, "goemotions", "football"]


def event_file(bench: Bench, event: str, part: str) -> Path:
    name = part if part.startswith("labeled") else f"{EVENTS[event]}_{part}"
    return bench.data / "humaid" / EVENTS[event] / f"{name}.tsv"


def train_and_test(bench: Bench, task: str) -> tuple[Path, Path]:
    if task in _FOLDERS:
        return bench.data / _FOLDERS[task] / "train.csv", bench.data / _FOLDERS[task] / "test.csv"
    if task == "goemotions":
        return _named_emotions(bench, "train"), _named_emotions(bench, "test")
    event, *few = task.split("-")
    train = "labeled_{}_set{}".format(*few) if few else "train"
    return event_file(bench, event, train), event_file(bench, event, "test")


def workspace_for(bench: Bench, task: str) -> Workspace:
    if task in {"disaster", "football"}:
        return bench.workspace(task)
    train, test = train_and_test(bench, task)
    options: list[object] = ["--label-separator", ","] if task == "goemotions" else []
    if task in FEW_LABELS:
        options = ["--unlabelled", event_file(bench, task.partition("-")[0], "train")]
    return Workspace(bench.work / task, [train, "--test", test, *options])


def trained(bench: Bench, task: str) -> Workspace:
    """The workspace that an earlier part left, or else a new one."""
    if (bench.work / task / FIRST_RUN).exists():
        return Workspace(bench.work / task, fresh=False)
    workspace = workspace_for(bench, task)
    workspace.repro()
    return workspace


def _named_emotions(bench: Bench, part: str) -> Path:
    """GoEmotions numbers its labels, and keeps their names in another file."""
    folder, path = bench.data / "goemotions", bench.work / f"emotions_{part}.csv"
    names = (folder / "labels.txt").read_text().split()
    with (
        (folder / f"{part}.tsv").open(encoding="utf-8", newline="") as source,
        path.open("w", encoding="utf-8", newline="") as target,
    ):
        csv.writer(target).writerow(["text", "label", "id"])
        csv.writer(target).writerows(
            [text, ",".join(names[int(number)] for number in numbers.split(",")), key]
            for text, numbers, key in csv.reader(source, delimiter="\t")
        )
    return path
