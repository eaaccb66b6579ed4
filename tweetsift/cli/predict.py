"""`tweetsift predict`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tweetsift.cli.reading import add_reading_options
from tweetsift.core import paths


def add_arguments(parser: ArgumentParser) -> None:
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
    add_reading_options(parser, "text", "id", "keyword")


def main(arguments: Namespace) -> None:
    from tweetsift.prediction.command import predict

    predict(arguments)
