"""Change params.yaml, keeping its comments and layout."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.params import read_yaml, validate
from tweetsift.core.schema import Params

# These describe the user's data and Kaggle's file, and are no part of a method.
_KEPT_BY_RECIPES = ("seed", "data", "submit")


def require_workspace() -> None:
    if not paths.PARAMS.is_file():
        raise TweetsiftError(
            f"there is no {paths.PARAMS} here; go to the top of a workspace, "
            "or make one with `tweetsift init DIR`"
        )


def edited_params(sections: Mapping[str, object], path: Path = paths.PARAMS) -> str:
    """The file's text with these top-level sections replaced."""
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = read_yaml(path, yaml) or CommentedMap()
    for name, value in sections.items():
        _assign(document, name, value)
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def _assign(parent: CommentedMap, key: str, value: Any) -> None:
    if isinstance(value, dict):
        if not isinstance(parent.get(key), dict):
            parent[key] = CommentedMap()
        for gone in set(parent[key]) - set(value):
            del parent[key][gone]
        for name, inner in value.items():
            _assign(parent[key], name, inner)
    elif key not in parent or parent[key] != value or isinstance(value, bool):
        if isinstance(value, list):
            value = CommentedSeq(value)
            value.fa.set_flow_style()
        parent[key] = value


def list_recipes() -> dict[str, str]:
    """A recipe's first line is a comment that describes it."""
    return {
        path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for path in sorted(paths.RECIPES.glob("*.yaml"))
    }


def apply_recipe(name: str) -> None:
    """A recipe is laid over the shipped settings, so the one before it leaves no trace."""
    if name not in list_recipes():
        raise TweetsiftError(
            f"there is no recipe {name!r}; choose from {', '.join(list_recipes())}"
        )
    path = paths.RECIPES / f"{name}.yaml"
    overlay = read_yaml(path) or {}
    settings: dict[str, Any] = validate(overlay, path).model_dump()
    method = {key: value for key, value in settings.items() if key not in _KEPT_BY_RECIPES}
    storage.write_text(paths.PARAMS, edited_params(method))


def shipped_params(path: Path) -> str:
    return edited_params(Params().model_dump(), path)
