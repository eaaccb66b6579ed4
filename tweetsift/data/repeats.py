"""Find the copies of each text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.arrays import Ints

_IGNORED = r"https?://\S*|www\.\S+|@\w+|[\p{P}\p{Z}\s[:punct:]]"


def repeat_keys(texts: pa.Array) -> pa.Array:
    """What is left of each text without URLs, mentions, case, punctuation and spacing."""
    return pc.replace_substring_regex(pc.utf8_lower(texts), _IGNORED, "")


def find_groups(texts: pa.Array) -> Ints:
    return np.asarray(repeat_keys(texts).dictionary_encode().indices, dtype=np.int64)
