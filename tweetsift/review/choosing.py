"""Choose the texts whose labels would teach the model most."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from tweetsift.core.arrays import Floats, Ints
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.text.cleaning import MENTION, URL

_CHARACTERS_READ = 500
# Texts are chosen in batches, each from a shortlist and for an audience of bounded size, so that
# time grows with the number chosen and not with its square.
_BATCH = 50
_SHORTLISTED_FOR_EACH = 8
_AUDIENCE = 5000


def choose_next(texts: pa.Array, probabilities: Floats, known: Labels, count: int) -> Ints:
    """Rows of `texts`, the most useful first.

    A text is worth more when the model is unsure of it, and when it may be of a class with few
    labels. Each choice is the text most like the worthy texts that no earlier choice is like.
    """
    chooser, count = _Chooser(texts, probabilities, known), min(count, len(texts))
    while len(chooser.chosen) < count:
        chooser.choose(min(_BATCH, count - len(chooser.chosen)))
    return np.array(chooser.chosen, dtype=np.int64)


class _Chooser:
    def __init__(self, texts: pa.Array, probabilities: Floats, known: Labels) -> None:
        self.chosen: list[int] = []
        self._probabilities = probabilities.astype(np.float32)
        self._unsure = _unsureness(known.task, self._probabilities)
        self._features = _features(texts)
        # How many labels each class is expected to have once the chosen texts are labelled.
        self._class_sizes = known.truth.sum(axis=0, dtype=np.float32) + 1
        # Each text's likeness to the chosen text that it is most like.
        self._covered = np.zeros(len(texts), np.float32)

    def choose(self, count: int) -> None:
        shortlist = self._shortlist(count)
        audience = np.union1d(shortlist, np.arange(min(len(self._covered), _AUDIENCE)))
        likeness, covered = self._likeness(shortlist, audience), self._covered[audience]
        places: list[int] = []
        for _ in range(count):
            gains = np.maximum(likeness - covered, 0) @ self._worth(audience)
            gains[places] = -1
            places.append(int(gains.argmax()))
            covered = np.maximum(covered, likeness[places[-1]])
            self._class_sizes += self._probabilities[shortlist[places[-1]]]
        self.chosen += shortlist[places].tolist()
        newly_covered = self._likeness(shortlist[places], slice(None)).max(axis=0)
        self._covered = np.maximum(self._covered, newly_covered)

    def _shortlist(self, count: int) -> Ints:
        order = np.argsort(-self._worth(slice(None)) * (1 - self._covered), kind="stable")
        left = order[~np.isin(order, self.chosen)]
        # In a small pool, a longer list would reach the texts that the model is sure of.
        return left[: np.clip(len(left) // 3, count, _SHORTLISTED_FOR_EACH * count)]

    def _worth(self, rows: Ints | slice) -> Floats:
        rarity = self._probabilities[rows] @ (1 / self._class_sizes)
        return np.asarray(self._unsure[rows] * rarity)

    def _likeness(self, rows: Ints, others: Ints | slice) -> Floats:
        return np.asarray((self._features[others] @ self._features[rows].T).T.toarray())


def _unsureness(task: Task, probabilities: Floats) -> Floats:
    """1 when the next best decision is as likely as the best, and 0 when it has no chance."""
    if isinstance(task, SeveralLabels):
        return np.asarray(1 - np.abs(2 * probabilities - 1).min(axis=1))
    second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return np.asarray(1 - (best - second))


def _features(texts: pa.Array) -> sparse.csr_array:
    """TF-IDF on runs of characters, which needs no encoder and no spaces between words."""
    starts = pc.utf8_slice_codeunits(texts, 0, _CHARACTERS_READ)
    words = pc.replace_substring_regex(starts, f"{URL}|{MENTION}", " ").to_pylist()
    counts = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None, dtype=np.float32
    ).transform(words)
    return sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
