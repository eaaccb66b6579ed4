"""Keep the user's comments in place while params.yaml is edited.

ruamel.yaml stores the lines above a key with the value before it, however deep that is.
"""

from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.tokens import CommentToken


def take_lines_below(parent: CommentedMap, key: str) -> str:
    """Remove the comments and blank lines that follow this entry, and return them."""
    slots, place = _last_line(parent, key)
    remark, _, below = _text(slots[place]).partition("\n")
    slots[place] = _token(remark, "")
    return below


def put_lines_below(parent: CommentedMap, key: str, lines: str) -> None:
    slots, place = _last_line(parent, key)
    remark, _, below = _text(slots[place]).partition("\n")
    slots[place] = _token(remark, below + lines)


def copy_remark(source: Any, target: CommentedMap, key: str) -> None:
    """The comment at the end of the key's own line."""
    if isinstance(source, CommentedMap) and (slots := source.ca.items.get(key)):
        target.ca.items[key] = [None, None, _token(_text(slots[2]).partition("\n")[0], ""), None]


def _last_line(parent: Any, key: str | int) -> tuple[list[Any], int]:
    value = parent[key]
    if isinstance(value, CommentedMap | CommentedSeq) and value and not value.fa.flow_style():
        return _last_line(value, list(value)[-1] if isinstance(value, dict) else len(value) - 1)
    return parent.ca.items.setdefault(key, [None] * 4), 2 if isinstance(parent, dict) else 0


def _text(token: CommentToken | None) -> str:
    return token.value if token else ""


def _token(remark: str, below: str) -> CommentToken | None:
    # In column 0, a remark follows its value after one space, whatever that value's length.
    return CommentToken(f"{remark}\n{below}", CommentMark(0)) if remark or below else None
