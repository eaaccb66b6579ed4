"""Fit the classifiers that `bow` can name."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC, LinearSVC

from tweetsift.core.arrays import Marks
from tweetsift.families.bow.lesson import Lesson
from tweetsift.families.bow.logistic import logistic_path
from tweetsift.families.bow.scorers import Scorer, rbf_kernel, squared_lengths
from tweetsift.families.bow.settings import Bow

_C_FACTORS = (0.2, 1, 5, 25)
# An exact kernel grows with the square of the rows, so more rows get an average of machines.
_ROWS_PER_MACHINE = 8000


def fit_candidates(lesson: Lesson, settings: Bow, seed: int) -> dict[str, Scorer]:
    """The classifiers to try, by name. The ensemble chooses among them."""
    found: dict[str, Scorer] = {}
    for name, fit in _FITTERS.items():
        if settings.classifier not in {name, "auto"}:
            continue
        values = {name: settings.C}
        if settings.search_C and name in {"logistic", "linear_svm", "rbf_svm"}:
            values = {f"{name} C={settings.C * n:g}": settings.C * n for n in _C_FACTORS}
        if name == "logistic" and settings.penalty == "l2":
            found |= zip(values, logistic_path(lesson, list(values.values())), strict=True)
        else:
            each = {key: settings.model_copy(update={"C": c}) for key, c in values.items()}
            found |= {key: fit(lesson, candidate, seed) for key, candidate in each.items()}
    return found


def _constant_score(target: Marks) -> float | None:
    """A rare class can be absent from a fold, and scikit-learn refuses to fit that."""
    return None if 0 < target.sum() < len(target) else np.log(len(target) + 1) * (2 * target[0] - 1)


def _linear(estimator: Any, lesson: Lesson) -> Scorer:
    """Each class is learned as a yes or a no."""
    features, targets = lesson.inputs.whole, lesson.targets
    weights, bias = np.zeros((features.shape[1], targets.shape[1])), np.zeros(targets.shape[1])
    for column, target in enumerate(targets.T):
        if (constant := _constant_score(target)) is not None:
            bias[column] = constant
            continue
        # A fit that ran out of steps is cross-validated like any other, and no setting adds steps.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            estimator.fit(features, target, lesson.row_weights)
        weights[:, column], bias[column] = estimator.coef_, np.ravel(estimator.intercept_)[0]
    return Scorer.linear(weights, bias)


def _logistic_l1(lesson: Lesson, settings: Bow, seed: int) -> Scorer:
    estimator = LogisticRegression(
        alpha=1 / settings.C,
        l1_ratio=1,
        solver="liblinear",
        tol=1e-3,
        max_iter=1000,
        random_state=seed,
    )
    # liblinear is deprecated, but its successor, newton-cd, is many times slower on word counts.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return _linear(estimator, lesson)


def _ridge(lesson: Lesson, settings: Bow, seed: int) -> Scorer:
    return _linear(RidgeClassifier(settings.alpha, random_state=seed), lesson)


def _linear_svm(lesson: Lesson, settings: Bow, seed: int) -> Scorer:
    estimator = LinearSVC(
        settings.penalty, C=settings.C, tol=1e-3, max_iter=5000, random_state=seed
    )
    return _linear(estimator, lesson)


def _naive_bayes(lesson: Lesson, settings: Bow, seed: int) -> Scorer:
    weights, bias = [], []
    for target in lesson.targets.T:
        fitted = MultinomialNB(alpha=settings.alpha, fit_prior=False).partial_fit(
            lesson.inputs.whole, target, [False, True], lesson.row_weights
        )
        weights.append(np.diff(fitted.feature_log_prob_, axis=0)[0])
        bias.append(np.diff(np.log(fitted.class_count_ + 0.5))[0])
    return Scorer.linear(np.column_stack(weights), np.array(bias))


def _rbf_svm(lesson: Lesson, settings: Bow, seed: int) -> Scorer:
    features, targets = lesson.inputs.whole, lesson.targets
    # scikit-learn's gamma="scale", for rows that are nearly all zeros.
    gamma = 1 / max(float(squared_lengths(features).mean()), 1e-6)
    count = len(targets)
    machines = -(-count // _ROWS_PER_MACHINE)
    by_class = np.lexsort((np.random.default_rng(seed).random(count), *targets.T))
    weights, bias = np.zeros(targets.shape), np.zeros(targets.shape[1])
    for machine in range(machines):
        # A class too rare to reach every machine lends each its first row.
        rows = np.union1d(by_class[machine::machines], targets.argmax(axis=0))
        kernel = rbf_kernel(features[rows], features[rows], gamma).astype(np.float64)
        for column, target in enumerate(targets[rows].T):
            if (constant := _constant_score(target)) is not None:
                bias[column] += constant / machines
                continue
            fitted = SVC(C=settings.C, kernel="precomputed")
            fitted.fit(kernel, target, lesson.row_weights[rows])
            weights[rows[fitted.support_], column] += fitted.dual_coef_[0] / machines
            bias[column] += fitted.intercept_[0] / machines
    support = weights.any(axis=1)
    return Scorer.kernel(features[support], weights[support], bias, gamma)


def _boosted_trees(lesson: Lesson, settings: Bow, seed: int) -> Scorer:
    import xgboost

    options: dict[str, object] = {
        "objective": "binary:logistic",
        "max_depth": settings.depth,
        "eta": settings.learning_rate,
        # Whether a term is there matters far more than its weight, so few bins are enough.
        "max_bin": 16,
        "colsample_bytree": 0.3,
        "seed": seed,
    }
    # XGBoost takes only the older sparse type as it is.
    rows = xgboost.DMatrix(
        sparse.csr_matrix(lesson.inputs.whole),
        lesson.targets.astype(np.float32),
        weight=lesson.row_weights,
    )
    booster = xgboost.train(options, rows, settings.trees)
    return Scorer.trees(booster.save_raw("json"))


_FITTERS: dict[str, Callable[[Lesson, Bow, int], Scorer]] = {
    "logistic": _logistic_l1,
    "ridge": _ridge,
    "linear_svm": _linear_svm,
    "rbf_svm": _rbf_svm,
    "naive_bayes": _naive_bayes,
    "boosted_trees": _boosted_trees,
}
