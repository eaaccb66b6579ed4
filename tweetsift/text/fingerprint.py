"""Record how a model's text was cleaned, so that other code cannot quietly clean it otherwise."""

import hashlib
import inspect
from pathlib import Path

import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.schema import Cleaning
from tweetsift.text import cleaning, english, repair, splitting, words
from tweetsift.text.cleaning import Cleaner

# The digest sees edits to this code. These texts see changes in the libraries below it.
_PROBES = [
    "RT @Some_One: Wildfires aren't spreading; 1,200 HOMES evacuated!! https://t.co/Ab1 #Fire",
    "<b>Floods</b> &amp; storms\x89Û_ cafÃ© naïve İstanbul 東京 🔥🌊 :-) www.example.org",
    "The childrens' geese were runing\n\tgenerously,  better than dying skies: we've studied it",
]


def save_cleaners(path: Path, cleaners: dict[str, Cleaner]) -> None:
    families = {
        family: {"settings": cleaner.settings.model_dump(), "probes": _probe(cleaner)}
        for family, cleaner in cleaners.items()
    }
    storage.write_json(path, {"code": code_digest(), "families": families})


def load_cleaner(path: Path, family: str) -> Cleaner:
    saved = storage.read_json(path)
    if saved["code"] != code_digest():
        raise TweetsiftError(
            f"{path.parent} was trained with other text-cleaning code; run `python -m tweetsift "
            "predict` in the workspace that trained it, or train it again with this code"
        )
    cleaner = Cleaner(Cleaning.model_validate(saved["families"][family]["settings"]))
    if _probe(cleaner) != saved["families"][family]["probes"]:
        raise TweetsiftError(
            f"{path.parent} was trained with libraries that clean text differently; install the "
            "versions that trained it, or train it again with `dvc repro --force`"
        )
    return cleaner


def code_digest() -> str:
    """Comments, blank lines and line endings do not count."""
    lines = [
        line
        for module in (cleaning, english, repair, splitting, words)
        for line in inspect.getsource(module).split("\n")
        if line.strip() and not line.lstrip().startswith("#")
    ]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _probe(cleaner: Cleaner) -> list[str]:
    return list(cleaner(pa.array(_PROBES)).to_pylist())
