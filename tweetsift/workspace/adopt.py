"""`tweetsift data`: check a user's files, then make them the workspace's data."""

import json
import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.data.dataset import Dataset, load_dataset, split_source
from tweetsift.data.settings import Data
from tweetsift.files.formats import SUFFIXES, files_in
from tweetsift.workspace.params import load_params
from tweetsift.workspace.settings import edited_params
from tweetsift.workspace.tools import dvc

MAX_UNZIPPED_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Source:
    path: Path
    label: str | None
    in_folder: bool = False

    @property
    def stem(self) -> str:
        return self.path.name.partition(".")[0].lower()

    def entry(self, name: str) -> str:
        return name if self.label is None else f"{self.label}={name}"


def adopt(arguments: list[str], test: Path | None, options: dict[str, str]) -> str:
    """Nothing changes until the files have passed every check that ingest makes."""
    params = load_params()
    with tempfile.TemporaryDirectory() as unzipped:
        found = [source for each in arguments for source in _expand(each, Path(unzipped))]
        train, test = _train_and_test(found, test)
        settings = Data.model_validate(
            {
                "folder": "",
                "train": [s.entry(str(s.path)) for s in train],
                "test": test and str(test),
            }
            | options
        )
        try:
            dataset = load_dataset(settings, params.split, params.seed)
        except TweetsiftError as error:
            raise TweetsiftError(str(error).replace(f"{unzipped}/", "")) from None
        names = _distinct_names([source.path for source in train] + ([test] if test else []))
        columns = _agreed_columns(dataset)
        placed = settings.model_dump() | {
            "folder": paths.RAW.as_posix(),
            "train": [source.entry(names[source.path]) for source in train],
            "test": test and names[test],
            **{f"{role}_column": name for role, name in columns.items()},
        }
        _replace_raw(names, edited_params({"data": placed}))
    left_out = [source.path.name for source in found if source.path not in names]
    lines = [f"Files: {', '.join(names.values())}", dataset.describe()]
    return "\n".join(lines + [f"Not used: {', '.join(left_out)}"] * bool(left_out))


def _expand(argument: str, scratch: Path) -> list[Source]:
    label, path = split_source(argument, Path())
    if not path.exists():
        raise TweetsiftError(f"{path} does not exist")
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        path = _unzip(path, scratch / path.name)
    if not path.is_dir():
        return [Source(path, label)]
    files = [file for file in sorted(path.iterdir()) if file.is_file() and file.name[0] not in ".~"]
    tables = [
        Source(file, label, in_folder=True) for file in files if file.suffix.lower() in SUFFIXES
    ]
    if not tables and len(files) != 1:
        names = ", ".join(file.name for file in files) or "no files"
        raise TweetsiftError(f"{argument} holds {names}; name the file to read")
    return tables or [Source(files[0], label)]


def _unzip(path: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
                raise TweetsiftError(f"{path} unpacks to more than the limit of 4 GiB")
            for name in files_in(archive):
                # Only the last part of the name is used, so nothing lands outside the folder.
                target = folder / PurePosixPath(name.replace("\\", "/")).name
                if target.exists():
                    raise TweetsiftError(
                        f"{path} has two files named {target.name}; unzip it first"
                    )
                with archive.open(name) as member, target.open("wb") as file:
                    shutil.copyfileobj(member, file)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise TweetsiftError(f"cannot unpack {path}: {error}") from None
    return folder


def _train_and_test(sources: list[Source], test: Path | None) -> tuple[list[Source], Path | None]:
    """Among several files, Kaggle's names say what each one is."""
    roles = {s: s.stem for s in sources if len(sources) > 1 and s.label is None}
    tests = [source.path for source, role in roles.items() if role == "test"]
    # Beside a folder's `train` file there may be its own zip, or other splits.
    beside_train = {s.path.parent for s, role in roles.items() if role == "train" and s.in_folder}
    train = [
        source
        for source in dict.fromkeys(sources)
        if roles.get(source) not in {"test", "sample_submission"}
        and source.path != test
        and not (source.in_folder and source.path.parent in beside_train and source.stem != "train")
    ]
    if not train or (len(tests) > 1 and test is None):
        raise TweetsiftError(
            "give one or more labelled files, and at most one test file with --test"
        )
    return train, test or next(iter(tests), None)


def _distinct_names(files: list[Path]) -> dict[Path, str]:
    names: dict[Path, str] = {}
    for number, path in enumerate(dict.fromkeys(files), 1):
        # "=" would read as LABEL=FILE, and DVC gives "${" a meaning in params.yaml.
        name = path.name.replace("=", "-").replace("$", "-")
        taken = {each.casefold() for each in names.values()}
        names[path] = f"{number}-{name}" if name.casefold() in taken else name
    return names


def _agreed_columns(dataset: Dataset) -> dict[str, str]:
    first, *others = dataset.train.columns
    return {role: name for role, name in first.items() if all(o.get(role) == name for o in others)}


def _replace_raw(names: dict[Path, str], params_text: str) -> None:
    _refuse_to_lose_files(list(names))
    with storage.whole(paths.PARAMS) as new_params:
        new_params.write_text(params_text, encoding="utf-8", newline="\n")
        with storage.whole_folder(paths.RAW) as folder:
            for path, name in names.items():
                shutil.copyfile(path, folder / name)
    dvc("add", paths.RAW.as_posix())


def _refuse_to_lose_files(sources: list[Path]) -> None:
    """DVC's cache can bring back the data that it tracks, but not what was put there by hand."""
    copied = {path.resolve() for path in sources}
    if all(path.resolve() in copied for path in paths.RAW.glob("*")):
        return
    tracker = paths.RAW.with_suffix(".dvc")
    if not tracker.exists() or json.loads(dvc("status", "--json", tracker.as_posix())):
        raise TweetsiftError(
            f"{paths.RAW} has files that DVC has not saved, and would be replaced; "
            f"move them away, or save them with `dvc add {paths.RAW}`"
        )
