"""How the user should type the commands that a message suggests."""

import shlex
import shutil
import sys
from pathlib import Path


def own_command() -> str:
    return (
        "tweetsift"
        if shutil.which("tweetsift")
        else shlex.join([sys.executable, "-m", "tweetsift"])
    )


def repro() -> str:
    """`uv tool install` puts neither DVC nor its Python on the path."""
    return "dvc repro" if _is_ours("dvc") and _is_ours("python") else f"{own_command()} dvc repro"


def _is_ours(program: str) -> bool:
    found = shutil.which(program)
    return bool(found) and Path(str(found)).parent.samefile(Path(sys.executable).parent)
