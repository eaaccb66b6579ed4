"""Each recipe beside its published figure."""

import csv
import shutil
from pathlib import Path

from benchmarks.workspace import Bench, Workspace, heading, show
from tweetsift.core import paths

GLOVE = "glove/glove.twitter.27B.25d.subset.txt"
PUBLISHED = {
    "disaster": {
        "svc-counts": "0.8032",
        "ridge-tfidf": "0.8023",
        "bayes-tfidf": "",
        "glove-deep-lstm": "0.804, 0.8084",
        "glove-lstm": "",
        "bilstm": "0.7269",
        "offline": "",
        "default": "",
    },
    "football": {"bayes-counts": "0.9375", "logistic-counts": "0.9488"},
}


def run(bench: Bench) -> None:
    heading("recipe", "data", "published", "here", "seconds", "GloVe's share of tokens")
    for data, recipes in PUBLISHED.items():
        for recipe, published in recipes.items():
            workspace = bench.workspace(data)
            shutil.copy(bench.data / GLOVE, workspace.folder / paths.GLOVE)
            workspace.run("tweetsift", "recipe", recipe)
            seconds = workspace.repro().seconds
            coverage = workspace.read(paths.DETAILS)["glove_coverage"]
            covered = f"{coverage['tokens']:.0%}" if coverage else ""
            show(f"`{recipe}`", data, published, workspace.accuracy(), f"{seconds:.0f}", covered)


def glove_gap(bench: Bench) -> None:
    """What keeps `glove-deep-lstm` below its published figure: the vectors, or the grouping."""
    heading("`glove-deep-lstm` with", "grouped folds", "ungrouped folds")
    full = {"sequences.tokens": "subword", "sequences.embeddings": "hub", "sequences.length": 30}
    for name, changes in {
        "the 25-d GloVe subset": {},
        "a full 300-d table, from e5-small": full,
    }.items():
        figures = []
        for source in (bench.data / "disaster", _ungrouped(bench)):
            workspace = Workspace(bench.work / "gap", [source])
            shutil.copy(bench.data / GLOVE, workspace.folder / paths.GLOVE)
            workspace.run("tweetsift", "recipe", "glove-deep-lstm")
            for key, value in changes.items():
                workspace.set(key, value)
            workspace.repro()
            figures.append(workspace.accuracy())
        show(name, *figures)


def _ungrouped(bench: Bench) -> Path:
    """Each text gets emoji of its own, which part it from its repeats until cleaning drops them."""
    with (bench.data / "disaster/train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    faces = {ord(str(digit)): 0x1F600 + digit for digit in range(10)}
    path = bench.work / "ungrouped.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        marked = ([f"{row['text']} {row['id'].translate(faces)}", row["target"]] for row in rows)
        csv.writer(file).writerows([["text", "target"], *marked])
    return path
