"""Run git, and the DVC that is installed beside this package."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from tweetsift.core.errors import TweetsiftError

DVC = [sys.executable, "-m", "dvc"]


def environment() -> dict[str, str]:
    """DVC runs stages with the first `python` on the path, which has to be this one."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    return {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1"}


def git(*arguments: str, folder: Path = Path()) -> str:
    return _run("git", ["git"], arguments, folder)


def dvc(*arguments: str, folder: Path = Path()) -> str:
    return _run("dvc", DVC, arguments, folder)


def hand_over_to_dvc(arguments: list[str]) -> NoReturn:
    sys.exit(subprocess.call([*DVC, *arguments], env=environment()))


def _run(name: str, program: list[str], arguments: tuple[str, ...], folder: Path) -> str:
    done = subprocess.run(
        [*program, *arguments],
        cwd=folder,
        env=environment(),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise TweetsiftError(f"`{name} {' '.join(arguments)}` failed: {done.stderr.strip()}")
    return done.stdout
