"""The command line. It imports no library until it knows the command, so `--help` is instant."""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from tweetsift.core import paths
from tweetsift.core.errors import one_line_errors
from tweetsift.version import VERSION

_EXIT_CODES = "Exit codes: 0 done, 1 bad input or a failure, 2 bad arguments, 130 interrupted."


def main() -> None:
    with one_line_errors():
        if sys.argv[1:2] == ["dvc"]:
            import_module("tweetsift.cli.workspace").dvc(sys.argv[2:])
        arguments = build_parser().parse_args()
        module, function = arguments.handler
        try:
            getattr(import_module(f"tweetsift.cli.{module}"), function)(arguments)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all that it wants. Python would fail again as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="tweetsift",
        description="Train and use classifiers of short texts.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"tweetsift {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, summary: str, handler: tuple[str, str]) -> ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        added = commands.add_parser(name, help=summary, description=description, epilog=_EXIT_CODES)
        added.set_defaults(handler=handler)
        return added

    init = command("init", "make a workspace, with git, DVC and the sample", ("workspace", "init"))
    init.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    command("upgrade", "bring the workspace to this version", ("workspace", "upgrade"))
    _data(
        command(
            "data", "check labelled files and make them the workspace's data", ("workspace", "data")
        )
    )
    recipe = command(
        "recipe", "list the recipes, or write one into params.yaml", ("workspace", "recipe")
    )
    recipe.add_argument("name", metavar="NAME", nargs="?", help="leave it out to see the list")
    _compare(
        command("compare", "say whether two runs differ by more than noise", ("compare", "main"))
    )
    _predict(command("predict", "label new texts with a trained model", ("predict", "main")))
    commands.add_parser("dvc", help="run DVC in tweetsift's own Python environment")
    return parser


def _reading(parser: ArgumentParser, *roles: str) -> None:
    group = parser.add_argument_group("reading files", "Obvious columns are found without these.")
    for role in roles:
        group.add_argument(f"--{role}-column", metavar="C", help="its name, or its number from 1")
    group.add_argument("--encoding", default="utf-8", help="such as cp1252 (default: utf-8)")


def _data(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="+",
        help="a CSV, TSV, JSON Lines, Parquet or xlsx file; Kaggle's zip or folder; or LABEL=FILE",
    )
    parser.add_argument("--test", metavar="FILE", type=Path, help="unlabelled rows to submit")
    parser.add_argument("--positive-label", metavar="LABEL", help="default: 1, or the rarer class")
    _reading(parser, "text", "label", "id", "keyword")


def _compare(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="REV", help="a branch, tag, commit or DVC experiment")
    parser.add_argument(
        "after", metavar="REV", nargs="?", default="workspace", help="default: the workspace"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--md", action="store_true", help="write Markdown, for a pull request")
    form.add_argument("--json", action="store_true", help="write JSON")


def _predict(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "file",
        metavar="FILE",
        nargs="?",
        help="a table, a folder of Parquet files, or - for lines on standard input (the default)",
    )
    source.add_argument("--text", action="append", help="a text to label; may be repeated")
    parser.add_argument(
        "--model", metavar="DIR", type=Path, default=paths.MODELS, help="default: models"
    )
    parser.add_argument(
        "--output",
        metavar="FILE",
        type=Path,
        help=".csv, .jsonl or .parquet; a folder for a folder",
    )
    speed = parser.add_mutually_exclusive_group()
    speed.add_argument(
        "--fast", action="store_true", help="use only the cheapest model, no encoder"
    )
    speed.add_argument(
        "--max-loss",
        metavar="X",
        type=float,
        help="give up this much of the metric, such as 0.01, for speed; 0 asks every model",
    )
    parser.add_argument(
        "--explain", action="store_true", help="add the words that moved each label"
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="score a folder on this Ray cluster")
    _reading(parser, "text", "id", "keyword")
