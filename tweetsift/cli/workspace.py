"""The commands that set a workspace up. Each imports only what it needs."""

import shlex
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from tweetsift.workspace.tools import DVC, environment

_DATA_OPTIONS = (
    "text_column",
    "label_column",
    "id_column",
    "keyword_column",
    "positive_label",
    "encoding",
)


def init(arguments: Namespace) -> None:
    from tweetsift.workspace.init import create_workspace

    create_workspace(arguments.folder)
    print(
        f"Made a workspace in {arguments.folder}. Train on the sample, and try the model:\n\n"
        f"  cd {shlex.quote(str(arguments.folder))}\n"
        f"  {_repro()}\n"
        f'  {_own_command()} predict --text "Wildfire forces 2,000 to leave their homes"\n\n'
        f"To use your own file, start with `{_own_command()} data FILE`."
    )


def upgrade(arguments: Namespace) -> None:
    from tweetsift.workspace.settings import require_workspace
    from tweetsift.workspace.upgrade import upgrade_workspace

    require_workspace()
    if lines := upgrade_workspace():
        print("\n".join(lines))
        print(f"Nothing is committed. Check `git diff`, run `{_repro()}`, and commit.")
    else:
        print("The workspace is up to date.")


def data(arguments: Namespace) -> None:
    from tweetsift.workspace.adopt import adopt
    from tweetsift.workspace.settings import require_current_workspace

    require_current_workspace()
    options = {name: value for name in _DATA_OPTIONS if (value := getattr(arguments, name))}
    print(adopt(arguments.sources, arguments.test, options))
    print(f"Copied to data/raw and set in params.yaml. Commit data/raw.dvc, and run `{_repro()}`.")


def recipe(arguments: Namespace) -> None:
    from tweetsift.workspace.recipes import apply_recipe, list_recipes
    from tweetsift.workspace.settings import require_current_workspace

    require_current_workspace()
    if arguments.name:
        for key in apply_recipe(arguments.name):
            print(f"Left {key} as it is: a recipe does not change it. Set it in params.yaml.")
        print(f"Wrote {arguments.name} into params.yaml. Run `{_repro()}`.")
    else:
        for name, description in list_recipes().items():
            print(f"{name:17} {description}")


def dvc(arguments: list[str]) -> None:
    sys.exit(subprocess.call([*DVC, *arguments], env=environment()))


def _is_ours(program: str) -> bool:
    found = shutil.which(program)
    return bool(found) and Path(str(found)).parent.samefile(Path(sys.executable).parent)


def _own_command() -> str:
    return (
        "tweetsift"
        if shutil.which("tweetsift")
        else shlex.join([sys.executable, "-m", "tweetsift"])
    )


def _repro() -> str:
    """`uv tool install` puts neither DVC nor its Python on the path."""
    return "dvc repro" if _is_ours("dvc") and _is_ours("python") else f"{_own_command()} dvc repro"
