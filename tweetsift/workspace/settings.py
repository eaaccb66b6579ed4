"""Change params.yaml, keeping its comments and layout."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.tokens import CommentToken

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.workspace.params import read_yaml
from tweetsift.workspace.pin import require_pinned_library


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
    document = read_document(path)
    for name, value in sections.items():
        assign(document, name, value)
    return as_text(document)


def read_document(path: Path) -> Any:
    return read_yaml(path, _keeping_comments()) or CommentedMap()


def as_text(document: CommentedMap) -> str:
    text = io.StringIO()
    _keeping_comments().dump(document, text)
    return text.getvalue()


def _keeping_comments() -> YAML:
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def assign(parent: CommentedMap, key: str, value: Any, like: CommentedMap | None = None) -> None:
    """A new key takes the comment that it has in `like`."""
    if key not in parent and parent:
        # ruamel.yaml keeps the blank line after a section with its last key.
        last = parent.ca.items.get(list(parent)[-1])
        spacing = last and last[2] and last[2].value.endswith("\n\n")
        if spacing:
            last[2].value = last[2].value[:-1]
        parent[key] = None
        shipped = like.ca.items.get(key) if like else None
        remark = shipped[2].value.partition("\n")[0] if shipped and shipped[2] else ""
        if remark or spacing:
            comment = CommentToken(remark + "\n" * (1 + bool(spacing)), CommentMark(0))
            parent.ca.items[key] = [None, None, comment, None]
    if isinstance(value, dict) and value:
        if not isinstance(parent.get(key), dict):
            parent[key] = CommentedMap()
        for gone in set(parent[key]) - set(value):
            del parent[key][gone]
        for name, inner in value.items():
            assign(parent[key], name, inner)
    elif key not in parent or parent[key] != value or isinstance(value, bool):
        if isinstance(value, list):
            value = CommentedSeq(value)
            value.fa.set_flow_style()
        parent[key] = value
        if remarks := parent.ca.items.get(key):
            # Otherwise the comment would stay in its column, however short the new value.
            for remark in filter(None, remarks[2:3]):
                remark.column = 0
