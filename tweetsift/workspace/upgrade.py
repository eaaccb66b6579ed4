"""`tweetsift upgrade`: bring a workspace to the installed version, and lose nothing."""

import json
import re
from itertools import groupby
from pathlib import Path
from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.version import VERSION
from tweetsift.workspace import template
from tweetsift.workspace.comments import put_lines_below
from tweetsift.workspace.params import flatten, load_params, read_yaml, shipped_settings
from tweetsift.workspace.pin import (
    LOCAL_LIBRARY,
    TEMPLATE_ROOT,
    is_checkout,
    library_digest,
    read_pin,
    text_digest,
    write_pin,
)
from tweetsift.workspace.settings import as_text, assign, read_document

# The pin that 0.1's workspaces would have had. They held the library itself. Its defaults
# include newer settings, with the values that give 0.1's behaviour.
_PIN_OF_0_1 = Path(__file__).with_name("pin-0.1.json")
_CODE = (f"{LOCAL_LIBRARY}/", "stages/", str(paths.PIPELINE))


def upgrade_workspace() -> list[str]:
    """What it did, in lines. The pin is written last, so that it can be run again after a kill."""
    old = read_pin() or storage.read_json(_PIN_OF_0_1)
    if _release(old["version"]) > _release(VERSION):
        raise TweetsiftError(
            f"this workspace is from tweetsift {old['version']}, which is newer than the installed "
            f"{VERSION}; install that version"
        )
    if (old["version"], old["library"]) == (VERSION, library_digest()):
        return []
    files = template.template_files()
    # In a checkout, git brings the code up to date.
    lines = [] if is_checkout() else _replace_files(files, old["files"])
    lines += _add_settings(old["defaults"])
    if is_checkout():
        return lines
    write_pin(Path(), files, dict(flatten(shipped_settings())))
    return [
        f"Upgraded from {old['version']} to {VERSION}.",
        *lines,
        *_new_defaults(old["defaults"]),
    ]


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _replace_files(files: dict[str, bytes], given: dict[str, str]) -> list[str]:
    load_params()
    new = {name: text_digest(content) for name, content in files.items()}
    library = (path.as_posix() for path in LOCAL_LIBRARY.rglob("*") if not _is_litter(path))
    here = {
        name: text_digest(Path(name).read_bytes())
        for name in sorted({*given, *new, *library})
        if Path(name).is_file()
    }
    edited = [name for name in here if here[name] not in (given.get(name), new.get(name))]
    # An edit to a file that this version leaves as it was can stay.
    at_risk = [name for name in edited if name not in new or new[name] != given.get(name)]
    if code := [name for name in at_risk if name.startswith(_CODE)]:
        raise TweetsiftError(
            f"the upgrade would discard your changes to {', '.join(code)}; nothing was changed. "
            "Keep a copy, undo the changes, upgrade, and then make them again"
        )
    due = [
        name
        for name in sorted(new)
        if here.get(name) != new[name]
        and name not in edited
        # What the user deleted stays deleted, unless the pipeline needs it.
        and (name in here or name not in given or name.startswith(_CODE))
    ]
    template.write_files(Path(), {name: files[name] for name in due})
    gone = [name for name in here if name not in new and name not in edited]
    named = [name for name in gone if not name.startswith(f"{LOCAL_LIBRARY}/")]
    named += [f"{LOCAL_LIBRARY}/"] * LOCAL_LIBRARY.is_dir()
    for name in named:
        storage.remove(Path(name))
    listed = {"Wrote": due, "Removed": named, "Kept your version of": at_risk}
    return [f"{what} {', '.join(names)}" for what, names in listed.items() if names]


def _is_litter(path: Path) -> bool:
    return "__pycache__" in path.parts or path.name == ".DS_Store"


def _add_settings(old_defaults: dict[str, Any]) -> list[str]:
    """A key that the user left out meant its old default, and goes on meaning that."""
    document, shipped = read_document(paths.PARAMS), read_document(TEMPLATE_ROOT / paths.PARAMS)
    defaults, added = dict(flatten(shipped_settings())), list[str]()

    def completed(given: Any, full: dict[str, Any], prefix: str) -> dict[str, Any]:
        found = dict(given)
        for key, value in full.items():
            if isinstance(value, dict) and value:
                found[key] = completed(given.get(key, {}), value, f"{prefix}{key}.")
            elif key not in given:
                found[key] = (
                    old_defaults.get(prefix + key, value)
                    if defaults.get(prefix + key) == value
                    else value
                )
                added.append(prefix + key)
        return found

    for name, section in completed(read_yaml(paths.PARAMS), load_params().model_dump(), "").items():
        before = None if name in document else next(reversed(document), None)
        assign(document, name, section, shipped)
        if before:
            put_lines_below(document, before, "\n")
    if not added:
        return []
    storage.write_text(paths.PARAMS, as_text(document))
    by_section = groupby((key.rpartition(".") for key in added), key=lambda parts: parts[0])
    lines = [f"  {name}: {', '.join(key for *_, key in keys)}" for name, keys in by_section]
    return [f"Added to {paths.PARAMS}:", *lines]


def _new_defaults(old_defaults: dict[str, Any]) -> list[str]:
    yours = dict(flatten(load_params().model_dump()))
    lines = [
        f"  {key}: {json.dumps(value)} (yours is {json.dumps(yours[key])})"
        for key, value in flatten(shipped_settings())
        if key in yours and yours[key] != value and old_defaults.get(key, yours[key]) != value
    ]
    heading = "These defaults are now different. Your settings were kept:"
    return [heading, *lines] if lines else []
