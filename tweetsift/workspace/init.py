"""`tweetsift init`: a new workspace, from the installed package."""

import shutil
from pathlib import Path

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.workspace.settings import shipped_params
from tweetsift.workspace.tools import dvc, git

# pyproject.toml puts the same files in the wheel.
TEMPLATE = [
    ".dvcignore",
    ".gitattributes",
    ".gitignore",
    "LICENSE",
    "dvc.yaml",
    "params.yaml",
    "data/encoders/README.md",
    "data/glove/README.md",
    "data/sample",
    "metrics/templates",
    "recipes",
    "stages",
]
_PACKAGE = Path(__file__).parents[1]
_NOT_COPIED = shutil.ignore_patterns("__pycache__", "template")


def create_workspace(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TweetsiftError(f"{folder} is not an empty folder; choose a new name")
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        _copy_files(folder)
        _commit(folder)
    except BaseException:
        for path in list(folder.iterdir()) if existed else [folder]:
            storage.remove(path)
        raise


def _copy_files(folder: Path) -> None:
    # In a checkout or a workspace, the template is the folder around the package.
    template = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
    for source, name in [*((template / name, name) for name in TEMPLATE), (_PACKAGE, "tweetsift")]:
        if source.is_dir():
            shutil.copytree(
                source, folder / name, ignore=_NOT_COPIED, copy_function=shutil.copyfile
            )
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
    storage.write_text(folder / paths.PARAMS, shipped_params(folder / paths.PARAMS))


def _commit(folder: Path) -> None:
    git("init", "--quiet", "--initial-branch=main", folder=folder)
    dvc("init", "--quiet", folder=folder)
    dvc("config", "core.analytics", "false", folder=folder)
    git("add", "--all", folder=folder)
    identity = []
    for key, stand_in in {"user.name": "tweetsift", "user.email": "tweetsift@localhost"}.items():
        if not git("config", "--default", "", key, folder=folder).strip():
            identity += ["-c", f"{key}={stand_in}"]
    git(*identity, "commit", "--quiet", "--message", "Start a tweetsift workspace", folder=folder)
