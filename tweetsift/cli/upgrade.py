"""`tweetsift upgrade`"""

from argparse import ArgumentParser, Namespace

from tweetsift.cli.hints import repro


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def main(arguments: Namespace) -> None:
    from tweetsift.workspace.settings import require_workspace
    from tweetsift.workspace.upgrade import upgrade_workspace

    require_workspace()
    if lines := upgrade_workspace():
        print("\n".join(lines))
        print(f"Nothing is committed. Check `git diff`, run `{repro()}`, and commit.")
    else:
        print("The workspace is up to date.")
