"""Pin a pretrained model into params.yaml, once its config shows that it can be used."""

import re
from pathlib import Path
from typing import Any

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.families.encoder.settings import Encoder
from tweetsift.families.encoder.support import plan_export
from tweetsift.pretrained import hub
from tweetsift.pretrained.source import Source
from tweetsift.workspace.params import read_yaml, shipped_settings, validate
from tweetsift.workspace.settings import edited_params

# Where sentence-transformers keeps what a model was trained with.
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"


def pin_model(name: str, model: str, prefix: str | None) -> tuple[str, dict[str, Any]]:
    """The section that was written, and the settings that came from the model."""
    if not re.fullmatch(r"[A-Za-z][\w-]*", name):
        raise TweetsiftError(
            f"NAME must be a letter and then letters, digits, - or _, not {name!r}"
        )
    settings, shipped = _current_settings(), shipped_settings()
    own_section = isinstance(shipped.get(name), dict) and "revision" in shipped[name]
    key, top = (name, name) if own_section else (f"encoders.{name}", "encoders")
    source = _look_up(model, key)
    blank = Encoder(model=source.model)
    if not plan_export(source, blank).built:
        # Only the built graph keeps the outliers of a layer norm out of int8 arithmetic.
        blank = Encoder(model=source.model, precision="float32")

    parent = settings if own_section else settings.setdefault(top, shipped[top])
    defaults = shipped[name] if own_section else blank.model_dump()
    old = parent[name] if isinstance(parent.get(name), dict) else {}
    found: dict[str, Any] = {"pooling": _pooling(source), "prefix": _prefix(source)}
    if old.get("model") == source.model:
        found |= {setting: old[setting] for setting in found if setting in old}
    elif not own_section:
        # Another model's layers and length mean nothing for this one.
        old = {}
    found = {"model": source.model, "revision": source.commit} | found
    if prefix is not None:
        found["prefix"] = prefix
    written = {setting: value for setting, value in found.items() if setting in defaults}
    parent[name] = defaults | old | written
    validate({top: parent[name] if own_section else {name: parent[name]}}, paths.PARAMS)
    storage.write_text(paths.PARAMS, edited_params({top: settings[top]}))
    return key, written


def _current_settings() -> dict[str, Any]:
    """They may be invalid: this command is how `revision: main` gets mended."""
    settings = read_yaml(paths.PARAMS)
    if not isinstance(settings, dict) or not isinstance(settings.get("encoders", {}), dict):
        validate(settings, paths.PARAMS)
    return dict(settings)


def _look_up(model: str, key: str) -> Source:
    if hub.is_folder(model):
        folder = Path(model)
        inside = folder.is_relative_to(Path.cwd())
        return hub.in_folder((folder.relative_to(Path.cwd()) if inside else folder).as_posix(), key)
    name, _, revision = model.partition("@")
    return hub.on_hub(name, revision or "main", key)


def _pooling(source: Source) -> str:
    stated = source.json(_POOLING) if _POOLING in source.names else {}
    first = stated.get("pooling_mode_cls_token") or stated.get("pooling_mode") == "cls"
    return "first" if first else "mean"


def _prefix(source: Source) -> str:
    stated = source.json(_PROMPTS) if _PROMPTS in source.names else {}
    prompts = {name.lower(): text for name, text in (stated.get("prompts") or {}).items()}
    names = ["classification", str(stated.get("default_prompt_name")).lower(), "query"]
    return next((str(prompts[name]) for name in names if prompts.get(name)), "")
