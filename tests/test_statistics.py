from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from synthetic import decided, simulated

from tweetsift.evaluation.findings import Headline
from tweetsift.evaluation.measures import aimed_at
from tweetsift.evaluation.scoring import Scored
from tweetsift.evaluation.statistics import confusion, of_class, overall
from tweetsift.evaluation.uncertainty import Tallies


def headline(run, metric):
    return Headline.of(run.labels, run.decisions["final"], metric)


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
    assert overall(matrix) | of_class(8372, 3956, 4099, 4336) == pytest.approx(expected, abs=5e-5)


def test_the_second_table_from_caret():
    found = overall(np.array([[3795, 188], [241, 4148]]))
    figures = [found[name] for name in ("accuracy", "accuracy_low", "accuracy_high", "kappa")]
    assert figures == pytest.approx([0.9488, 0.9438, 0.9534, 0.8973], abs=5e-5)
    assert found["mcnemar_p"] == pytest.approx(0.01205, abs=5e-6)


def test_a_model_that_never_predicts_a_class():
    assert of_class(10, hits=0, predicted=0, actual=4)["positive_predictive_value"] is None
    found = overall(np.array([[6, 4], [0, 0]]))
    assert found["p_above_no_information_rate"] == pytest.approx(0.6331, abs=1e-4)


@pytest.mark.parametrize(("count", "several"), [(2, False), (3, False), (4, True)])
def test_scores_equal_scikit_learns(count, several):
    run = simulated(list("abcd")[:count], several=several)
    truth, decisions, final = run.labels.truth, run.decisions["final"], run.probabilities["final"]
    reported = run.labels.task.reported_classes
    precision, recall, f1, rows = metrics.precision_recall_fscore_support(
        truth, decisions, average=None
    )
    areas = metrics.roc_auc_score(truth, final, average=None)
    each = {"f1": f1, "precision": precision, "recall": recall, "roc_auc": areas}
    expected = {name: figures[reported].mean() for name, figures in each.items()}
    expected["accuracy"] = metrics.accuracy_score(truth, decisions)
    if several:
        expected["micro_f1"] = metrics.f1_score(truth, decisions, average="micro")
    assert Scored(run).scores() == pytest.approx(expected)
    for name, figures in (
        each | {"rows": rows, "accuracy": np.mean(truth == decisions, 0)}
    ).items():
        assert [found[name] for found in Scored(run).classes().values()] == pytest.approx(figures)


def test_with_several_labels_a_confusion_is_one_label_given_for_another():
    labels = simulated(list("abc"), rows=2, several=True).labels
    labels = replace(labels, truth=np.array([[1, 1, 0], [1, 0, 0]], bool))
    decisions = np.array([[1, 0, 1], [1, 1, 0]], bool)
    assert confusion(labels, decisions).tolist() == [[2, 0, 0], [0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("found", [0, 3, 5])
def test_a_rare_class_has_the_exact_binomial_interval(found):
    codes = (np.arange(5000) < 5).astype(int)
    run = decided(codes, (np.arange(5000) < found).astype(int))
    interval = Scored(run).classes()["1"]["intervals"]["recall"]
    assert interval == pytest.approx(stats.binomtest(found, 5).proportion_ci(), abs=1e-3)


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_intervals_cover_the_true_score_though_repeats_share_their_mistakes(metric):
    random, covered = np.random.default_rng(0), 0
    repeats = np.repeat(np.arange(200), random.choice([1, 1, 1, 2, 8], 200))
    for _ in range(200):
        codes = random.integers(3, size=200)
        guesses = (codes + (random.random(200) < 0.2)) % 3
        run = decided(codes[repeats], guesses[repeats], repeats)
        low, high = Tallies(run.labels, run.decisions["final"]).overall(metric).interval()
        covered += low < 0.8 < high
    assert 0.92 <= covered / 200 <= 0.99


def test_the_interval_from_three_events_covers_a_new_event():
    random, covered = np.random.default_rng(0), 0
    events, codes = np.repeat([0, 1, 2], 400), np.arange(1200) % 2
    for _ in range(100):
        *scored, new = random.normal(0.75, 0.06, 4)
        run = decided(codes, codes ^ (random.random(1200) > np.take(scored, events)), groups=events)
        low, high = headline(run, "accuracy").interval
        covered += low < new < high
    assert covered >= 92
    assert "for a new group, from only 3" in headline(run, "accuracy").describe()
    right = (run.decisions["final"] == run.labels.truth)[:, 0]
    assert Scored(run).groups()["event 1"]["accuracy"] == pytest.approx(right[events == 1].mean())


def test_many_small_groups_give_an_interval_for_the_whole():
    codes, authors = np.arange(3000) % 2, np.arange(3000) // 10
    run = decided(codes, codes ^ (authors % 5 == 0), groups=authors)
    # An author's texts are all right or all wrong, so there are 300 trials and not 3,000.
    exact = stats.binomtest(240, 300).proportion_ci()
    assert headline(run, "accuracy").interval == pytest.approx(exact, abs=1e-3)
    assert Scored(run).groups() == {}


def test_the_headline_is_not_flattered_by_rare_positives():
    rows = np.arange(50_000)
    found = headline(decided((rows < 500).astype(int), (rows < 14).astype(int)), "f1")
    assert found.describe().startswith("F1 of “1”: 0.0545 (")
    assert found.warnings == ["The model almost never finds “1” (14 of 500)."]


def test_the_headline_can_be_the_recall_of_one_of_many_classes():
    run = decided(np.array([0, 1, 2, 2]), np.array([0, 1, 2, 0]))
    found = Headline.of(aimed_at(run.labels, "2"), run.decisions["final"], "recall")
    assert (found.name, found.value) == ("recall of “2”", 0.5)


@pytest.mark.parametrize("count", [2, 5])
def test_it_says_when_a_model_is_no_better_than_guessing(count):
    codes, guesses = np.random.default_rng(0).integers(count, size=(2, 600))
    skilled = np.where(np.arange(600) % 2, codes, guesses)
    assert "no better than guessing" in headline(decided(codes, guesses), "f1").warnings[0]
    assert headline(decided(codes, skilled), "f1").warnings == []
