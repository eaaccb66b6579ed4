"""Which words moved a prediction: take each one out, and ask the same model again."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tweetsift.core.arrays import Floats
from tweetsift.ensemble.cascade import Answers, Blend, Cascade

# Words, strongest first, with how far each raised the log-odds of the label that was given.
Explanation = list[tuple[str, float]]
AskTexts = Callable[[str, pa.Array, pa.Array], Floats]

_SHOWN_WORDS = 5
_TESTED_WORDS = 200
_TEXTS_AT_ONCE = 200


def explain(
    cascade: Cascade, answers: Answers, ask: AskTexts, texts: pa.Array, keywords: pa.Array
) -> list[Explanation]:
    explanations: dict[int, Explanation] = {}
    for tier, blend in enumerate(cascade.tiers):
        answered = np.flatnonzero(answers.tiers == tier).tolist()
        for start in range(0, len(answered), _TEXTS_AT_ONCE):
            rows = answered[start : start + _TEXTS_AT_ONCE]
            explanations |= _explain_rows(rows, blend, answers, ask, texts, keywords)
    return [explanations.get(row, []) for row in range(len(texts))]


def _explain_rows(
    rows: list[int],
    blend: Blend,
    answers: Answers,
    ask: AskTexts,
    texts: pa.Array,
    keywords: pa.Array,
) -> dict[int, Explanation]:
    trials = [(row, *trial) for row in rows for trial in _without_each_word(texts[row].as_py())]
    if not trials:
        return {}
    owners, words, shortened = map(list, zip(*trials, strict=True))
    inputs = pa.array(shortened, pa.string()), keywords.take(owners)
    without = blend({name: ask(name, *inputs) for name in blend.weights})
    codes = answers.codes[owners]
    given = np.arange(without.shape[1]) == codes[:, None]
    effects = _log_odds(answers.probabilities[owners], given) - _log_odds(without, given)

    found: dict[int, Explanation] = {row: [] for row in rows}
    for trial in np.argsort(-np.abs(effects), kind="stable").tolist():
        if len(found[owners[trial]]) < _SHOWN_WORDS:
            found[owners[trial]].append((words[trial], float(effects[trial])))
    return found


def _without_each_word(text: str) -> list[tuple[str, str]]:
    words = text.split()
    return [
        (word, " ".join(other for other in words if other != word))
        for word in list(dict.fromkeys(words))[:_TESTED_WORDS]
    ]


def _log_odds(probabilities: Floats, given: NDArray[np.bool_]) -> Floats:
    others = np.where(given, 0, probabilities).sum(axis=1)
    return np.asarray(np.log(probabilities[given] + 1e-300) - np.log(others + 1e-300))
