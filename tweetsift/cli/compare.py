"""`tweetsift compare`"""

import json
from argparse import ArgumentParser, Namespace

_CAVEAT = (
    "Only the verdict is a test; the rows describe. The intervals resample groups of repeats, "
    "and leave out the randomness of training."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="REV", help="a branch, tag, commit or DVC experiment")
    parser.add_argument(
        "after", metavar="REV", nargs="?", default="workspace", help="default: the workspace"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--md", action="store_true", help="write Markdown, for a pull request")
    form.add_argument("--json", action="store_true", help="write JSON")


def main(arguments: Namespace) -> None:
    from tweetsift.evaluation.comparison import compare
    from tweetsift.evaluation.wording import describe
    from tweetsift.workspace.runs import load_run
    from tweetsift.workspace.settings import require_workspace

    require_workspace()
    before, after = load_run(arguments.before), load_run(arguments.after)
    metric = after.predictions.metric or after.params.get("ensemble.metric", "accuracy")
    changed = {
        key: [before.params.get(key), after.params.get(key)]
        for key in before.params | after.params
        if before.params.get(key) != after.params.get(key)
    }
    result = {"before": before.name, "after": after.name, "params": changed}
    result |= compare(before.predictions, after.predictions, metric) | {"note": _CAVEAT}
    print(json.dumps(result, indent=2) if arguments.json else describe(result, arguments.md))
