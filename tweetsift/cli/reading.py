"""The options of every command that reads a user's file."""

from argparse import ArgumentParser


def add_reading_options(parser: ArgumentParser, *roles: str) -> None:
    group = parser.add_argument_group("reading files", "Obvious columns are found without these.")
    for role in roles:
        group.add_argument(f"--{role}-column", metavar="C", help="its name, or its number from 1")
    group.add_argument("--encoding", default="utf-8", help="such as cp1252 (default: utf-8)")
