"""Read the manifest of a model that 0.1 saved. Its members' own files need no conversion."""

import sys
from pathlib import Path
from typing import Any

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.ensemble.cascade import ALWAYS, NEVER

CLEANING = "cleaning.json"
# The digest of 0.1's cleaning code, and the texts that it probed with.
_RELEASED_CODE = "754ab3e5a3bdfc7aef900c0cf21e8b6a44b79bbe705811942f5ea1fb1ed67044"
_PROBES = [
    "RT @Some_One: Wildfires aren't spreading; 1,200 HOMES evacuated!! https://t.co/Ab1 #Fire",
    "<b>Floods</b> &amp; storms\x89Û_ cafÃ© naïve İstanbul 東京 🔥🌊 :-) www.example.org",
    "The childrens' geese were runing\n\tgenerously,  better than dying skies: we've studied it",
]
_PARTS = {"bow": ["bow"], "lstm": ["lstm"], "encoder": ["encoders/{}", "heads/{}.safetensors"]}
# Its one cascade did not record what it lost, so any `max_loss` above 0 picks it.
_UNKNOWN_LOSS = sys.float_info.min


def as_format2(saved: dict[str, Any], folder: Path) -> dict[str, Any]:
    cleaning = storage.read_json(folder / CLEANING)
    if cleaning["code"] != _RELEASED_CODE:
        raise TweetsiftError(
            f"{folder} was trained with other text-cleaning code; run `python -m tweetsift "
            "predict` in the workspace that trained it, or train it again with this code"
        )
    members = (name.partition("/") for name in saved["cascades"]["final"]["tiers"][-1]["weights"])
    return {
        "task": {"classes": saved["classes"]},
        "columns": saved["columns"],
        "cleaning": {
            family: each | {"probes": dict(zip(_PROBES, each["probes"], strict=True))}
            for family, each in cleaning["families"].items()
        },
        "max_loss": _UNKNOWN_LOSS,
        "familiarity": None,
        "reliability": {},
        "members": {
            f"{family}/{name}": [part.format(name) for part in _PARTS[family]]
            for family, _, name in members
        },
        "dials": {name: _as_dial(cascade) for name, cascade in saved["cascades"].items()},
    }


def _as_dial(cascade: dict[str, Any]) -> dict[str, Any]:
    whole = [NEVER] * (len(cascade["tiers"]) - 1) + [ALWAYS]
    return {
        "ladders": [cascade["tiers"]],
        "class_weights": cascade["class_weights"],
        "settings": [
            {"loss": 0.0, "ladder": 0, "sure_at": whole},
            {"loss": _UNKNOWN_LOSS, "ladder": 0, "sure_at": cascade["sure_at"]},
        ],
    }
