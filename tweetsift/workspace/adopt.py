"""`tweetsift data`: check a user's files, then make them the workspace's data."""

import filecmp
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.data.dataset import Dataset
from tweetsift.data.readings import encoding_of
from tweetsift.data.settings import Data, split_source
from tweetsift.data.summary import describe
from tweetsift.files.columns import listed
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table
from tweetsift.workspace.language import suit_language
from tweetsift.workspace.params import load_params, validate
from tweetsift.workspace.raw import changing_raw_data, free_name
from tweetsift.workspace.sources import Files, Source, expand, sort_files

_GUESSED = ("format", "delimiter", "header", "sheet", "question")


@dataclass(frozen=True)
class Request:
    """With no sources and nothing to train on, it amends the data that the workspace has."""

    sources: list[str] = field(default_factory=list)
    train: list[str] = field(default_factory=list)
    test: list[Path] = field(default_factory=list)
    unlabelled: list[Path] = field(default_factory=list)
    # Settings of the `data` section.
    options: dict[str, Any] = field(default_factory=dict)


def adopt(request: Request) -> str:
    """Nothing changes until the files have passed every check that ingest makes."""
    with changing_raw_data() as raw:
        params = load_params()
        files, options = _understand(request, params.data, raw.scratch)
        earlier = _added_files(params.data)
        names = _names(files, earlier)
        raw.copy_in({name: path for path, name in names.items()})
        data = validate({"data": options | _entries(files, names)}, Path("the options")).data
        dataset = raw.check(data, params)
        # The format that was given may be that of another file than the training files.
        given = {"format": data.format} if data.format else {}
        data = data.model_copy(update=_choices(dataset) | given)
        added = [names[path] for path in earlier]
        if added and _same_labels(files, data, params.data):
            data = data.model_copy(update={"added": added})
            dataset = raw.check(data, params)
        sections, remarks = suit_language(storage.column(dataset.texts, "text"), params)
        raw.commit(sections | {"data": data.model_dump() | sections["data"]})
    used = listed(path.name for path in data.paths)
    remarks += _unused(files) + ([] if data.added else _set_aside(added))
    return "\n".join([f"Files: {used}", describe(dataset), *remarks])


def _understand(request: Request, current: Data, scratch: Path) -> tuple[Files, dict[str, Any]]:
    for path in request.test + request.unlabelled:
        if not path.is_file():
            raise TweetsiftError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    if request.sources or request.train:
        found, train = (
            [source for argument in arguments for source in expand(argument, scratch)]
            for arguments in (request.sources, request.train)
        )
        return sort_files(found, Files(train, request.test, request.unlabelled)), request.options
    files = _current_files(current)
    files = Files(files.train, request.test or files.test, request.unlabelled or files.unlabelled)
    kept = current.model_dump() | _forget_guesses(current, files.train[0].path)
    if request.options.keys() & {"group_column", "group_by_file"}:
        kept |= {"group_column": None, "group_by_file": False}
    if request.options.keys() & {"question", "label_column"}:
        kept |= {"question": None, "label_column": None}
    return files, kept | request.options


def _current_files(data: Data) -> Files:
    folder = Path(data.folder)
    sources = (split_source(entry, folder) for entry in data.train)
    return Files(
        [Source(path, label) for label, path in sources],
        [folder / name for name in data.test_files],
        [folder / name for name in data.unlabelled],
    )


def _added_files(data: Data) -> list[Path]:
    """One that is gone must not stand in the way of new data."""
    return list(filter(Path.exists, (Path(data.folder, name) for name in data.added)))


def _forget_guesses(data: Data, path: Path) -> dict[str, None]:
    """What was only found out about the earlier files must not be forced on a new one."""
    with suppress(TweetsiftError), open_table(path, Reading(encoding_of(path, data))) as table:
        return {key: None for key in _GUESSED if getattr(table.chosen, key) == getattr(data, key)}
    return {}


def _same_labels(files: Files, data: Data, current: Data) -> bool:
    """Whether these are the rows and labels that the additions were made to."""
    columns = ("id_column", "text_column", "label_column")
    if data.label_separator != current.label_separator or any(
        getattr(current, name) not in (None, getattr(data, name)) for name in columns
    ):
        return False
    before = _current_files(current).train
    return len(before) == len(files.train) and all(
        (old.label, old.path.exists()) == (new.label, True)
        and filecmp.cmp(old.path, new.path, shallow=False)
        for old, new in zip(before, files.train, strict=True)
    )


def _names(files: Files, added: list[Path]) -> dict[Path, str]:
    """Each file's name in data/raw."""
    every = [*(source.path for source in files.train), *files.test, *files.unlabelled, *added]
    clashes = Counter(source.path.name for source in files.train)
    named: dict[str, Path] = {}
    for path in dict.fromkeys(every):
        # Of fire/train.csv and flood/train.csv, the folder is what tells them apart.
        prefix = f"{path.resolve().parent.name}-" if clashes[path.name] > 1 else ""
        named[free_name(prefix + path.name, named)] = path
    return {path: name for name, path in named.items()}


def _entries(files: Files, names: dict[Path, str]) -> dict[str, object]:
    return {
        "folder": paths.RAW.as_posix(),
        "train": [source.entry(names[source.path]) for source in files.train],
        "test": _one_or_list([names[path] for path in files.test]),
        "unlabelled": [names[path] for path in files.unlabelled],
        "added": [],
    }


def _one_or_list(names: list[str]) -> str | list[str] | None:
    return names if len(names) > 1 else next(iter(names), None)


def _choices(dataset: Dataset) -> dict[str, object]:
    """What was found out about the files, where they all agree, so that later runs do the same."""
    columns = [
        {f"{role}_column": name for role, name in file.columns.named.items()}
        | {"label_column": _one_or_list(file.columns.labels)}
        for file in dataset.train.files
    ]
    types = {file.path.suffix.lower() for file in dataset.train.files}
    has_sheets = any(file.reading.sheet for file in dataset.train.files)
    readings = [
        {key: getattr(file.reading, key) for key in _GUESSED}
        for rows in (dataset.train, dataset.test, dataset.unlabelled)
        for file in rows.files
        if file.path.suffix.lower() in types or (has_sheets and file.reading.sheet)
    ]
    return {
        key: value
        for first, *others in (columns, readings)
        for key, value in first.items()
        if value is not None and all(other.get(key) == value for other in others)
    }


def _unused(files: Files) -> list[str]:
    if not files.unused:
        return []
    return [
        f"Not used: {listed(source.path.name for source in files.unused)}. "
        "To use one, name it with --train, --test or --unlabelled."
    ]


def _set_aside(added: list[str]) -> list[str]:
    if not added:
        return []
    options = " ".join(f"--add {(paths.RAW / name).as_posix()}" for name in added)
    return [
        "The labels added to the earlier data are not used; "
        f"to keep them, run `tweetsift data {options}`"
    ]
