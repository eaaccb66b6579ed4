"""tweetsift.lock: which library a workspace was made for, and the files that it was given."""

import hashlib
from pathlib import Path
from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.version import VERSION

LIBRARY = Path(__file__).parents[1]
# The files that a workspace is given: inside a wheel, or around a checkout's library.
TEMPLATE_ROOT = LIBRARY / "template" if (LIBRARY / "template").is_dir() else LIBRARY.parent
# Where a checkout holds the library, as 0.1's workspaces did.
LOCAL_LIBRARY = Path(LIBRARY.name)


def text_digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def library_digest(folder: Path = LIBRARY) -> str:
    """Two installs from a clone can share a version number, so the code itself is compared."""
    names = sorted(
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.suffix in {".py", ".html", ".css"}
    )
    code = (name for name in names if not name.startswith("template/"))
    return text_digest(b"".join(name.encode() + (folder / name).read_bytes() for name in code))


def is_checkout() -> bool:
    project = Path("pyproject.toml")
    ours = project.is_file() and f'\nname = "{LIBRARY.name}"' in project.read_text(errors="replace")
    return ours and LOCAL_LIBRARY.is_dir() and not paths.PIN.exists()


def read_pin() -> dict[str, Any] | None:
    try:
        pin = storage.read_json(paths.PIN)
        return {key: pin[key] for key in ("version", "library", "files", "defaults")}
    except FileNotFoundError:
        return None
    except ValueError, KeyError, TypeError:
        raise TweetsiftError(
            f"{paths.PIN} is damaged; restore it from git, and run `tweetsift upgrade`"
        ) from None


def write_pin(folder: Path, files: dict[str, bytes], defaults: dict[str, Any]) -> None:
    """The next upgrade reads `files` and `defaults` to tell what the user has changed."""
    digests = {name: text_digest(content) for name, content in sorted(files.items())}
    pin = {"version": VERSION, "library": library_digest(), "files": digests, "defaults": defaults}
    storage.write_json(folder / paths.PIN, pin)


def require_pinned_library() -> None:
    if pin := read_pin():
        if (pin["version"], pin["library"]) != (VERSION, library_digest()):
            raise TweetsiftError(
                f"this workspace is pinned to tweetsift {pin['version']} ({pin['library']}), and "
                f"this is {VERSION} ({library_digest()}); run `tweetsift upgrade`, or install the "
                "pinned version"
            )
    elif not LOCAL_LIBRARY.is_dir():
        raise TweetsiftError(f"there is no {paths.PIN} here; run `tweetsift upgrade`")
    elif not LOCAL_LIBRARY.samefile(LIBRARY) and library_digest(LOCAL_LIBRARY) != library_digest():
        way_on = "run `python -m tweetsift` here; `tweetsift upgrade` is for workspaces"
        raise TweetsiftError(
            f"{LOCAL_LIBRARY}/ here is another library than the installed {VERSION}; "
            + (way_on if is_checkout() else "run `tweetsift upgrade`")
        )
