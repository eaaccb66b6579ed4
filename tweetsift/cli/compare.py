"""`tweetsift compare`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tweetsift.cli.evaluate import add_labelled_file_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="REV", help="a branch, tag, commit or DVC experiment")
    parser.add_argument(
        "after", metavar="REV", nargs="?", default="workspace", help="default: the workspace"
    )
    parser.add_argument(
        "--on",
        metavar="FILE",
        action="append",
        help="compare the two saved models on this labelled file, or LABEL=FILE; may be repeated",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--md", action="store_true", help="write Markdown, for a pull request")
    form.add_argument("--json", action="store_true", help="write JSON")
    form.add_argument(
        "--html",
        metavar="FILE",
        nargs="?",
        const=Path("-"),
        type=Path,
        help="write a web page, to FILE if one is named",
    )
    add_labelled_file_options(parser)


def main(arguments: Namespace) -> None:
    from tweetsift.core import storage
    from tweetsift.core.errors import TweetsiftError
    from tweetsift.evaluation.files import LabelledFiles
    from tweetsift.evaluation.wording import comparison_page, describe_comparison
    from tweetsift.workspace.comparing import compare_runs
    from tweetsift.workspace.runs import open_run
    from tweetsift.workspace.settings import require_workspace

    require_workspace()
    to_file = arguments.html not in (None, Path("-"))
    if to_file and arguments.html.suffix.lower() not in (".html", ".htm"):
        raise TweetsiftError(f"{arguments.html}: the page's name must end in .html")
    files = arguments.on and LabelledFiles.of(arguments.on, arguments)
    with open_run(arguments.before) as before, open_run(arguments.after) as after:
        result = compare_runs(before, after, files)
    if arguments.json:
        print(json.dumps(result, indent=2))
    elif to_file:
        storage.write_text(arguments.html, comparison_page(result))
        print(f"Wrote {arguments.html}")
    elif arguments.html:
        print(comparison_page(result).encode("ascii", "xmlcharrefreplace").decode())
    else:
        print(describe_comparison(result, arguments.md))
