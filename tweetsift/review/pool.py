"""Draw the unlabelled texts that the model will score."""

import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core import storage
from tweetsift.core.arrays import Ints
from tweetsift.data.repeats import find_repeats
from tweetsift.review.sheet import fits_a_cell


def with_scored_texts(labelled: pa.Array, test: pa.Table) -> pa.Array:
    """Training on a copy of a labelled test text would flatter the test's scores."""
    scored = storage.column(test.filter(test["labels"].is_valid()), "text")
    return pa.concat_arrays([labelled, scored])


def draw_candidates(pool: pa.Table, labelled: pa.Array, most: int) -> pa.Table:
    """A sample with no blank text, no copy of a labelled text, and no two copies of one text."""
    order, size = _shuffled(pool["text"]), 2 * most
    while True:
        # Finding copies is costly, so only as much of a large pool is searched as it takes.
        drawn = pool.take(order[:size])
        fresh = _fresh_rows(storage.column(drawn, "text"), labelled)
        if len(fresh) >= most or size >= len(order):
            return drawn.take(fresh[:most])
        size *= 4


def _shuffled(texts: pa.ChunkedArray) -> Ints:
    """The order depends on the texts alone, so each round finds its sample in the cache."""
    ranks = (zlib.crc32(text.as_buffer()) for text in texts)
    return np.argsort(np.fromiter(ranks, np.uint32, len(texts)), kind="stable")


def _fresh_rows(texts: pa.Array, labelled: pa.Array) -> Ints:
    copies = find_repeats(pa.concat_arrays([labelled, texts]))
    firsts = np.unique(copies, return_index=True)[1] - len(labelled)
    written = np.asarray(pc.not_equal(pc.utf8_trim_whitespace(texts), ""))
    return np.intersect1d(firsts, np.flatnonzero(written & fits_a_cell(texts)))
