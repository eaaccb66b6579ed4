"""`tweetsift data`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from tweetsift.cli.hints import repro
from tweetsift.cli.reading import add_reading_options
from tweetsift.core.errors import TweetsiftError

_NOT_WITH_ADD = (
    "sources",
    "train",
    "test",
    "unlabelled",
    "group_column",
    "group_by_file",
    "positive_label",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="*",
        help="a labelled file, LABEL=FILE, or a folder or zip of them; "
        "without one, the other options change the data that is there",
    )
    files = parser.add_argument_group("other files", "Each can be given more than once.")
    for flag, kind, purpose in [
        ("--train", str, "train on this, even if it is named like a test or dev file"),
        ("--test", Path, "rows to predict, and to score if they have labels"),
        ("--unlabelled", Path, "texts that training and `review` may use"),
        ("--add", str, "add or correct labels, from a sheet of `review` or any labelled file"),
    ]:
        files.add_argument(
            flag, metavar="FILE", type=kind, action="append", default=[], help=purpose
        )
    labels = parser.add_argument_group("labels and groups")
    labels.add_argument("--positive-label", metavar="LABEL", help="of two, the one to look for")
    labels.add_argument(
        "--label-separator", metavar="S", help="what is between a text's several labels, or none"
    )
    labels.add_argument(
        "--new-label",
        metavar="LABEL",
        action="append",
        default=[],
        help="a class that --add may start",
    )
    groups = labels.add_mutually_exclusive_group()
    groups.add_argument(
        "--group-column", metavar="C", help="keep each event, author or thread in one fold"
    )
    groups.add_argument(
        "--group-by-file", action="store_true", default=None, help="keep each file in one fold"
    )
    add_reading_options(parser, "text", "label", "id", "keyword")


def main(arguments: Namespace) -> None:
    from tweetsift.workspace.settings import require_current_workspace

    require_current_workspace()
    if _add(arguments) if arguments.add else _adopt(arguments):
        print(f"data/raw and params.yaml are updated. Commit data/raw.dvc, and run `{repro()}`.")


def _adopt(arguments: Namespace) -> bool:
    from tweetsift.workspace.adopt import Request, adopt

    if arguments.new_label:
        raise TweetsiftError("--new-label goes with --add")
    files = arguments.sources, arguments.train, arguments.test, arguments.unlabelled
    options = _options(arguments)
    if not (any(files) or options):
        raise TweetsiftError("name a labelled file; `tweetsift data --help` lists the options")
    print(adopt(Request(*files, options)))
    return True


def _options(arguments: Namespace) -> dict[str, Any]:
    """The settings that were given. The files become settings once they have been copied."""
    from tweetsift.data.settings import Data

    given = {name: getattr(arguments, name, None) for name in Data.model_fields}
    return {
        name: value
        for name, value in given.items()
        if name not in {"train", "test", "unlabelled"}
        and value not in (None, "", Data.model_fields[name].default)
    }


def _add(arguments: Namespace) -> bool:
    from tweetsift.data.rows import Columns
    from tweetsift.data.settings import split_source
    from tweetsift.data.sheets import Sheet
    from tweetsift.files.reading import Reading
    from tweetsift.workspace.add import add_labels

    if any(getattr(arguments, name) for name in _NOT_WITH_ADD):
        raise TweetsiftError("--add only adds labels; make other changes in a command of their own")
    changed = False
    for label, path in (split_source(entry, Path()) for entry in arguments.add):
        sheet = Sheet(
            path, Reading.of(arguments), Columns.of(arguments), label, arguments.new_label
        )
        report, saved = add_labels(sheet)
        print(report)
        changed |= saved
    return changed
