"""model.json: what makes a folder one model, and the proof that its parts belong together."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.members import Trained, digest
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import task_from_json
from tweetsift.ensemble import format1
from tweetsift.ensemble.cascade import Dial
from tweetsift.ensemble.reliability import Reliability

FORMAT = 2
_REMEDY = "copy the whole folder again, or run `dvc pull` or `dvc repro`"


@dataclass(frozen=True)
class Shipped:
    """All that the ensemble learned for one way of predicting."""

    dial: Dial
    reliability: Reliability


def write_manifest(
    folder: Path, task: Task, trained: Trained, shipped: dict[str, Shipped], **notes: object
) -> None:
    """`notes` are the training file's `columns`, each family's `cleaning`, and `max_loss`."""
    gauge = next((name for name, each in trained.records.items() if each.gauges_familiarity), None)
    used = {name for each in shipped.values() for name in each.dial.cascade(task, 0).members}
    members = {
        name: trained.records[name].parts for name in sorted({*used, *filter(None, [gauge])})
    }
    parts = [part for each in members.values() for part in each]
    manifest = (
        {"format": FORMAT, "task": task.to_json()}
        | notes
        | {
            "members": members,
            "familiarity": gauge,
            "dials": {name: asdict(each.dial) for name, each in shipped.items()},
            "reliability": {name: asdict(each.reliability) for name, each in shipped.items()},
            "files": {name: file for name, file in trained.files.items() if _is_in(name, parts)},
        }
    )
    storage.write_json(folder / paths.MANIFEST, manifest)


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / paths.MANIFEST
        if not path.is_file():
            raise TweetsiftError(f"{folder} holds no finished model ({path} is missing); {_REMEDY}")
        try:
            saved = self._current(storage.read_json(path))
            self.task = task_from_json(saved["task"])
            self.columns: dict[str, str] = dict(saved["columns"])
            self.cleaning: dict[str, Any] = dict(saved["cleaning"])
            self.max_loss = float(saved["max_loss"])
            self.dials = {name: Dial.from_json(dial) for name, dial in saved["dials"].items()}
            self.familiarity: str | None = saved["familiarity"]
            self._reliability = {n: Reliability(**each) for n, each in saved["reliability"].items()}
            self._parts: dict[str, list[str]] = dict(saved["members"])
        except ValueError, KeyError, TypeError, AttributeError:
            raise TweetsiftError(f"{path} is damaged; {_REMEDY}") from None

    def reliability(self, dial: str) -> Reliability:
        if dial not in self._reliability:
            raise TweetsiftError(
                f"{self.folder} has no thresholds for a minimum precision; train it again"
            )
        return self._reliability[dial]

    def verify(self, member: str) -> None:
        """Hashing an encoder takes a moment, so each member is checked when it is loaded."""
        self._verify(self._parts[member])

    def _current(self, saved: dict[str, Any]) -> dict[str, Any]:
        if saved["format"] > FORMAT:
            raise TweetsiftError(
                f"{self.folder} is in model format {saved['format']}, and this tweetsift reads "
                f"up to format {FORMAT}; upgrade tweetsift"
            )
        self._unchecked = {name: file["sha256"] for name, file in saved["files"].items()}
        for name, file in saved["files"].items():
            if not (self.folder / name).is_file():
                raise TweetsiftError(f"{self.folder / name} is missing; {_REMEDY}")
            if (self.folder / name).stat().st_size != file["bytes"]:
                raise self._mismatch(name)
        if saved["format"] == 1:
            self._verify([format1.CLEANING])
            return format1.as_format2(saved, self.folder)
        return saved

    def _verify(self, parts: list[str]) -> None:
        for name in [name for name in self._unchecked if _is_in(name, parts)]:
            if digest(self.folder / name) != self._unchecked[name]:
                raise self._mismatch(name)
            del self._unchecked[name]

    def _mismatch(self, name: str) -> TweetsiftError:
        return TweetsiftError(f"{self.folder / name} is cut short, or from another run; {_REMEDY}")


def _is_in(name: str, parts: list[str]) -> bool:
    return any(name == part or name.startswith(f"{part}/") for part in parts)
