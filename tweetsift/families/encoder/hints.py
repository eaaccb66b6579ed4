"""Texts that may help when labels are few: the classes' names, and the unlabelled texts."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from tweetsift.core.labels import Labels
from tweetsift.text.cleaning import Cleaner

# With more labels than this, the guesses would be outnumbered, and are not worth their time.
_MOST_LABELLED = 2000
_MOST_UNLABELLED = 1000
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d\x00-\u2e7f]")


@dataclass(frozen=True)
class HintTexts:
    """Cleaned for the encoders. Either may be empty."""

    class_names: pa.Array
    unlabelled: pa.Array

    @classmethod
    def gather(cls, labels: Labels, pool: pa.Array, clean: Cleaner, seed: int) -> Self:
        names = [_as_words(name) for name in labels.task.classes]
        if sum(bool(_WORD.search(name)) for name in names) <= len(names) / 2:
            names = []
        count = _MOST_UNLABELLED if len(labels) <= _MOST_LABELLED else 0
        sample = pool.take(np.random.default_rng(seed).permutation(len(pool))[:count])
        return cls(clean(pa.array(names, pa.string())), clean(sample))


def _as_words(name: str) -> str:
    """lost_card, lost-card and LostCard all become "lost card"."""
    return re.sub(r"[_\-/.]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
