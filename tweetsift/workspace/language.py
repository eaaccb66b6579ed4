"""Switch to multilingual models for texts that are not English, and back for those that are."""

import re
from collections import Counter
from typing import Any

import numpy as np
import py3langid
import pyarrow as pa

from tweetsift.core import paths
from tweetsift.workspace.params import Params, shipped_settings, validate
from tweetsift.workspace.recipes import list_recipes, read_recipe

ENGLISH = "en"
RECIPE = "multilingual"
_SAMPLE = 1000
# Some short or slangy English texts are always taken for another language.
_FOREIGN_SHARE = 1 / 3
_NOT_PROSE = re.compile(r"https?\S*|www\.\S+|[@#][!-~]+|&\w+;|\bRT\b|[\d_]+")
_FEWEST_BYTES = 20


def language_of(texts: pa.Array) -> str:
    """English, unless a good share of the texts are not. Then the commonest other language."""
    rows = np.random.default_rng(0).permutation(len(texts))[:_SAMPLE]
    prose = [_NOT_PROSE.sub("", text[:500]).lower() for text in texts.take(rows).to_pylist()]
    telling = [text for text in prose if len(re.sub(r"\W", "", text).encode()) >= _FEWEST_BYTES]
    found = Counter(py3langid.classify(text)[0] for text in telling)
    del found[ENGLISH]
    return found.most_common(1)[0][0] if found.total() > _FOREIGN_SHARE * len(telling) else ENGLISH


def suit_language(texts: pa.Array, params: Params) -> tuple[dict[str, Any], list[str]]:
    """The sections to set, of which `data` is only a part, and what to tell the user."""
    language, switched = language_of(texts), params.data.switched
    sections: dict[str, Any] = {}
    remarks: list[str] = []
    # After the first time, whatever the settings are is the user's choice.
    if (language == ENGLISH) != (params.data.language == ENGLISH) and RECIPE in list_recipes():
        sections, remarks = _switch_back(params) if language == ENGLISH else _switch(params)
        switched = [] if language == ENGLISH else list(sections)
    if language != ENGLISH:
        remarks.insert(0, f"Many texts are not English (most of those look like {language!r}).")
    return sections | {"data": {"language": language, "switched": switched}}, remarks


def _switch(params: Params) -> tuple[dict[str, Any], list[str]]:
    shipped, multilingual = shipped_settings(), _recipe_settings()
    sections = _moved(params.model_dump(), shipped, multilingual)
    now = params.model_dump() | sections
    kept = [
        name
        for name in shipped
        if shipped[name] != multilingual[name]
        and name not in sections
        and name not in _moved(now, multilingual, shipped)
    ]
    remarks = [
        f"Switched {', '.join(sections)} to the {RECIPE} recipe; `tweetsift recipe default` "
        "undoes that."
    ] * bool(sections)
    remarks += [
        f"Kept your own settings of {', '.join(kept)}; `tweetsift recipe {RECIPE}` replaces them."
    ] * bool(kept)
    return sections, remarks


def _switch_back(params: Params) -> tuple[dict[str, Any], list[str]]:
    moved = _moved(params.model_dump(), _recipe_settings(), shipped_settings())
    sections = {name: moved[name] for name in params.data.switched if name in moved}
    remark = f"The texts are English, so {', '.join(sections)} went back to the shipped settings."
    return sections, [remark] * bool(sections)


def _recipe_settings() -> dict[str, Any]:
    return validate(read_recipe(RECIPE), paths.RECIPES / f"{RECIPE}.yaml").model_dump()


def _moved(current: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Each section that still has all the old values that differ, with the new ones instead.

    A section moves whole or not at all, since a model and its revision belong together.
    """
    moved = {}
    for name, section in current.items():
        if old[name] == new[name] or not isinstance(section, dict):
            continue
        differ = [key for key in old[name] | new[name] if old[name].get(key) != new[name].get(key)]
        if section.keys() == old[name].keys() and all(
            section.get(key) == old[name].get(key) for key in differ
        ):
            moved[name] = {k: v if k in differ else section[k] for k, v in new[name].items()}
    return moved
