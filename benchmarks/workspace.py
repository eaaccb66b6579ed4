"""Scratch workspaces, driven through the commands that users run."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.predictions import Predictions
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table
from tweetsift.workspace.init import create_workspace
from tweetsift.workspace.params import read_yaml
from tweetsift.workspace.settings import edited_params
from tweetsift.workspace.tools import environment

# The seconds of each stage in a workspace's first run.
FIRST_RUN = Path("seconds.json")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str
    stage_seconds: dict[str, float]


class Workspace:
    def __init__(self, folder: Path, sources: Iterable[object] = (), fresh: bool = True) -> None:
        self.folder = folder
        if fresh:
            storage.remove(folder)
            create_workspace(folder)
        self.adopting = self.run("tweetsift", "data", *sources) if sources else None

    def copy(self, name: str) -> Workspace:
        folder = self.folder.with_name(name)
        storage.remove(folder)
        return Workspace(shutil.copytree(self.folder, folder), fresh=False)

    def run(self, *command: object, **variables: str) -> Run:
        start, lines, marks = time.perf_counter(), [], []
        with subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=environment() | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            for line in process.stdout or []:
                lines.append(line)
                if found := re.match(r"Running stage '(.+)'", line):
                    marks.append((found[1], time.perf_counter()))
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed:\n{''.join(lines)}")
        end = time.perf_counter()
        stages = {name: to - since for (name, since), (_, to) in pairwise([*marks, ("", end)])}
        return Run(end - start, usage.ru_maxrss / 1024, "".join(lines), stages)

    def repro(self) -> Run:
        done = self.run("dvc", "repro")
        if not (self.folder / FIRST_RUN).exists():
            storage.write_json(self.folder / FIRST_RUN, done.stage_seconds)
        return done

    def set(self, key: str, value: object) -> None:
        file = self.folder / paths.PARAMS
        section = settings = read_yaml(file)
        *parents, last = key.split(".")
        for name in parents:
            section = section[name]
        section[last] = value
        storage.write_text(file, edited_params(settings, file))

    def read(self, path: Path) -> Any:
        return storage.read_json(self.folder / path)

    def accuracy(self, model: str = "final") -> float:
        return float(self.read(paths.SCORES)[model]["accuracy"])

    def predictions(self) -> Predictions:
        return Predictions.load(self.folder / paths.PREDICTIONS)


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    # The tasks to run, if not all.
    only: list[str]

    def sources(self, name: str) -> list[object]:
        folder = self.data / name
        if name == "football":
            return [f"{label}={folder / label}.csv" for label in ("real", "fake")]
        return {"sample": [], "sms": [folder / "SMSSpamCollection"]}.get(name, [folder])

    def workspace(self, name: str) -> Workspace:
        return Workspace(self.work / name, self.sources(name))

    def unseen_texts(self) -> list[str]:
        texts = []
        for path in sorted((self.data / "crisislex").glob("*.csv")):
            with open_table(path, Reading()) as table:
                for batch in table.batches(table.layout.choose({"text": None})):
                    texts += batch["text"]
        return texts[:20_000]


def show(*cells: object) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    show(*names)
    show(*["---"] * len(names))
