"""The options of every command that reads a user's file."""

from argparse import ArgumentParser, BooleanOptionalAction

from tweetsift.files.reading import FORMATS


def add_reading_options(parser: ArgumentParser, *roles: str) -> None:
    group = parser.add_argument_group("reading files", "Most files are read without these.")
    for role in roles:
        several = role == "label"
        group.add_argument(
            f"--{role}-column",
            metavar="C",
            action="append" if several else "store",
            help="its name, or its number from 1"
            + ("; repeat it if each label has a 0/1 column" if several else ""),
        )
    group.add_argument("--format", metavar="F", choices=FORMATS, help=", ".join(FORMATS))
    group.add_argument("--encoding", default="utf-8", help="such as cp1252 (default: utf-8)")
    group.add_argument("--delimiter", metavar="D", help="the character between cells, or tab")
    group.add_argument(
        "--header", action=BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument("--sheet", metavar="S", help="a sheet's name, or its number from 1")
    group.add_argument("--question", metavar="Q", help="which of a labelling tool's questions")
    group.add_argument("--annotator", metavar="A", help="take only this annotator's labels")
