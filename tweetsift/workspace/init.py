"""`tweetsift init`: a new workspace, from the installed package."""

from pathlib import Path

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.workspace.params import flatten, shipped_settings
from tweetsift.workspace.pin import write_pin
from tweetsift.workspace.template import shipped_params, template_files, write_files
from tweetsift.workspace.tools import dvc, git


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
    files = template_files()
    write_files(folder, files)
    storage.write_text(folder / paths.PARAMS, shipped_params())
    write_pin(folder, files, dict(flatten(shipped_settings())))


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
