"""The files that a workspace is given. They are the checkout's own, which the wheel carries."""

import re
from pathlib import Path

from tweetsift.core import paths, storage
from tweetsift.workspace.params import shipped_settings
from tweetsift.workspace.pin import TEMPLATE_ROOT
from tweetsift.workspace.settings import edited_params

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
_LIBRARY_FOLDERS = re.compile(r"(,\s+tweetsift/[\w/.]+)+")


def template_files() -> dict[str, bytes]:
    """All but params.yaml, which is the user's from the start."""
    found = (
        path
        for name in TEMPLATE
        for path in [TEMPLATE_ROOT / name, *(TEMPLATE_ROOT / name).rglob("*")]
    )
    files = {
        path.relative_to(TEMPLATE_ROOT).as_posix(): path.read_bytes()
        for path in found
        if path.is_file() and "__pycache__" not in path.relative_to(TEMPLATE_ROOT).parts
    }
    del files[str(paths.PARAMS)]
    pipeline = files[str(paths.PIPELINE)].decode()
    return files | {str(paths.PIPELINE): _LIBRARY_FOLDERS.sub(f", {paths.PIN}", pipeline).encode()}


def shipped_params() -> str:
    """The checkout's comments with the shipped values, whatever its owner has set since."""
    return edited_params(shipped_settings(), TEMPLATE_ROOT / paths.PARAMS)


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        with storage.whole(folder / name) as partial:
            partial.write_bytes(content)
