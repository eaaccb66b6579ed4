"""Measure tweetsift, and print the tables of docs/benchmarks.md. Run nothing else meanwhile."""

import argparse
from pathlib import Path

from benchmarks import against_peers, recipes, scale
from benchmarks.workspace import Bench

PARTS = {
    "peers": against_peers.run,
    "recipes": recipes.run,
    "glove-gap": recipes.glove_gap,
    "datasets": scale.datasets,
    "scale": scale.ten_times,
    "streaming": scale.streaming,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--data", type=Path, required=True, help="the folder of real data sets")
parser.add_argument("--work", type=Path, required=True, help="a scratch folder")
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
for part in arguments.parts:
    PARTS[part](Bench(arguments.data.resolve(), arguments.work.resolve()))
