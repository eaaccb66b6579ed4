"""Change params.yaml, keeping its comments and layout."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.representer import RoundTripRepresenter

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.workspace.comments import copy_remark, put_lines_below, take_lines_below
from tweetsift.workspace.params import read_yaml
from tweetsift.workspace.pin import TEMPLATE_ROOT, require_pinned_library


def require_workspace() -> None:
    if not paths.PARAMS.is_file():
        raise TweetsiftError(
            f"there is no {paths.PARAMS} here; go to the top of a workspace, "
            "or make one with `tweetsift init DIR`"
        )


def require_current_workspace() -> None:
    """For the commands that write what the stages will read."""
    require_workspace()
    require_pinned_library()


def edited_params(sections: Mapping[str, object], path: Path = paths.PARAMS) -> str:
    """The file's text with these top-level sections replaced."""
    document, shipped = read_document(path), read_document(TEMPLATE_ROOT / paths.PARAMS)
    for name, value in sections.items():
        assign(document, name, value, shipped)
    return as_text(document)


def read_document(path: Path) -> Any:
    return read_yaml(path, _keeping_comments()) or CommentedMap()


def as_text(document: CommentedMap) -> str:
    text = io.StringIO()
    _keeping_comments().dump(document, text)
    return text.getvalue()


class _WritingNull(RoundTripRepresenter):
    """A subclass, since a representer added to ruamel's own would change DVC's files too."""


_WritingNull.add_representer(
    type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
)


def _keeping_comments() -> YAML:
    yaml = YAML()
    yaml.width, yaml.Representer = 200, _WritingNull
    return yaml


def assign(parent: CommentedMap, key: str, value: Any, like: Any = None) -> None:
    """A new key goes last, and takes the comments that it has in `like`."""
    if key in parent and parent[key] == value and not isinstance(value, bool):
        return
    before = key if key in parent else next(reversed(parent), None)
    below = "" if before is None else take_lines_below(parent, before)
    if key not in parent:
        copy_remark(like, parent, key)
    if isinstance(value, dict) and value:
        _assign_section(parent, key, value, like.get(key) if like else None)
    elif isinstance(value, list):
        parent[key] = CommentedSeq(value)
        parent[key].fa.set_flow_style()
    else:
        parent[key] = value
    put_lines_below(parent, key, below)


def _assign_section(parent: CommentedMap, key: str, values: dict[str, Any], like: Any) -> None:
    if not (isinstance(parent.get(key), CommentedMap) and parent[key]):
        parent[key] = CommentedMap()
    section = parent[key]
    for name, value in values.items():
        assign(section, name, value, like)
    for gone in [name for name in section if name not in values]:
        # Those lines are about the next key. The comments of this one go with it.
        below, place = take_lines_below(section, gone), list(section).index(gone)
        del section[gone]
        put_lines_below(section, list(section)[max(place - 1, 0)], below)
