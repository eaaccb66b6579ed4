"""Each recipe beside its published figure."""

import shutil

from benchmarks.workspace import Bench, heading, show
from tweetsift.core import paths

GLOVE = "glove/glove.twitter.27B.25d.subset.txt"
# These were published on an 80/20 split.
HELD_OUT = {"bayes-counts", "logistic-counts", "glove-lstm"}
PUBLISHED = {
    "disaster": {
        "svc-counts": "0.8032",
        "ridge-tfidf": "0.8023",
        "bayes-tfidf": "",
        "glove-deep-lstm": "0.804, 0.8084",
        "glove-lstm": "",
        "bilstm": "0.7269",
        "offline": "",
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
            workspace.set("split.holdout", 0.2 if recipe in HELD_OUT else None)
            seconds = workspace.repro().seconds
            coverage = workspace.read(paths.DETAILS)["glove_coverage"]
            covered = f"{coverage['tokens']:.0%}" if coverage else ""
            show(f"`{recipe}`", data, published, workspace.accuracy(), f"{seconds:.0f}", covered)
