"""Time and memory on small and large inputs."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.workspace import Bench, Workspace, heading, show


def growth(bench: Bench) -> None:
    """Bag of words alone, up to the limit on rows."""
    columns = {}
    for count in map(int, bench.only or [20_000, 200_000, 2_000_000]):
        _write(bench.work / "train.csv", _spliced(bench, count, seed=0))
        workspace = Workspace(bench.work / "growth", [bench.work / "train.csv"])
        workspace.set("lstm.enabled", False)
        workspace.set("encoder_head.enabled", False)
        columns[f"{count:,} rows"] = _measure(workspace)
    _table(columns)


def streaming(bench: Bench) -> None:
    workspace = Workspace(bench.work / "streaming", bench.sources("disaster"))
    workspace.set("lstm.enabled", False)
    workspace.set("encoder_head.enabled", False)
    workspace.repro()
    heading("`predict --fast`, rows", "from", "seconds", "peak MB")
    sources = {
        "a file": "tweetsift predict --fast ../stream.csv",
        "a pipe": "cat ../stream.csv | tweetsift predict --fast --format csv",
    }
    for count in (200_000, 2_000_000):
        _write(bench.work / "stream.csv", _spliced(bench, count, seed=2))
        for source, command in sources.items():
            run = workspace.run("sh", "-c", f"{command} > out.csv")
            show(f"{count:,}", source, f"{run.seconds:.1f}", f"{run.peak_mb:.0f}")


def _measure(workspace: Workspace) -> dict[str, str]:
    run = workspace.repro()
    figures = {name: f"{seconds:.1f}" for name, seconds in run.stage_seconds.items()}
    figures |= {"**`dvc repro`**": f"{run.seconds:.0f}", "peak MB": f"{run.peak_mb:.0f}"}
    workspace.run("git", "add", "--all")
    workspace.run("git", "-c", "user.name=bench", "-c", "user.email=", "commit", "-m", "Run")
    others = {
        "`dvc repro`, nothing to do": workspace.repro(),
        "`tweetsift data`": workspace.adopting,
        "`tweetsift compare`": workspace.run("tweetsift", "compare", "main"),
        "`tweetsift recipe`": workspace.run("tweetsift", "recipe", "default"),
        "`tweetsift --help`": workspace.run("tweetsift", "--help"),
    }
    return figures | {name: f"{each.seconds:.2f}" if each else "" for name, each in others.items()}


def _table(columns: dict[str, dict[str, str]]) -> None:
    heading("", *columns)
    for name in next(iter(columns.values())):
        show(name, *(column[name] for column in columns.values()))


def _spliced(bench: Bench, count: int, seed: int) -> Iterator[list[object]]:
    """New texts, each the start of one tweet and the end of another with the same label."""
    with (bench.data / "disaster/train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    by_label = {label: [row for row in rows if row["target"] == label] for label in "01"}
    choose = random.Random(seed).choice
    for number in range(count):
        first = choose(rows)
        start, end = first["text"].split(), choose(by_label[first["target"]])["text"].split()
        text = " ".join(start[: (len(start) + 1) // 2] + end[len(end) // 2 :])
        yield [number, first["keyword"], text, first["target"]]


def _write(path: Path, rows: Iterator[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "keyword", "text", "target"])
        writer.writerows(rows)
