"""Measure tweetsift, and print the tables of docs/benchmarks.md. Run nothing else meanwhile."""

import argparse
from pathlib import Path

from benchmarks import (
    accuracy,
    against_peers,
    encoders,
    gpu,
    labelling,
    loop,
    recipes,
    scale,
    tasks,
)
from benchmarks.workspace import Bench

PARTS = {
    "accuracy": accuracy.run,
    "best": accuracy.best,
    "speed": against_peers.speed,
    "picture": against_peers.picture,
    "few-labels": against_peers.few_labels,
    "seeds": accuracy.seeds,
    "familiarity": accuracy.familiarity,
    "server": loop.serve,
    "round": loop.one_round,
    "labelling": labelling.run,
    "recipes": recipes.run,
    "finetune": encoders.finetune,
    "graphs": encoders.graphs,
    "gpu": gpu.run,
    "growth": scale.growth,
    "streaming": scale.streaming,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--data", type=Path, required=True, help="the folder of real data sets")
parser.add_argument("--work", type=Path, required=True, help="a scratch folder")
parser.add_argument("--only", nargs="+", default=[], help=f"some of {', '.join(tasks.NAMES)}")
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
for part in arguments.parts:
    PARTS[part](Bench(arguments.data.resolve(), arguments.work.resolve(), arguments.only))
