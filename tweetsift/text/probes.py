"""Record how a model's text was cleaned, so that other code cannot quietly clean it otherwise."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from tweetsift.core.errors import TweetsiftError
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.english import STOP_WORDS
from tweetsift.text.steps import Steps

# A model saves these texts with what became of them, so the list is free to grow.
_PROBES = [
    "RT @Some_One: Wildfires aren't spreading; 1,200 HOMES evacuated!! https://t.co/Ab1 #Fire",
    "<b>Floods</b> &amp; storms\x89Û_ cafÃ© naïve İstanbul 東京 🔥🌊 :-) www.example.org",
    "The childrens' geese were runing\n\tgenerously,  better than dying skies: we've studied it",
    "It’s “\U0001d5f3ire” at 3:15 \uff21\uff22 — won't can't shan't ain't let's we're I'm he'll",
    "HTTP://X.CO/a\xa0next a@b.org ftp.example.org &#39;x&nothing $5 ±2 ❤\ufe0f e\u0301\u200b حَريق",
    "\ua730\u029f\u1d0f\u200d\u1d0f\u1d05 \u24d5\U0001f178\u0336",
    "\ufb01\xad\ufee7 \uff76\uff9e\u3000\u2122 \U0001f171\ufe0f",
    " ".join(sorted(STOP_WORDS)),
]


def describe_cleaner(cleaner: Cleaner) -> dict[str, Any]:
    return {"settings": asdict(cleaner.settings), "probes": _probe(cleaner, _PROBES)}


def restore_cleaner(saved: dict[str, Any], model: Path) -> Cleaner:
    try:
        cleaner = Cleaner(Steps(**saved["settings"]))
    except TypeError:
        raise TweetsiftError(
            f"{model} uses a cleaning step that this tweetsift lacks; upgrade tweetsift"
        ) from None
    if _probe(cleaner, list(saved["probes"])) != saved["probes"]:
        raise TweetsiftError(
            f"{model} was trained with code or libraries that clean text differently; install the "
            "versions that trained it, or train it again with `dvc repro --force`"
        )
    return cleaner


def _probe(cleaner: Cleaner, texts: list[str]) -> dict[str, str]:
    return dict(zip(texts, cleaner(pa.array(texts)).to_pylist(), strict=True))
