"""All that a classifier says about some texts, for the command and the server to write out."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from tweetsift.core.arrays import Floats, Marks
from tweetsift.prediction.explain import Explanation

# Texts like the training texts fall below this familiarity just this often.
UNFAMILIAR = 0.05


@dataclass(frozen=True)
class Results:
    # Each text's class or list of classes, and null where the model is unsure.
    labels: pa.Array
    probabilities: Floats
    # The rest are None unless they were asked for.
    unsure: Marks | None
    familiarity: Floats | None
    explanations: list[Explanation] | None

    @property
    def unsure_count(self) -> int:
        return int(self.labels.null_count)

    @property
    def unfamiliar_count(self) -> int:
        return 0 if self.familiarity is None else int((self.familiarity < UNFAMILIAR).sum())

    def label_counts(self) -> Counter[str]:
        given = self.labels.flatten() if pa.types.is_list(self.labels.type) else self.labels
        return Counter(filter(None, given.to_pylist()))
