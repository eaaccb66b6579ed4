import numpy as np
import pytest
from sklearn import metrics

from tweetsift.core.task_kinds import OneLabel, SeveralLabels, task_from_json

TASKS = [OneLabel(["a", "b"], 1), OneLabel(["a", "b", "c"]), SeveralLabels(["a", "b", "c"])]


def simulate(task):
    scores = np.random.default_rng(0).normal(size=(2, 300, len(task.classes)))
    return scores[0], task.decide(task.link(scores.sum(axis=0)))


@pytest.mark.parametrize("task", TASKS)
def test_measures_equal_scikit_learns(task):
    scores, truth = simulate(task)
    decisions = task.decide(task.link(scores))
    pair = [
        each if task.kind == "several_labels" else each.argmax(1) for each in (truth, decisions)
    ]
    average = "macro" if task.positive is None else "binary"
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(*pair, average=average)
    expected = {"precision": precision, "recall": recall, "f1": f1}
    expected["accuracy"] = metrics.accuracy_score(*pair)
    expected["micro_f1"] = metrics.f1_score(*pair, average="micro")
    tallies = task.tally(decisions, truth)
    assert {name: task.measure(name, tallies) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("task", TASKS)
def test_the_slope_of_the_loss_is_the_error(task):
    scores, truth = simulate(task)
    nudged = scores + 1e-6 * (np.arange(scores.shape[1]) == 1)
    slope = (task.losses(task.link(nudged), truth) - task.losses(task.link(scores), truth)) / 1e-6
    np.testing.assert_allclose(slope, (task.link(scores) - truth)[:, 1], atol=1e-4)


@pytest.mark.parametrize("task", TASKS)
def test_odds_say_when_a_weight_gives_the_class(task):
    probabilities = task.link(simulate(task)[0])
    weights = np.where(np.arange(len(task.classes)) == 1, 3.0, 1.0)
    given = task.decide(probabilities, weights)[:, 1]
    assert given.tolist() == (3 * task.odds(probabilities, 1) > 1).tolist()


@pytest.mark.parametrize("task", TASKS)
def test_round_trips(task):
    scores, truth = simulate(task)
    np.testing.assert_allclose(task.link(task.unlink(task.link(scores))), task.link(scores))
    assert (task.from_codes(task.to_codes(truth)) == truth).all()
    assert task_from_json(task.to_json()) == task


def test_a_text_may_have_several_labels_or_none():
    task = TASKS[2]
    decisions = task.decide(np.array([[0.9, 0.2, 0.6], [0.1, 0.2, 0.3]]))
    assert task.to_array(decisions).tolist() == [["a", "c"], []]
