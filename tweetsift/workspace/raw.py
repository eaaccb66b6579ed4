"""Replace data/raw, its DVC file and params.yaml together.

Everything slow, and everything that can fail, happens in a scratch folder first.
"""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from dvc.exceptions import DvcException
from dvc.repo import Repo

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.data.dataset import Dataset, load_dataset
from tweetsift.data.settings import Data
from tweetsift.workspace.params import Params
from tweetsift.workspace.settings import edited_params

_TRACKER = paths.RAW.with_suffix(".dvc")


@dataclass(frozen=True)
class RawData:
    repo: Repo
    scratch: Path

    @property
    def folder(self) -> Path:
        """What will become data/raw."""
        return self.scratch / "project" / paths.RAW.name

    def copy_in(self, files: Mapping[str, Path]) -> None:
        for name, path in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, self.folder / name)

    def check(self, data: Data, params: Params) -> Dataset:
        """It is the copies that are checked, so what is saved is what passed."""
        # Messages then name each file as the user knows it, without the scratch folder.
        with chdir(self.folder):
            return load_dataset(data.model_copy(update={"folder": ""}), params.split, params.seed)

    def commit(self, sections: Mapping[str, object]) -> None:
        """Put the folder in place, and set these sections of params.yaml."""
        self._save_in_cache()
        self._refuse_to_lose_files()
        settings = edited_params(sections)
        moves = [
            (paths.RAW, self.scratch / "previous"),
            (self.folder, paths.RAW),
            (_TRACKER, self.scratch / "previous.dvc"),
            (self.folder.with_suffix(".dvc"), _TRACKER),
        ]
        with ExitStack() as undo:
            for source, target in moves:
                if source.exists():
                    shutil.move(source, target)
                    undo.callback(shutil.move, target, source)
            storage.write_text(paths.PARAMS, settings)
            undo.pop_all()

    def _save_in_cache(self) -> None:
        """A throwaway DVC project that shares the workspace's cache does the work of `dvc add`."""
        project = self.folder.parent
        (project / Repo.DVC_DIR).mkdir()
        if _TRACKER.exists():
            # It may hold a description, or the name of a remote.
            shutil.copy(_TRACKER, project)
        config = {
            "core": {"no_scm": True, "site_cache_dir": str(self.scratch / "site")},
            "cache": self.repo.config["cache"] | {"dir": self.repo.cache.local_cache_dir},
        }
        with Repo(str(project), config=config) as helper:
            helper.add(str(self.folder))

    def _refuse_to_lose_files(self) -> None:
        """DVC's cache can bring back what it holds, but not what was put here by hand."""
        for path in filter(Path.is_file, paths.RAW.rglob("*")):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
            if not self.repo.cache.local.exists(digest.hexdigest()):
                raise TweetsiftError(
                    f"DVC has not saved {path}, which would be replaced; "
                    f"move it away, or save it with `dvc add {paths.RAW}`"
                )


@contextmanager
def changing_raw_data() -> Iterator[RawData]:
    """Holds DVC's lock, so whatever is in the scratch folder was left by a run that was killed."""
    try:
        with Repo() as repo, repo.lock:
            scratch = Path(repo.tmp_dir, "tweetsift-data")
            if (scratch / "previous").exists() and not paths.RAW.exists():
                shutil.move(scratch / "previous", paths.RAW)
            storage.remove(scratch)
            scratch.mkdir()
            try:
                yield RawData(repo, scratch)
            finally:
                storage.remove(scratch)
    except DvcException as error:
        raise TweetsiftError(f"DVC could not save the data: {error}") from None


def free_name(wanted: str, taken: Mapping[str, Path]) -> str:
    # "=" would read as LABEL=FILE, and DVC gives "${" a meaning in params.yaml.
    name = first = wanted.replace("=", "-").replace("$", "-")
    number, used = 1, {each.casefold() for each in taken}
    while name.casefold() in used:
        number += 1
        name = f"{number}-{first}"
    return name
