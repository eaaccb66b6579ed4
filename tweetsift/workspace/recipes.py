"""Ready-made settings for a method."""

from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.families.common.family import families
from tweetsift.workspace.params import read_yaml, validate
from tweetsift.workspace.settings import edited_params

# These say what the data is and how it is scored, and are no part of a method.
_KEPT_SECTIONS = ("seed", "data", "split", "submit")
_KEPT_OF_ENSEMBLE = ("metric", "recall_label", "min_precision", "class_weights")


def list_recipes() -> dict[str, str]:
    """A recipe's first line is a comment that describes it."""
    return {
        path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for path in sorted(paths.RECIPES.glob("*.yaml"))
    }


def apply_recipe(name: str) -> list[str]:
    """A recipe is laid over the shipped settings, so the one before it leaves no trace.

    Returns the keys that it sets in vain.
    """
    overlay = read_recipe(name)
    settings = validate(overlay, paths.RECIPES / f"{name}.yaml").model_dump()
    method = {key: value for key, value in settings.items() if key not in _KEPT_SECTIONS}
    current = read_yaml(paths.PARAMS)
    goal = current.get("ensemble") if isinstance(current, dict) else None
    method["ensemble"] |= {key: goal[key] for key in _KEPT_OF_ENSEMBLE if goal and key in goal}
    storage.write_text(paths.PARAMS, edited_params(method))
    return [key for key in _KEPT_SECTIONS if key in overlay] + [
        f"ensemble.{key}" for key in _KEPT_OF_ENSEMBLE if key in overlay.get("ensemble", {})
    ]


def read_recipe(name: str) -> dict[str, Any]:
    """`families` lists those to switch on. Without it, the shipped ones are on."""
    if name not in list_recipes():
        raise TweetsiftError(
            f"there is no recipe {name!r}; choose from {', '.join(list_recipes())}"
        )
    path = paths.RECIPES / f"{name}.yaml"
    overlay = read_yaml(path) or {}
    used = overlay.pop("families", None) if isinstance(overlay, dict) else None
    validate(overlay, path)
    if used is not None:
        if not isinstance(used, list) or not all(str(each) in families() for each in used):
            raise TweetsiftError(f"{path}: families must list some of {', '.join(families())}")
        for each, family in families().items():
            overlay.setdefault(family.switch, {})["enabled"] = each in used
    return dict(overlay)
