"""How like the training texts a text is, by its nearest neighbours among them."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints

_NEIGHBOURS = 5
_MOST_KEPT = 20_000
_MOST_MEASURED = 3000
_QUANTILES = 1001
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Neighbours:
    # Training vectors of unit length. They are not standardised, which would hide what is foreign.
    # They are the last of the pooled layers, which says most about the topic.
    known: Floats
    # Quantiles of the training texts' own nearness to the others.
    usual: Floats

    @classmethod
    def learn(cls, vectors: Floats, repeats: Ints, seed: int) -> Self:
        one_of_each_text = np.unique(repeats, return_index=True)[1]
        kept = np.random.default_rng(seed).permutation(one_of_each_text)[:_MOST_KEPT]
        unmeasured = cls(_unit(vectors[kept]).astype(np.float16), np.empty(0))
        nearness = unmeasured._nearness(unmeasured.known[:_MOST_MEASURED], skipped=1)
        return cls(unmeasured.known, np.quantile(nearness, np.linspace(0, 1, _QUANTILES)))

    @property
    def cost(self) -> float:
        return self.known.size / 1e6

    def scores(self, vectors: Floats) -> Floats:
        """One column: the share of training texts that are less like the others than this one."""
        nearness = self._nearness(vectors[:, -self.known.shape[1] :], skipped=0)
        return np.asarray(np.interp(nearness, self.usual, np.linspace(0, 1, _QUANTILES)))[:, None]

    def _nearness(self, vectors: Floats, skipped: int) -> Floats:
        """The mean cosine to the nearest. A training text skips one, which is itself."""
        count, found = min(_NEIGHBOURS + skipped, len(self.known)), []
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            cosines = _unit(vectors[start : start + _ROWS_AT_ONCE]) @ self._known.T
            nearest = np.sort(np.partition(cosines, -count)[:, -count:])
            found.append(nearest[:, : max(count - skipped, 1)].mean(axis=1))
        return np.concatenate(found)

    @cached_property
    def _known(self) -> Floats:
        return self.known.astype(np.float32)

    def arrays(self) -> Arrays:
        return {each.name: getattr(self, each.name) for each in fields(self)}


def _unit(vectors: Floats) -> Floats:
    wide = vectors.astype(np.float32)
    return np.asarray(wide / np.maximum(np.linalg.norm(wide, axis=1, keepdims=True), 1e-6))
