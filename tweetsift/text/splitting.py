"""What counts as a word, for the cleaner and for the models."""

import pyarrow as pa
import pyarrow.compute as pc


def split_words(texts: pa.Array) -> pa.ListArray:
    """Like str.split, except that a blank text gives one empty word."""
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))
