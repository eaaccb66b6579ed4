"""`tweetsift recipe`"""

from argparse import ArgumentParser, Namespace

from tweetsift.cli.hints import repro


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="leave it out to see the list")


def main(arguments: Namespace) -> None:
    from tweetsift.workspace.recipes import apply_recipe, list_recipes
    from tweetsift.workspace.settings import require_current_workspace

    require_current_workspace()
    if arguments.name:
        for key in apply_recipe(arguments.name):
            print(f"Left {key} as it is: a recipe does not change it. Set it in params.yaml.")
        print(f"Wrote {arguments.name} into params.yaml. Run `{repro()}`.")
    else:
        for name, description in list_recipes().items():
            print(f"{name:17} {description}")
