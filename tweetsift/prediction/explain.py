"""Which words moved a prediction: take each one out, and ask the same model again."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from tweetsift.core.arrays import Floats
from tweetsift.ensemble.cascade import Answers, Cascade
from tweetsift.families.common.member import Texts

# Words, strongest first, with how far each raised the log-odds of the label that was given.
type Explanation = list[tuple[str, float]]
type AskTexts = Callable[[str, Texts], Floats]

_SHOWN_WORDS = 5
_TESTED_WORDS = 200
_TEXTS_AT_ONCE = 50


def explain(cascade: Cascade, answers: Answers, ask: AskTexts, texts: Texts) -> list[Explanation]:
    explanations: dict[int, Explanation] = {}
    for tier in range(len(cascade.tiers)):
        answered = np.flatnonzero(answers.tiers == tier).tolist()
        for start in range(0, len(answered), _TEXTS_AT_ONCE):
            rows = answered[start : start + _TEXTS_AT_ONCE]
            explanations |= _explain_rows(rows, cascade, answers, ask, texts)
    return [explanations.get(row, []) for row in range(len(texts))]


def _explain_rows(
    rows: list[int], cascade: Cascade, answers: Answers, ask: AskTexts, texts: Texts
) -> dict[int, Explanation]:
    trials = [
        (row, *trial) for row in rows for trial in _without_each_word(texts.text[row].as_py())
    ]
    if not trials:
        return {}
    owners, words, shortened = map(list, zip(*trials, strict=True))
    task, blend = cascade.task, cascade.tiers[answers.tiers[rows[0]]]
    asked = Texts(pa.array(shortened, pa.string()), texts.keyword.take(owners))
    without = task.link(blend.scores({name: ask(name, asked) for name in blend.weights}))
    given = answers.decisions[owners]
    effects = task.support(answers.probabilities[owners], given) - task.support(without, given)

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
