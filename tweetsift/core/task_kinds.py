"""The two kinds of task: one class for each text, or several."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.task import ACTUAL, PREDICTED, Task

# No member counts as surer than this, or one that is wrong could not be outvoted.
_MOST_LOG_ODDS = float(np.log(1e30))
_TINY = 1e-300


class OneLabel(Task):
    kind = "one_label"

    def link(self, scores: Floats) -> Floats:
        # scipy.special has a softmax, but importing it would slow every cold start.
        raised = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        raised /= raised.sum(axis=1, keepdims=True)
        return np.asarray(raised)

    def unlink(self, probabilities: Floats) -> Floats:
        return np.asarray(np.log(probabilities + _TINY))

    def evidence(self, scores: Floats) -> Floats:
        logs = np.maximum(self.unlink(self.link(scores)), -_MOST_LOG_ODDS)
        return np.asarray(logs - logs.mean(axis=1, keepdims=True))

    def sharpen(self, estimates: Floats, factor: float) -> Floats:
        centred = estimates - estimates.mean(axis=1, keepdims=True)
        return self.link(factor * centred / max(centred.std(), 1e-6))

    def losses(self, probabilities: Floats, truth: Marks) -> Floats:
        return np.asarray(-np.log(probabilities[truth] + _TINY))

    def network_losses(self, ops: Any, scores: Any, truth: Any) -> Any:
        return ops.categorical_crossentropy(truth, scores, from_logits=True)

    def decide(self, probabilities: Floats, class_weights: Floats | float = 1.0) -> Marks:
        return self._marks((probabilities * class_weights).argmax(axis=1))

    def gains(self, probabilities: Floats, class_weights: Floats) -> Floats:
        return np.asarray(probabilities * class_weights)

    def odds(self, probabilities: Floats, code: int) -> Floats:
        rival = np.delete(probabilities, code, axis=1).max(axis=1)
        return np.asarray(probabilities[:, code] / np.maximum(rival, 1e-30))

    def certainty(self, probabilities: Floats, class_weights: Floats | float = 1.0) -> Floats:
        weighted = probabilities * class_weights
        return np.asarray(weighted.max(axis=1) / weighted.sum(axis=1))

    def support(self, probabilities: Floats, decisions: Marks) -> Floats:
        others = np.where(decisions, 0, probabilities).sum(axis=1)
        return np.asarray(np.log(probabilities[decisions] + _TINY) - np.log(others + _TINY))

    def right(self, decisions: Marks, truth: Marks | Floats) -> Floats:
        return np.asarray(truth[decisions], dtype=np.float64)

    def strata(self, truth: Marks) -> Ints:
        return np.asarray(truth.argmax(axis=1))

    def balance(self, truth: Marks, power: float) -> Floats:
        weights = (np.maximum(truth.sum(axis=0), 1.0) ** -power)[self.strata(truth)]
        return np.asarray(weights / weights.mean())

    def to_codes(self, marks: Marks) -> pa.Array:
        return pa.array(self.strata(marks))

    def from_codes(self, codes: pa.Array) -> Marks:
        return self._marks(codes.to_numpy())

    def to_names(self, marks: Marks) -> pa.Array:
        return pa.array(self.classes).take(self.strata(marks))

    def to_array(self, marks: Marks) -> NDArray[Any]:
        return np.take(self.classes, self.strata(marks))

    @property
    def free_columns(self) -> list[int]:
        # Two classes share one score, that of the second against the first.
        return [1] if len(self.classes) == 2 else super().free_columns

    @property
    def thresholded_classes(self) -> list[int]:
        return [] if self.positive is None else [self.positive]

    def _counted(self, tallies: Floats) -> Marks:
        return np.asarray(tallies[..., PREDICTED, :] + tallies[..., ACTUAL, :] > 0)

    def _marks(self, codes: Ints) -> Marks:
        return np.asarray(codes[:, None] == np.arange(len(self.classes)))


class SeveralLabels(Task):
    """Each class is a yes or a no of its own, so a text may have none."""

    kind = "several_labels"

    def link(self, scores: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(-self.evidence(scores), dtype=np.float64)))

    def unlink(self, probabilities: Floats) -> Floats:
        return self.evidence(np.log(probabilities + _TINY) - np.log(1 - probabilities + _TINY))

    def evidence(self, scores: Floats) -> Floats:
        return np.asarray(np.clip(scores, -_MOST_LOG_ODDS, _MOST_LOG_ODDS))

    def sharpen(self, estimates: Floats, factor: float) -> Floats:
        return self.link(factor * (estimates - 0.5) / max(estimates.std(), 1e-6))

    def losses(self, probabilities: Floats, truth: Marks) -> Floats:
        given = np.where(truth, probabilities, 1 - probabilities)
        return np.asarray(-np.log(given + _TINY).sum(axis=1))

    def network_losses(self, ops: Any, scores: Any, truth: Any) -> Any:
        return ops.sum(ops.binary_crossentropy(truth, scores, from_logits=True), axis=-1)

    def decide(self, probabilities: Floats, class_weights: Floats | float = 1.0) -> Marks:
        return np.asarray(probabilities * class_weights > 1 - probabilities)

    def gains(self, probabilities: Floats, class_weights: Floats) -> Floats:
        return np.asarray(probabilities * class_weights - (1 - probabilities))

    def odds(self, probabilities: Floats, code: int) -> Floats:
        return np.asarray(probabilities[:, code] / np.maximum(1 - probabilities[:, code], 1e-30))

    def certainty(self, probabilities: Floats, class_weights: Floats | float = 1.0) -> Floats:
        yes, no = probabilities * class_weights, 1 - probabilities
        return np.asarray((np.maximum(yes, no) / (yes + no)).prod(axis=1))

    def support(self, probabilities: Floats, decisions: Marks) -> Floats:
        """Summed over the classes given. With none, the log-odds against the likeliest."""
        log_odds = self.unlink(probabilities)
        given = (log_odds * decisions).sum(axis=1)
        return np.asarray(np.where(decisions.any(axis=1), given, -log_odds.max(axis=1)))

    def right(self, decisions: Marks, truth: Marks | Floats) -> Floats:
        return np.asarray(np.where(decisions, truth, 1.0 - truth).prod(axis=1))

    def strata(self, truth: Marks) -> Ints:
        """A text counts as its rarest class. Texts with no class have a stratum of their own."""
        by_rarity = np.argsort(truth.sum(axis=0), kind="stable")
        rarest = by_rarity[truth[:, by_rarity].argmax(axis=1)]
        return np.where(truth.any(axis=1), rarest, len(self.classes))

    def balance(self, truth: Marks, power: float) -> Floats:
        # A row teaches every class at once. Each class's threshold serves the rare ones instead.
        return np.ones(len(truth))

    def to_codes(self, marks: Marks) -> pa.Array:
        offsets = np.append(0, np.cumsum(marks.sum(axis=1)))
        return pa.ListArray.from_arrays(offsets, np.nonzero(marks)[1])

    def from_codes(self, codes: pa.Array) -> Marks:
        marks = np.zeros((len(codes), len(self.classes)), dtype=bool)
        marks[codes.value_parent_indices().to_numpy(), codes.flatten().to_numpy()] = True
        return marks

    def to_names(self, marks: Marks) -> pa.Array:
        codes = self.to_codes(marks)
        return pa.ListArray.from_arrays(codes.offsets, pa.array(self.classes).take(codes.values))

    def to_array(self, marks: Marks) -> NDArray[Any]:
        return np.fromiter(self.to_names(marks).to_pylist(), object, len(marks))


def task_from_json(saved: dict[str, Any]) -> Task:
    kinds: dict[str, type[OneLabel | SeveralLabels]] = {
        each.kind: each for each in (OneLabel, SeveralLabels)
    }
    # Files from 0.1 name no kind.
    return kinds[saved.get("kind", OneLabel.kind)](list(saved["classes"]), saved.get("positive"))
