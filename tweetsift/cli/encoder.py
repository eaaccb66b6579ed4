"""`tweetsift encoder`"""

from argparse import ArgumentParser, Namespace

from tweetsift.cli.hints import repro


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        help="the entry of `encoders` to add or replace; "
        "`finetune` or `sequences` sets that section's model",
    )
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a name on the Hugging Face hub, optionally followed by @BRANCH, @TAG or @COMMIT, "
        "or a folder in data/encoders",
    )
    parser.add_argument(
        "--prefix", metavar="TEXT", help="put this before each text (default: the model's own)"
    )


def main(arguments: Namespace) -> None:
    from tweetsift.workspace.settings import require_current_workspace

    require_current_workspace()
    from tweetsift.workspace.encoders import pin_model

    key, written = pin_model(arguments.name, arguments.model, arguments.prefix)
    print(f"Wrote {key} into params.yaml:")
    for name, value in written.items():
        print(f"  {name}: {value!r}" if name == "prefix" else f"  {name}: {value or 'null'}")
    if written.get("prefix") == "" and arguments.prefix is None:
        print("Its files name no prefix. If its model card asks for one, give it with --prefix.")
    print(f"Run `{repro()}`.")
