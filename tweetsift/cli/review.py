"""`tweetsift review`"""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from tweetsift.cli.hints import own_command, repro
from tweetsift.core.errors import TweetsiftError

_MAX_ROWS = 10_000
_MAX_CANDIDATES = 200_000
_CANDIDATES = 5000
_CANDIDATES_FOR_EACH = 5


def add_arguments(parser: ArgumentParser) -> None:
    job, rows = parser.add_mutually_exclusive_group(required=True), _count_up_to(_MAX_ROWS)
    job.add_argument(
        "--next", metavar="N", type=rows, help="the unlabelled texts most worth labelling"
    )
    job.add_argument("--doubtful", metavar="N", type=rows, help="the labels most likely wrong")
    parser.add_argument(
        "--output",
        metavar="FILE",
        type=Path,
        default=Path("review.csv"),
        help="a .csv or .xlsx file (default: %(default)s)",
    )
    parser.add_argument(
        "--candidates",
        metavar="N",
        type=_count_up_to(_MAX_CANDIDATES),
        help=f"how many unlabelled texts --next scores (default: {_CANDIDATES}, or "
        f"{_CANDIDATES_FOR_EACH} for each text asked for if that is more)",
    )


def main(arguments: Namespace) -> None:
    from tweetsift.review.command import review_doubtful, review_next
    from tweetsift.workspace.settings import require_current_workspace

    count, candidates, output = arguments.next, arguments.candidates, arguments.output
    if candidates and not (count and count <= candidates):
        raise TweetsiftError("--candidates goes with --next, and must be at least as large")
    require_current_workspace()
    if count:
        written = review_next(
            count, candidates or max(_CANDIDATES, _CANDIDATES_FOR_EACH * count), output
        )
    else:
        written = review_doubtful(arguments.doubtful, output)
    if written:
        add = f"{own_command()} data --add {shlex.quote(str(output))}"
        print(f"Fill in its label column, and then run `{add}` and `{repro()}`.")


def _count_up_to(most: int) -> Callable[[str], int]:
    def count(value: str) -> int:
        if not (value.isdecimal() and 1 <= int(value) <= most):
            raise ArgumentTypeError(f"must be a whole number from 1 to {most}")
        return int(value)

    return count
