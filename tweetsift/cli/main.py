"""The command line. Each command is a module with `add_arguments` and `main`.

Only `main` imports the libraries that it needs, so `--help` is instant.
"""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from tweetsift.core.errors import one_line_errors
from tweetsift.version import VERSION

COMMANDS = {
    "init": "make a workspace, with git, DVC and the sample",
    "upgrade": "bring the workspace to this version of tweetsift",
    "data": "check labelled files and make them the workspace's data",
    "recipe": "list the recipes, or write one into params.yaml",
    "encoder": "pin a pretrained model into params.yaml",
    "evaluate": "score a trained model on a labelled file",
    "compare": "say whether two runs differ by more than noise",
    "predict": "label new texts with a trained model",
    "serve": "answer predictions over HTTP",
    "review": "write a sheet of texts to label, or of labels to check",
}
_EXIT_CODES = "Exit codes: 0 done, 1 bad input or a failure, 2 bad arguments, 130 interrupted."


def main() -> None:
    with one_line_errors():
        asked = "".join(sys.argv[1:2])
        if asked == "dvc":
            from tweetsift.workspace.tools import hand_over_to_dvc

            hand_over_to_dvc(sys.argv[2:])
        arguments = build_parser(asked).parse_args()
        try:
            arguments.main(arguments)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all that it wants. Python would fail again as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def build_parser(asked: str) -> ArgumentParser:
    parser = ArgumentParser(
        prog="tweetsift",
        description="Train and use classifiers of short texts.",
        epilog=_EXIT_CODES,
        suggest_on_error=True,
    )
    parser.add_argument("--version", action="version", version=f"tweetsift {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(
            name, help=summary, description=description, epilog=_EXIT_CODES
        )
        if name == asked:
            module = import_module(f"tweetsift.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    commands.add_parser("dvc", help="run DVC in tweetsift's own Python environment")
    return parser
