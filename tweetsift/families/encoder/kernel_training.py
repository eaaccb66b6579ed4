"""Cross-validate an encoder's kernel heads: on the labels alone, and with what else is known."""

from dataclasses import dataclass, replace

import numpy as np

from tweetsift.core.arrays import Floats, Ints, Scores
from tweetsift.core.labels import Labels
from tweetsift.families.common.crossval import cross_validate
from tweetsift.families.encoder.kernel_head import KernelHead
from tweetsift.families.encoder.ridge import blank_head, fit_ridge
from tweetsift.families.encoder.settings import EncoderHead

type Heads = dict[str, KernelHead]

_LANDMARKS = 3000, 8000
_BALANCE_POWER = 0.5
# How much of the labels' spread the classes' names are taken to explain before any fitting.
_TRUST_IN_NAMES = 0.35
# Self-training: what a guessed label weighs, and how far the guesses are sharpened.
_WEIGHT_OF_A_GUESS = 0.3
_SHARPENING = 3.0


@dataclass(frozen=True)
class Hints:
    """Vectors that can help when labels are few. The ensemble keeps the head that scores best."""

    class_names: Floats | None = None
    unlabelled: Floats | None = None


def train_kernel_heads(
    name: str, vectors: Floats, labels: Labels, hints: Hints, settings: EncoderHead, seed: int
) -> tuple[Heads, Scores]:
    def fit(rows: Ints) -> Heads:
        return fit_heads(name, vectors[rows], labels.take(rows), hints, settings, seed)

    def score(heads: Heads, rows: Ints) -> Scores:
        return {name: head.scores(vectors[rows]) for name, head in heads.items()}

    return cross_validate(fit, score, labels)


def fit_heads(
    name: str, vectors: Floats, labels: Labels, hints: Hints, settings: EncoderHead, seed: int
) -> Heads:
    one_of_each_text = np.unique(labels.repeats, return_index=True)[1]
    count = settings.landmarks or np.clip(len(vectors) // 4, *_LANDMARKS)
    chosen = np.random.default_rng(seed).permutation(one_of_each_text)[:count]
    truth, weights = (
        labels.truth.astype(np.float32),
        labels.task.balance(labels.truth, _BALANCE_POWER),
    )
    blanks = {name: blank_head(vectors[chosen], settings.gamma)}
    if hints.class_names is not None:
        blanks[f"{name} with names"] = _with_names(blanks[name], hints.class_names, truth)
    fitted = fit_ridge(
        list(blanks.values()), vectors, [truth] * len(blanks), weights, settings.alpha
    )
    heads = dict(zip(blanks, fitted, strict=True))
    if hints.unlabelled is None:
        return heads

    # Each teacher saw only these rows, so its guesses tell nothing of the fold being scored.
    pool = hints.unlabelled
    landmarks = np.vstack([vectors[chosen], pool])[:count]
    students = fit_ridge(
        [replace(blank, landmarks=landmarks) for blank in blanks.values()],
        np.vstack([vectors, pool]),
        [
            np.vstack([truth, labels.task.sharpen(head.estimates(pool), _SHARPENING)])
            for head in fitted
        ],
        np.append(weights, np.full(len(pool), _WEIGHT_OF_A_GUESS)),
        settings.alpha,
    )
    return heads | {f"{key} self-trained": each for key, each in zip(heads, students, strict=True)}


def _with_names(blank: KernelHead, names: Floats, truth: Floats) -> KernelHead:
    """The head starts from each text's likeness to the names, and learns what that leaves."""
    directions = blank.on_sphere(names)
    directions -= directions.mean(axis=0)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-6)
    likeness = blank.on_sphere(blank.landmarks) @ directions.T
    ratio = truth.var(axis=0).mean() / max(likeness.var(axis=0).mean(), 1e-12)
    return replace(blank, directions=directions.T * np.float32(_TRUST_IN_NAMES * np.sqrt(ratio)))
