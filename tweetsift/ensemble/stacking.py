"""Learn how much to trust each member, from out-of-fold evidence."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from tweetsift.core.arrays import Floats, Ints, Marks, Scores
from tweetsift.core.task import Task
from tweetsift.ensemble.cascade import Blend

# These are added to the loss summed over rows, so they matter most when rows are few.
# Keeps the weights finite when a member makes no mistake.
_SIZE_PENALTY = 0.1
# Members count alike until the rows show otherwise.
_UNEVEN_PENALTY = 1.0
# A member's weight is the same for every class until the rows show otherwise.
_CLASS_PENALTY = 20.0
# A fit ends when a step lowers the loss by less than a share of it. With many classes a step is
# slow, and the last ones gain very little.
_TOLERANCE, _TOLERANCE_WITH_MANY_CLASSES, _MANY_CLASSES = 1e-6, 2e-4, 50


def fit_blend(evidence: Scores, truth: Marks, task: Task, sizes: Ints) -> Blend:
    """A class with no row here gets each member's usual weight, and the bias of a class its size.

    `sizes` counts each class among the rows that the members will have learned from.
    """
    seen = np.flatnonzero(truth.any(axis=0))
    if len(seen) == len(task.classes):
        return _fit(evidence, truth, task)
    if len(seen) < 2:
        return Blend(dict.fromkeys(evidence, 1 / len(evidence)), [0.0] * len(task.classes))
    narrower = replace(task, classes=[task.classes[code] for code in seen])
    fitted = _fit(
        {name: each[:, seen] for name, each in evidence.items()}, truth[:, seen], narrower
    )

    alike = np.abs(np.log1p(sizes)[:, None] - np.log1p(sizes[seen])).argmin(axis=1)
    alike[seen] = np.arange(len(seen))

    def widened(weights: float | list[float]) -> list[float]:
        every = np.full(len(task.classes), np.mean(weights))
        every[seen] = weights
        return list(every.tolist())

    weights = {name: widened(each) for name, each in fitted.weights.items()}
    return Blend(weights, np.take(fitted.bias, alike).tolist())


def _fit(evidence: Scores, truth: Marks, task: Task) -> Blend:
    inputs = np.stack(list(evidence.values()), dtype=np.float32)
    # Members score on their own scales, and the penalties should treat them alike.
    centres = inputs.mean(axis=1)
    inputs -= centres[:, None]
    scales = np.maximum(inputs.std(axis=(1, 2)), 1e-6)
    inputs /= scales[:, None, None]
    count, rows, classes = inputs.shape
    by_class = len(task.free_columns) > 1

    # The optimiser needs far fewer steps when every unknown moves the loss about equally.
    sizes = truth.sum(axis=0) + 1.0
    curvatures = [np.full(count, sizes.sum()), sizes, *[sizes + _CLASS_PENALTY] * count * by_class]
    steps = np.concatenate(curvatures) ** -0.5

    def unpack(guess: Floats) -> tuple[Floats, Floats, Floats]:
        shared, bias, own = np.split(guess * steps, [count, count + classes])
        return shared, bias, own.reshape(count, -1) if by_class else np.zeros((count, classes))

    def loss_and_slope(guess: Floats) -> tuple[float, Floats]:
        shared, bias, own = unpack(guess)
        weights = (shared[:, None] + own).astype(np.float32)
        probabilities = task.link(np.einsum("mc,mrc->rc", weights, inputs) + bias)
        error, uneven = (probabilities - truth).astype(np.float32), shared - shared.mean()
        slope = np.einsum("rc,mrc->mc", error, inputs)
        loss = task.losses(probabilities, truth).sum() + _CLASS_PENALTY * np.sum(own**2)
        loss += _SIZE_PENALTY * (shared @ shared + bias @ bias / classes)
        loss += _UNEVEN_PENALTY * uneven @ uneven
        slopes = [
            slope.sum(axis=1) + 2 * (_SIZE_PENALTY * shared + _UNEVEN_PENALTY * uneven),
            error.sum(axis=0) + 2 * _SIZE_PENALTY * bias / classes,
            *(slope + 2 * _CLASS_PENALTY * own if by_class else []),
        ]
        return float(loss), np.concatenate(slopes) * steps

    start = np.zeros(len(steps))
    start[:count], start[count : count + classes] = (
        1 / count,
        task.unlink(sizes[None] / (rows + 2))[0],
    )
    # A negative weight could only be fitting noise.
    bounds = [(0, None)] * count + [(None, None)] * (len(steps) - count)
    tolerance = _TOLERANCE if classes < _MANY_CLASSES else _TOLERANCE_WITH_MANY_CLASSES
    found = minimize(
        loss_and_slope, start / steps, jac=True, bounds=bounds, method="L-BFGS-B", tol=tolerance
    )
    shared, bias, own = unpack(found.x)
    weights = (shared[:, None] + own) / scales[:, None]
    listed = (weights if by_class else weights[:, 0]).tolist()
    bias = bias - (weights * centres).sum(axis=0)
    return Blend(dict(zip(evidence, listed, strict=True)), bias.tolist())


def influence(blend: Blend, evidence: Scores) -> dict[str, float]:
    """Each member's share of the blend's scores."""
    sizes = {
        name: float(np.mean(weight) * evidence[name].std(axis=0).mean())
        for name, weight in blend.weights.items()
    }
    return {name: size / max(sum(sizes.values()), 1e-12) for name, size in sizes.items()}
