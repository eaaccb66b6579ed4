"""Pairs of texts that are worth comparing, found in linear time by MinHash."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetsift.core.arrays import Ints

_SHINGLE_BYTES = 8
_SHORTEST_BYTES = 24
# With two hashes a band, texts that share half their shingles meet 99 times in 100.
_BANDS = 16
_EDGES = [(0, 10), (0, 24), (0, 48), (0, 96), (-24, None)]
_CHUNK_ROWS = 2000
_CHUNK_PAIRS = 500_000


def likely_pairs(texts: pa.Array) -> Iterator[tuple[Ints, Ints]]:
    """Batches of later rows, and of earlier rows that are like them."""
    rows = np.flatnonzero(pc.binary_length(texts).to_numpy() >= _SHORTEST_BYTES)
    if len(rows) < 2:
        return
    pairs = np.concatenate([_neighbours(buckets) for buckets in _buckets(texts.take(rows))])
    pairs = pc.unique(pairs).to_numpy()
    for start in range(0, len(pairs), _CHUNK_PAIRS):
        later, earlier = np.divmod(pairs[start : start + _CHUNK_PAIRS], len(rows))
        yield rows[later], rows[earlier]


def _buckets(texts: pa.Array) -> Iterator[Ints]:
    """Several ways to sort the texts so that similar ones tend to share a number."""
    starts = range(0, len(texts), _CHUNK_ROWS)
    yield from np.hstack([_signatures(texts[start : start + _CHUNK_ROWS]) for start in starts])
    # A copy that is cut off or added to may share little, but it starts or ends the same.
    for start, stop in _EDGES:
        yield pc.utf8_slice_codeunits(texts, start, stop).dictionary_encode().indices.to_numpy()


def _signatures(texts: pa.Array) -> Ints:
    """A row for each band, and a column for each text."""
    data = "".join(texts.to_pylist()).encode()
    windows = np.ndarray(len(data) - _SHINGLE_BYTES + 1, "<u8", data, strides=1)
    counts = pc.binary_length(texts).to_numpy() - _SHINGLE_BYTES + 1
    # Windows that reach into the next text are passed over.
    passed = np.repeat(np.arange(len(texts)) * (_SHINGLE_BYTES - 1), counts)
    shingles = windows[np.arange(counts.sum()) + passed] * np.uint64(0x9E3779B97F4A7C15)
    shingles ^= shingles >> np.uint64(32)
    factors = np.random.PCG64(0).random_raw(2 * _BANDS) | np.uint64(1)
    starts = np.cumsum(counts) - counts
    least = np.array([np.minimum.reduceat(shingles * factor, starts) for factor in factors])
    return np.asarray(least[:_BANDS] ^ least[_BANDS:])


def _neighbours(buckets: Ints) -> Ints:
    """Each row with the first of its bucket and with the one before it, as one number a pair."""
    order = np.argsort(buckets, kind="stable")
    follows = np.append(False, buckets[order[1:]] == buckets[order[:-1]])
    first = order[~follows][np.cumsum(~follows) - 1]
    previous = np.roll(order, 1)
    later = order * len(order)
    return np.append((later + first)[follows], (later + previous)[follows & (previous != first)])
