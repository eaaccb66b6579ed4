import numpy as np
import pyarrow as pa
import pytest
from helpers import labels_for
from sklearn import metrics

from tweetsift.core.arrays import softmax
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.profile import profile
from tweetsift.evaluation.resampling import Resampler
from tweetsift.evaluation.statistics import by_class, overall, scores


def test_the_first_table_from_caret():
    matrix = np.array([[3893, 380], [143, 3956]])
    expected = {
        "accuracy": 0.9375,
        "accuracy_low": 0.9321,
        "accuracy_high": 0.9426,
        "no_information_rate": 0.5179,
        "p_above_no_information_rate": 0,
        "kappa": 0.8752,
        "mcnemar_p": 0,
        "sensitivity": 0.9124,
        "specificity": 0.9646,
        "positive_predictive_value": 0.9651,
        "negative_predictive_value": 0.9111,
        "f1": 0.9380,
        "prevalence": 0.5179,
        "detection_rate": 0.4725,
        "detection_prevalence": 0.4896,
        "balanced_accuracy": 0.9385,
    }
    assert overall(matrix) | by_class(matrix, 1) == pytest.approx(expected, abs=5e-5)


def test_the_second_table_from_caret():
    found = overall(np.array([[3795, 188], [241, 4148]]))
    figures = [found[name] for name in ("accuracy", "accuracy_low", "accuracy_high", "kappa")]
    assert figures == pytest.approx([0.9488, 0.9438, 0.9534, 0.8973], abs=5e-5)
    assert found["mcnemar_p"] == pytest.approx(0.01205, abs=5e-6)


def test_a_model_that_never_predicts_a_class():
    matrix = np.array([[6, 4], [0, 0]])
    assert by_class(matrix, 1)["positive_predictive_value"] is None
    assert overall(matrix)["p_above_no_information_rate"] == pytest.approx(0.6331, abs=1e-4)


@pytest.mark.parametrize("class_count", [2, 3])
def test_scores_equal_scikit_learns(class_count):
    random = np.random.default_rng(0)
    codes = random.integers(class_count, size=500)
    probabilities = softmax(
        (np.eye(class_count)[codes] + random.normal(size=(500, class_count))).round()
    )
    decisions = probabilities.argmax(axis=1)
    predictions = Predictions(None, labels_for(codes), {"m": probabilities}, {"m": decisions})
    average = "binary" if class_count == 2 else "macro"
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        codes, decisions, average=average
    )
    area = metrics.roc_auc_score(
        codes, probabilities[:, 1] if class_count == 2 else probabilities, multi_class="ovr"
    )
    expected = [np.mean(codes == decisions), f1, precision, recall, area]
    assert list(scores(predictions, "m").values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_about_one_in_twenty_equal_models_is_called_different(metric):
    """Repeats share their mistakes here, so a test that took rows one by one would cry wolf."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(800), random.choice([1, 1, 1, 2, 8], 800))
    codes = random.integers(2, size=800)
    labels, alarms = labels_for(codes[groups], groups), 0
    for _ in range(600):
        shared = random.random(800) < 0.12
        before, after = (codes ^ (shared | (random.random(800) < 0.06)) for _ in range(2))
        alarms += Resampler(labels, before[groups], after[groups]).p_value(metric) < 0.05
    assert 0.03 <= alarms / 600 <= 0.07


def test_a_real_gain_is_found_and_no_change_is_not():
    codes = np.arange(2000) % 2
    labels, before, after = labels_for(codes), codes.copy(), codes.copy()
    before[:300] ^= 1
    after[100:330] ^= 1
    gain = Resampler(labels, before, after)
    assert gain.p_value("accuracy") < 0.001
    assert gain.interval("accuracy", of_change=True) == pytest.approx((0.024, 0.046), abs=0.002)
    assert Resampler(labels, before, before).p_value("accuracy") == 1


def test_the_profile_finds_tells_copies_and_conflicts():
    long = "the river has burst its banks and the whole of the old town is under water"
    texts = [f"plain text {n}" if n % 2 else f"news {n} http://t.co/x" for n in range(400)]
    texts += ["Same words", "same words!", long, f"{long} tonight"]
    labels = labels_for(np.arange(404) % 2)
    labels.folds[-2:] = [0, 1]
    table = pa.table({"text": [*texts, "PLAIN text 1"], "keyword": [""] * 405})
    found = profile(table, labels, 5)
    assert {s["feature"]: s["gives_away"] for s in found["surface"] if s["gives_away"]} == {
        "a URL": "0",
        "no punctuation": "1",
    }
    assert (found["conflict_count"], found["loose_copies"], found["test_rows_in_train"]) == (
        1,
        2,
        1,
    )
