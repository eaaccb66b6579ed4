"""What the model leans on: the weightiest words, and anything that gives a label away."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse, stats
from scipy.sparse.linalg import lsqr

from tweetsift.core.arrays import Floats, Ints, Marks
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.core.tokens import Tokens
from tweetsift.text.cleaning import MENTION, URL

SURFACE_FEATURES = {
    "a URL": URL,
    "a mention": MENTION,
    "a hashtag": r"#\w",
    "a digit": r"\d",
    "a question mark": r"\?",
    "an exclamation mark": "!",
    "a line break": r"\n",
    "a character outside ASCII": r"[^\x00-\x7f]",
    "no capital letter": r"^\P{Lu}*$",
    "no punctuation": r"^\P{P}*$",
}
_FEWEST_TEXTS = 3
# The share of all texts that something must be in to flatter a score. A rarer word that goes with
# one class is usually just that class's topic.
_COMMON_FEATURE, _COMMON_WORD = 0.01, 0.05


@dataclass(frozen=True)
class Words:
    """Which texts hold which words, once they have been cleaned for the families in use."""

    names: list[str]
    present: sparse.csr_array

    @classmethod
    def of(cls, cleaned: list[pa.Array]) -> Self:
        texts = pc.utf8_lower(pc.binary_join_element_wise(*cleaned, " "))
        texts = pc.replace_substring_regex(texts, URL, " http ")
        tokens = Tokens.words(pc.replace_substring_regex(texts, r"[^\p{L}\p{M}\p{N}]+", " "))
        entries = np.ones(len(tokens.ids), np.float32), (tokens.rows(), tokens.ids)
        present = sparse.csr_array(entries, (len(tokens), len(tokens.distinct))).sign()
        kept = np.flatnonzero(present.sum(axis=0) >= _FEWEST_TEXTS)
        return cls(tokens.distinct.take(kept).to_pylist(), present[:, kept])

    def heaviest(
        self, rows: Ints, task: Task, probabilities: Floats, classes: list[int], count: int
    ) -> dict[str, list[tuple[str, float]]]:
        """A ridge regression of the log-odds on the words, which suits any kind of model."""
        log_odds = task.evidence(task.unlink(np.clip(probabilities, 1e-4, 1 - 1e-4)))
        present, heaviest = self.present[rows], {}
        for code in classes if self.names else ():
            target = log_odds[:, code] - log_odds[:, code].mean()
            weights = lsqr(present, target, damp=3, iter_lim=50)[0]
            top = [n for n in np.argsort(-weights, kind="stable")[:count] if weights[n] > 0]
            if top:
                heaviest[task.classes[code]] = [(self.names[n], float(weights[n])) for n in top]
        return heaviest


def surface_features(texts: pa.Array) -> dict[str, Marks]:
    return {
        name: pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
        for name, pattern in SURFACE_FEATURES.items()
    }


def giveaways(cleaned: list[pa.Array], words: Words, labels: Labels) -> list[dict[str, Any]]:
    """The commonest first. What cleaning removes cannot give a label away."""
    common = np.flatnonzero(words.present.sum(axis=0) >= _COMMON_WORD * len(labels))
    columns = words.present[:, common].astype(bool).toarray().T
    suspects = [(f"“{words.names[n]}”", has) for n, has in zip(common, columns, strict=True)]
    suspects += [each for texts in cleaned for each in surface_features(texts).items()]
    found = {name: told for name, has in suspects if (told := _given_away(has, labels))}
    ranked = sorted(found, key=lambda name: -found[name]["share"])
    return [{"feature": name} | found[name] for name in ranked]


def _given_away(has: Marks, labels: Labels) -> dict[str, Any] | None:
    """It gives a label away if it is common, and surely removes nine tenths of the doubt."""
    if has.mean() < _COMMON_FEATURE:
        return None
    counts, total = labels.truth[has].sum(axis=0), int(has.sum())
    code = int(counts.argmax())
    size = labels.truth[:, code].sum()
    doubt = 1 - stats.binomtest(int(counts[code]), total).proportion_ci().low
    if doubt >= 0.1 * (1 - size / len(labels)):
        return None
    return {
        "label": labels.task.classes[code],
        "share": counts[code] / size,
        "elsewhere": (total - counts[code]) / (len(labels) - size),
    }
