"""`tweetsift init`"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tweetsift.cli.hints import own_command, repro


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")


def main(arguments: Namespace) -> None:
    from tweetsift.workspace.init import create_workspace

    create_workspace(arguments.folder)
    print(
        f"Made a workspace in {arguments.folder}. Train on the sample, and try the model:\n\n"
        f"  cd {shlex.quote(str(arguments.folder))}\n"
        f"  {repro()}\n"
        f'  {own_command()} predict --text "Wildfire forces 2,000 to leave their homes"\n\n'
        f"To use your own file, start with `{own_command()} data FILE`."
    )
