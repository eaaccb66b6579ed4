"""`tweetsift evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tweetsift.cli.reading import add_reading_options
from tweetsift.core import paths


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help="a labelled file, or LABEL=FILE for one class"
    )
    parser.add_argument(
        "--model", metavar="DIR", type=Path, default=paths.MODELS, help="default: models"
    )
    parser.add_argument("--json", action="store_true", help="write JSON")
    speed = parser.add_mutually_exclusive_group()
    speed.add_argument("--fast", action="store_true", help="score what `predict --fast` gives")
    speed.add_argument(
        "--max-loss", metavar="X", type=float, help="score what `predict --max-loss X` gives"
    )
    parser.add_argument(
        "--positive-label", metavar="L", help="of two classes, the one whose F1 is reported"
    )
    add_labelled_file_options(parser)


def add_labelled_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--label-separator",
        metavar="S",
        help="what joins labels (default: as in training)",
    )
    add_reading_options(parser, "text", "label", "id", "keyword")


def main(arguments: Namespace) -> None:
    from tweetsift.evaluation.files import READING_OPTIONS, evaluate
    from tweetsift.evaluation.wording import describe_evaluation

    wanted = {"model", "fast", "max_loss", "positive_label", *READING_OPTIONS}
    options = {name: value for name, value in vars(arguments).items() if name in wanted}
    result = evaluate(arguments.files, **options)
    print(json.dumps(result, indent=2) if arguments.json else describe_evaluation(result))
