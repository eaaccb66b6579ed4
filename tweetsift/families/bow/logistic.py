"""Logistic regression with an L2 penalty, for every class at once and a rising series of `C`.

scikit-learn would need the inputs multiplied out, and takes ten times as long with many classes.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import OptimizeResult, minimize
from threadpoolctl import threadpool_limits

from tweetsift.core.arrays import Floats
from tweetsift.families.bow.lesson import Lesson
from tweetsift.families.bow.matrices import Block, Inputs
from tweetsift.families.bow.scorers import Scorer, with_every_class

# A fit ends when a step lowers the loss by less than a share of it. With many classes a step is
# slow, and the last ones change no decision.
_LEAST_TOLERANCE, _MOST_TOLERANCE = 1e-5, 4e-3
# About how much of a class's variance a fitted model leaves. It affects only the speed.
_UNEXPLAINED = 0.1


def logistic_path(lesson: Lesson, values_of_c: list[float]) -> Iterator[Scorer]:
    """Each fit starts from the one before."""
    # As in liblinear the bias is one more weight, so it stays finite when a class is absent.
    ones = Block(sparse.csr_array(np.ones((len(lesson.truth), 1), np.float32)))
    lesson = replace(lesson, inputs=Inputs([*lesson.inputs.blocks, ones]))
    squares = lesson.inputs.squared().transposed_times(lesson.row_weights)
    curvature = _UNEXPLAINED * np.outer(squares, lesson.targets.var(axis=0))
    weights: Floats = np.zeros(curvature.shape, np.float32)
    for c in values_of_c:
        # The optimiser needs far fewer steps when every unknown moves the loss about equally.
        steps = ((curvature + 1 / c) ** -0.5).astype(np.float32)
        # Threads gain nothing here, and their number would change the rounding.
        with threadpool_limits(1, "blas"):
            weights = _descend(lesson, c, weights, steps)
        yield Scorer.linear(weights[:-1], weights[-1])


def _descend(lesson: Lesson, c: float, start: Floats, steps: Floats) -> Floats:
    task, inputs, truth = lesson.task, lesson.inputs, lesson.truth
    row_weights = lesson.row_weights.astype(np.float32)[:, None]
    tolerance = min(_LEAST_TOLERANCE * len(task.free_columns) ** 2, _MOST_TOLERANCE)
    last_loss = np.inf

    def unpack(guess: Floats) -> Floats:
        return np.multiply(guess.reshape(steps.shape), steps, dtype=np.float32)

    def loss_and_slope(guess: Floats) -> tuple[float, Floats]:
        weights = unpack(guess)
        probabilities = task.link(with_every_class(inputs.times(weights)))
        errors = np.subtract(probabilities, truth, dtype=np.float32).take(task.free_columns, axis=1)
        slope = inputs.transposed_times(errors * row_weights)
        slope += weights / c
        loss = float(task.losses(probabilities, truth) @ lesson.row_weights)
        loss += float(np.vdot(weights, weights)) / (2 * c)
        return loss, np.multiply(slope, steps, dtype=np.float64).ravel()

    def stop_when_level(intermediate_result: OptimizeResult) -> None:
        nonlocal last_loss
        if intermediate_result.fun > last_loss * (1 - tolerance):
            raise StopIteration
        last_loss = intermediate_result.fun

    # With millions of unknowns, L-BFGS-B spends longer on its own records than on the loss.
    found = minimize(
        loss_and_slope,
        (start / steps).ravel().astype(float),
        jac=True,
        method="CG",
        callback=stop_when_level,
    )
    return unpack(found.x)
