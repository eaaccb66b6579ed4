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
        help="a file, a named pipe, a folder of Parquet files, or - for standard input (default)",
    )
    source.add_argument("--text", action="append", help="a text to label; may be repeated")
    parser.add_argument(
        "--output",
        metavar="FILE",
        help=".csv, .jsonl or .parquet; a folder for a folder; - for standard output (default)",
    )
    parser.add_argument(
        "--output-format",
        choices=["csv", "jsonl"],
        help="for standard output or a pipe (default: that of --format, or else csv)",
    )
    parser.add_argument("--keep", action="store_true", help="add the input's own columns")
    parser.add_argument(
        "--explain", action="store_true", help="add the words that moved each label"
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="score a folder on this Ray cluster")
    add_model_options(parser)
    add_reading_options(parser, "text", "id", "keyword")


def add_model_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--model", metavar="DIR", type=Path, default=paths.MODELS, help="default: models"
    )
    speed = group.add_mutually_exclusive_group()
    speed.add_argument(
        "--fast", action="store_true", help="use only the cheapest model, no encoder"
    )
    speed.add_argument(
        "--max-loss",
        metavar="X",
        type=float,
        help="give up this much of the metric, such as 0.01, for speed; 0 asks every model",
    )
    group.add_argument(
        "--min-precision",
        metavar="P",
        type=float,
        help="give only labels that are right this often, such as 0.95",
    )
    group.add_argument(
        "--familiarity",
        action="store_true",
        help="say how like the training texts each text is; under 0.05 is unfamiliar",
    )


def main(arguments: Namespace) -> None:
    from tweetsift.prediction.command import predict

    predict(arguments)
