"""`tweetsift serve`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from tweetsift.cli.predict import add_model_options

_LIMITS = {
    "--max-texts": (1000, "texts in a request"),
    "--max-bytes": (1_000_000, "bytes in a request"),
    "--max-queue": (10_000, "texts waiting for the model"),
}


def add_arguments(parser: ArgumentParser) -> None:
    # Or `--token SECRET` would be taken for --token-file, and the secret printed in an error.
    parser.allow_abbrev = False
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        default="127.0.0.1",
        help="default: 127.0.0.1; an address that other machines can reach needs a token",
    )
    parser.add_argument(
        "--port", metavar="N", type=int, default=8000, help="default: 8000; 0 picks a free one"
    )
    parser.add_argument(
        "--token-file",
        metavar="FILE",
        type=Path,
        help="holds the token that clients must send; or set TWEETSIFT_TOKEN",
    )
    add_model_options(parser)
    limits = parser.add_argument_group("limits")
    for flag, (default, what) in _LIMITS.items():
        limits.add_argument(
            flag, metavar="N", type=_count, default=default, help=f"{what} (default: {default})"
        )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def main(arguments: Namespace) -> None:
    from tweetsift.serving.command import serve

    serve(arguments)
