"""Learn a cascade from out-of-fold probabilities: choice, weights, decision rule, threshold."""

import numpy as np
from scipy.optimize import minimize

from tweetsift.core.arrays import Floats, Ints, Members, softmax
from tweetsift.core.schema import Ensemble
from tweetsift.data.labels import Labels
from tweetsift.ensemble.cascade import Blend, Cascade, decide, evidence
from tweetsift.ensemble.measures import measure, one_hot, tally

# Keeps the weights finite when a member makes no mistake.
_WEIGHT_PENALTY = 0.1
# A few rows cannot show a loss of one in a thousand, so with fewer a tier must be surer.
_ROWS_TO_TRUST_A_THRESHOLD = 4000
# Ties go to the earliest, which changes the plain rule least.
_CLASS_WEIGHTS = np.exp(sorted(np.arange(-8, 8.01, 0.05), key=abs))


def fit_cascade(members: Members, labels: Labels, settings: Ensemble) -> Cascade:
    """`members` are in order of cost. Of several bag-of-words classifiers, the best is kept."""
    truth = one_hot(labels.codes, len(labels.classes))
    rivals = [name for name in members if name.startswith("bow/")]
    losers = sorted(rivals, key=lambda name: _calibrated_loss(name, members, truth))[1:]
    names = [name for name in members if name not in losers]
    sizes = range(1, len(names) + 1) if settings.cascade else [len(names)]
    tiers = [fit_blend({name: members[name] for name in names[:size]}, truth) for size in sizes]
    class_weights = _class_weights(tiers[-1](members), truth, labels.positive, settings)
    sure_at = _thresholds(tiers, class_weights, members, labels, settings)
    return Cascade(tiers, class_weights, sure_at)


def fit_blend(members: Members, truth: Floats) -> Blend:
    inputs = np.stack([evidence(probabilities) for probabilities in members.values()])
    # Members score on their own scales, and the penalty should treat them alike.
    scales = np.maximum(inputs.std(axis=(1, 2)), 1e-6)
    inputs /= scales[:, None, None]
    count, classes = len(members), truth.shape[1]

    def loss_and_slope(guess: Floats) -> tuple[float, Floats]:
        weights, bias = guess[:count], guess[count:]
        probabilities = softmax(np.einsum("m,mrc->rc", weights, inputs) + bias)
        error, penalty = probabilities - truth, _WEIGHT_PENALTY / len(truth)
        slope = np.einsum("rc,mrc->m", error, inputs) / len(truth) + 2 * penalty * weights
        loss = log_loss(probabilities, truth) + penalty * float(weights @ weights)
        return loss, np.append(slope, error.mean(axis=0))

    # A negative weight could only be fitting noise.
    bounds = [(0, None)] * count + [(None, None)] * classes
    start = np.append(np.full(count, 1 / count), np.zeros(classes))
    best = minimize(loss_and_slope, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = (best[:count] / scales).tolist()
    return Blend(dict(zip(members, weights, strict=True)), best[count:].tolist())


def log_loss(probabilities: Floats, truth: Floats) -> float:
    return float(-np.log(np.maximum(probabilities[truth > 0], 1e-300)).mean())


def _calibrated_loss(name: str, members: Members, truth: Floats) -> float:
    return log_loss(fit_blend({name: members[name]}, truth)(members), truth)


def _class_weights(
    probabilities: Floats, truth: Floats, positive: int | None, settings: Ensemble
) -> list[float]:
    weights = np.ones(truth.shape[1])
    # With calibrated probabilities, the likeliest class is already the most accurate answer.
    if settings.metric == "accuracy":
        return list(weights.tolist())

    def merit(code: int, weight: float) -> float:
        tried = np.where(np.arange(len(weights)) == code, weight, weights)
        counts = tally((probabilities * tried).argmax(axis=1), truth)
        precision = float(measure("precision", counts, positive))
        if settings.metric == "recall" and precision < settings.min_precision:
            return precision - 1
        return float(measure(settings.metric, counts, positive))

    for code in range(len(weights)) if positive is None else [positive]:
        weights[code] = _CLASS_WEIGHTS[np.argmax([merit(code, each) for each in _CLASS_WEIGHTS])]
    return list(weights.tolist())


def _thresholds(
    tiers: list[Blend],
    class_weights: list[float],
    members: Members,
    labels: Labels,
    settings: Ensemble,
) -> list[float]:
    """For each tier, the least certainty at which its answers keep within its share of `max_loss`.

    The observed loss rests on a few rows and can be small by luck. The loss that the stack's own
    probabilities predict is far steadier, so both have to be small.
    """
    stack = tiers[-1](members)
    truths = one_hot(labels.codes, len(labels.classes)), stack
    guarded = ["recall", "precision"] if settings.metric == "recall" else [settings.metric]

    def figures(codes: Ints) -> Floats:
        return np.array(
            [measure(name, tally(codes, t), labels.positive) for name in guarded for t in truths]
        )

    codes = decide(stack, class_weights)[0]
    full, waiting = figures(codes), np.ones(len(codes), dtype=bool)
    # An early answer is worth most where it spares an encoder.
    worth = [5 if list(tier.weights)[-1].startswith("encoder/") else 1 for tier in tiers[1:]]
    sure_at = []
    for tier, allowed in zip(
        tiers, settings.max_loss * np.cumsum(worth) / sum(worth), strict=False
    ):
        early, certainty = decide(tier(members), class_weights)
        too_low, enough = 0.0, 1.0
        for _ in range(10):
            middle = (too_low + enough) / 2
            loss = full - figures(np.where(waiting & (certainty >= middle), early, codes))
            too_low, enough = (too_low, middle) if loss.max() <= allowed else (middle, enough)
        enough = 1 - (1 - enough) * min(1, len(codes) / _ROWS_TO_TRUST_A_THRESHOLD)
        codes = np.where(waiting & (certainty >= enough), early, codes)
        waiting &= certainty < enough
        sure_at.append(enough)
    return [*sure_at, 0.0]
