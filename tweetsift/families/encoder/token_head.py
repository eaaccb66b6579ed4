"""A small network on each token's vector, so that one word can decide a label."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, batches_of_equal_length
from tweetsift.families.common.member import TYPICAL_TOKENS

_TOKENS_PER_BATCH = 1024


@dataclass(frozen=True)
class TokenHead:
    """A ReLU layer on each token, the maximum over the tokens, and a linear output."""

    layer: int
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    @property
    def cost(self) -> float:
        return (TYPICAL_TOKENS * self.hidden.size + self.output.size) / 1e6

    def scores(self, tokens: list[Floats]) -> Floats:
        scores = np.empty((len(tokens), len(self.output_bias)), np.float32)
        for rows in batches_of_equal_length(np.array(list(map(len, tokens))), _TOKENS_PER_BATCH):
            units = np.concatenate([tokens[row] for row in rows], dtype=np.float32) @ self.hidden
            # The bias and the ReLU keep the order, so they can wait for the maximum.
            strongest = units.reshape(len(rows), -1, units.shape[1]).max(axis=1) + self.hidden_bias
            scores[rows] = np.maximum(strongest, 0) @ self.output + self.output_bias
        return scores

    @classmethod
    def average(cls, heads: list[Self]) -> Self:
        """Side by side, the heads' units make one head that gives their mean score."""
        return cls(
            heads[0].layer,
            np.hstack([head.hidden for head in heads]),
            np.hstack([head.hidden_bias for head in heads]),
            np.vstack([head.output for head in heads]) / len(heads),
            np.mean([head.output_bias for head in heads], axis=0),
        )

    def arrays(self) -> Arrays:
        return {each.name: np.atleast_1d(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        weights = {name: array for name, array in arrays.items() if name != "layer"}
        return cls(int(arrays["layer"][0]), **weights)
