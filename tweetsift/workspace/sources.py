"""Which of the files, folders and archives that a user names are for training, and for testing."""

import re
import shutil
import tempfile
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from tweetsift.core.errors import TweetsiftError
from tweetsift.data.settings import split_source
from tweetsift.files.columns import listed
from tweetsift.files.packing import MAX_UNPACKED_BYTES, damage_named, files_in
from tweetsift.files.tables import is_readable

_ROLE_WORDS = {
    "train": "train|training",
    "test": "test|testing|holdout|heldout",
    "dev": "dev|devel|development|devtest|val|valid|validation|eval|evaluation",
    "other": "submission|unlabell?ed|readme|license",
}


@dataclass(frozen=True)
class Source:
    path: Path
    label: str | None = None
    # The folder or zip that was named, if the file was not.
    origin: Path | None = None
    # Whether its folder's name may say what it is for.
    by_folder: bool = False

    @property
    def words(self) -> list[str]:
        # fastText's files are named like cooking.train.
        name = self.path.name if _role_of(self.path.suffix[1:]) else self.path.stem
        words = _words_of(name)
        return _words_of(self.path.parent.name) if self.by_folder and not _roles(words) else words

    @property
    def roles(self) -> set[str]:
        """What the file's name, or else its folder's, says that it is for."""
        return _roles(self.words) if self.label is None or self.origin else set()

    @property
    def home(self) -> Path:
        return self.origin or self.path.parent

    @property
    def topic(self) -> tuple[Path, list[str]]:
        """What x_train.csv and x_test.csv have in common."""
        return self.home, [word for word in self.words if not _role_of(word)]

    def entry(self, name: str) -> str:
        return name if self.label is None else f"{self.label}={name}"


@dataclass(frozen=True)
class Files:
    train: list[Source]
    test: list[Path] = field(default_factory=list)
    unlabelled: list[Path] = field(default_factory=list)
    unused: list[Source] = field(default_factory=list)


def _words_of(name: str) -> list[str]:
    name = Path(name).stem if is_readable(Path(name)) else name
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return [re.sub(r"(?<=.)(set|data)$", "", word) for word in re.findall(r"[^\W\d_]+", spaced)]


def _roles(words: list[str]) -> set[str]:
    return {role for word in words if (role := _role_of(word))}


def _role_of(word: str) -> str | None:
    return next((role for role, words in _ROLE_WORDS.items() if re.fullmatch(words, word)), None)


def expand(argument: str, scratch: Path) -> list[Source]:
    """The files of a folder, or of a zip, which is unpacked inside `scratch`."""
    label, path = split_source(argument, Path())
    if not path.exists():
        raise TweetsiftError(f"{path} does not exist")
    if zipped := path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        path = _unzip(path, Path(tempfile.mkdtemp(dir=scratch), path.name))
    if not path.is_dir():
        return [Source(path, label)]
    inside = [
        each for each in sorted(path.glob("**/*" if zipped else "*")) if each.name[0] not in ".~"
    ]
    files = [Source(each, label, origin=path) for each in inside if each.is_file()]
    tables = [file for file in files if is_readable(file.path)]
    tables = tables or [file for file in files if file.roles - {"other"}]
    if not tables and len(files) != 1:
        names = listed(each.name for each in inside) or "no files"
        raise TweetsiftError(f"{argument} holds {names}; name the file to read")
    return tables or files


def _unzip(path: Path, folder: Path) -> Path:
    folder.mkdir()
    with damage_named(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TweetsiftError(f"{path} unpacks to more than the limit of 4 GiB")
        for name in files_in(archive):
            # Only a plain name, and a folder such as test/, are used, so nothing lands outside.
            inner = PurePosixPath(name.replace("\\", "/"))
            part = inner.parent.name if _roles(_words_of(inner.parent.name)) else ""
            target = folder / part / inner.name
            target.parent.mkdir(exist_ok=True)
            if target.exists():
                raise TweetsiftError(f"{path} has two files named {target.name}; unzip it first")
            with archive.open(name) as member, target.open("wb") as file:
                shutil.copyfileobj(member, file)
    return folder


def sort_files(found: list[Source], given: Files) -> Files:
    """Sort by name the files that the user has not `given` a part."""
    found = _with_folders(found, given.train)
    placed = {path.resolve() for path in [*(s.path for s in given.train), *given.test]}
    placed |= {path.resolve() for path in given.unlabelled}
    distinct = {(source.path.resolve(), source.label): source for source in found}
    free = [source for (path, _), source in distinct.items() if path not in placed]
    if free and len(found) == 1 and not (found[0].origin or given.train):
        return Files(free, given.test, given.unlabelled)
    _refuse_unclear_names(free, bool(given.train))
    # Beside a folder's training file there may be its own zip, or parts of it.
    settled = {source.home for source in found if source.roles == {"train"}}
    train = given.train + [
        source
        for source in free
        if source.roles == {"train"} or not (source.roles or (source.origin in settled))
    ]
    if not train:
        names = listed(source.path.name for source in found)
        raise TweetsiftError(f"there is no training file among {names}; name one with --train")
    tests = [source for source in free if source.roles == {"test"} and source.label is None]
    paired = [test for test in tests if any(test.topic == source.topic for source in train)]
    test = given.test or [source.path for source in paired or tests]
    unused = [source for source in free if source not in train and source.path not in test]
    return Files(train, test, given.unlabelled, unused)


def _with_folders(found: list[Source], train: list[Source]) -> list[Source]:
    """A folder that holds all the files, such as ~/dev, says nothing about any one of them."""
    folders = {source.path.parent.resolve() for source in [*found, *train]}
    shared = {each for each in folders if all(other.is_relative_to(each) for other in folders)}
    return [replace(s, by_folder=s.path.parent.resolve() not in shared) for s in found]


def _refuse_unclear_names(sources: list[Source], has_training_file: bool) -> None:
    """With no training file beside it, nuclear_test.csv may well be about nuclear tests."""
    if has_training_file or any(source.roles == {"train"} for source in sources):
        return
    unclear = [s.path.name for s in sources if s.roles & {"test", "dev"} and len(s.words) > 1]
    if unclear:
        raise TweetsiftError(
            f"cannot tell what {listed(unclear)} is for; name each file to train on with "
            "--train, and each file to score with --test"
        )
