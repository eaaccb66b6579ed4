"""model.json: what makes a folder one model, and the proof that its parts belong together."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.ensemble.cascade import Cascade

FORMAT = 1
_REMEDY = "copy the whole folder again, or run `dvc pull` or `dvc repro`"


def parts_of(member: str) -> list[str]:
    """The files and folders that a member reads."""
    family, _, name = member.partition("/")
    if family == "encoder":
        return [paths.CLEANING, f"{paths.ENCODERS}/{name}", f"{paths.HEADS}/{name}.safetensors"]
    return [paths.CLEANING, {"bow": paths.BOW, "lstm": paths.LSTM}[family]]


def write_manifest(
    folder: Path, classes: list[str], columns: dict[str, str], cascades: dict[str, Cascade]
) -> None:
    parts = {part for member in cascades["final"].tiers[-1].weights for part in parts_of(member)}
    files = [path for part in parts for path in [folder / part, *(folder / part).glob("*")]]
    manifest = {
        "format": FORMAT,
        "classes": classes,
        "columns": columns,
        "cascades": {name: asdict(cascade) for name, cascade in cascades.items()},
        "files": {
            path.relative_to(folder).as_posix(): {
                "bytes": path.stat().st_size,
                "sha256": _digest(path),
            }
            for path in sorted(files)
            if path.is_file() and not path.name.startswith(".")
        },
    }
    storage.write_json(folder / paths.MANIFEST, manifest)


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / paths.MANIFEST
        if not path.is_file():
            raise TweetsiftError(f"{folder} holds no finished model ({path} is missing); {_REMEDY}")
        try:
            saved = storage.read_json(path)
            if saved["format"] != FORMAT:
                raise TweetsiftError(
                    f"{folder} is in model format {saved['format']}, and this tweetsift reads "
                    f"format {FORMAT}; upgrade tweetsift"
                )
            self.classes: list[str] = list(saved["classes"])
            self.columns: dict[str, str] = dict(saved["columns"])
            self.cascades = {name: Cascade.from_json(c) for name, c in saved["cascades"].items()}
            self._digests = {name: file["sha256"] for name, file in saved["files"].items()}
            sizes = {name: file["bytes"] for name, file in saved["files"].items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise TweetsiftError(f"{path} is damaged; {_REMEDY}") from None
        for name, size in sizes.items():
            if not (folder / name).is_file():
                raise TweetsiftError(f"{folder / name} is missing; {_REMEDY}")
            if (folder / name).stat().st_size != size:
                raise self._mismatch(name)

    def verify(self, member: str) -> None:
        """Hashing an encoder takes a moment, so each member is checked when it is first needed."""
        for name, digest in self._digests.items():
            read = any(Path(name).is_relative_to(part) for part in parts_of(member))
            if read and _digest(self.folder / name) != digest:
                raise self._mismatch(name)

    def _mismatch(self, name: str) -> TweetsiftError:
        return TweetsiftError(f"{self.folder / name} is cut short, or from another run; {_REMEDY}")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
