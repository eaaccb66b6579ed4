"""`tweetsift data --add`: keep new and corrected labels in a file of their own."""

from itertools import count
from pathlib import Path

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.data.additions import write_additions
from tweetsift.data.dataset import load_dataset
from tweetsift.data.sheets import Sheet, compare_sheet
from tweetsift.data.summary import describe_changes, describe_sizes
from tweetsift.workspace.params import load_params
from tweetsift.workspace.raw import changing_raw_data


def add_labels(sheet: Sheet) -> tuple[str, bool]:
    """What to tell the user, and whether anything changed."""
    with changing_raw_data() as raw:
        params = load_params()
        data, folder = params.data, Path(params.data.folder)
        changes = compare_sheet(sheet, load_dataset(data, params.split, params.seed), data)
        if not changes.additions:
            return describe_changes(changes), False
        # In data/raw every file is kept. From another folder, only those in use are brought.
        inside = paths.RAW.rglob("*") if folder == paths.RAW else data.paths
        raw.copy_in({_name(path, folder): path for path in inside if path.is_file()})
        names = (f"added-{number}.jsonl" for number in count(1))
        name = next(name for name in names if not (raw.folder / name).exists())
        write_additions(raw.folder / name, changes.additions)
        update = {"folder": paths.RAW.as_posix(), "added": [*data.added, name]}
        grown = data.model_copy(update=update)
        dataset = raw.check(grown, params)
        raw.commit({"data": grown.model_dump()})
    saved = f"Saved in {(paths.RAW / name).as_posix()}. The data is now:"
    return "\n".join([describe_changes(changes), saved, describe_sizes(dataset)]), True


def _name(path: Path, folder: Path) -> str:
    if not path.is_relative_to(folder) or ".." in path.relative_to(folder).parts:
        raise TweetsiftError(f"{path} is outside data.folder; run `tweetsift data` on it first")
    return path.relative_to(folder).as_posix()
