"""`tweetsift data`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tweetsift.cli.hints import repro
from tweetsift.cli.reading import add_reading_options

_DATA_OPTIONS = (
    "text_column",
    "label_column",
    "id_column",
    "keyword_column",
    "positive_label",
    "encoding",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="+",
        help="a CSV, TSV, JSON Lines, Parquet or xlsx file; Kaggle's zip or folder; or LABEL=FILE",
    )
    parser.add_argument("--test", metavar="FILE", type=Path, help="unlabelled rows to submit")
    parser.add_argument("--positive-label", metavar="LABEL", help="default: 1, or the rarer class")
    add_reading_options(parser, "text", "label", "id", "keyword")


def main(arguments: Namespace) -> None:
    from tweetsift.workspace.adopt import adopt
    from tweetsift.workspace.settings import require_current_workspace

    require_current_workspace()
    options = {name: value for name in _DATA_OPTIONS if (value := getattr(arguments, name))}
    print(adopt(arguments.sources, arguments.test, options))
    print(f"Copied to data/raw and set in params.yaml. Commit data/raw.dvc, and run `{repro()}`.")
