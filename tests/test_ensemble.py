from dataclasses import replace

import numpy as np
import pytest
from helpers import labels_for

from tweetsift import TweetsiftError
from tweetsift.core.labels import HOLDOUT
from tweetsift.core.members import Record, Trained, joint_cost
from tweetsift.core.task import by_class
from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.ensemble.crossfit import Ensembler
from tweetsift.ensemble.settings import Ensemble
from tweetsift.families.common.crossval import cross_validate

COSTS = {"bow": 1, "lstm": 20, "encoder": 500}


def members_for(labels, **strengths):
    """Members that each see the label through their own noise, and are all overconfident."""
    random, trained = np.random.default_rng(1), Trained()
    for key, strength in strengths.items():
        family, name = key.split("_")[0], key.replace("_", "/")
        trained.records[name] = Record(COSTS[family], [], contest=family)
        noise = random.normal(size=labels.truth.shape)
        trained.scores[name] = 5 * (np.multiply(strength, labels.truth) + noise)
    return trained


def simulate(rows=20_000, shares=(0.7, 0.3), **strengths):
    labels = labels_for(np.random.default_rng(0).choice(len(shares), rows, p=shares))
    return members_for(labels, **strengths), labels


def tallies(members, labels, **settings):
    decisions = Ensembler(members, labels, Ensemble(**{"metric": "accuracy"} | settings)).final
    return labels.task.tally(decisions.decisions, labels.truth)


def figure(name, members, labels, **settings):
    return float(labels.task.measure(name, tallies(members, labels, **settings)))


def summary(members, labels, **settings):
    ensembler = Ensembler(members, labels, Ensemble(**{"metric": "accuracy"} | settings))
    return ensembler.summary()


def test_the_stack_is_calibrated_and_beats_its_members():
    members, labels = simulate(bow_a=1, lstm_a=1)
    final = Ensembler(members, labels, Ensemble(cascade=False)).final.probabilities[:, 1]
    for low in (0.1, 0.4, 0.7):
        rows = (final > low) & (final < low + 0.2)
        assert labels.truth[rows, 1].mean() == pytest.approx(final[rows].mean(), abs=0.03)
    alone = figure("accuracy", members_for(labels, bow_a=1), labels)
    assert figure("accuracy", members, labels, cascade=False) > alone + 0.04


def test_a_member_is_trusted_for_the_classes_that_it_knows():
    members, labels = simulate(4000, [1 / 3] * 3, bow_a=[2, 2, 0], lstm_a=[0, 2, 2])
    dial = Ensembler(members, labels, Ensemble(cascade=False)).shipped["final"].dial
    bow, lstm = dial.cascade(labels.task, 0).tiers[0].weights.values()
    assert bow[0] > 2 * lstm[0]
    assert lstm[2] > 2 * bow[2]


def test_the_dial_trades_the_metric_for_speed_within_its_allowed_loss():
    whole, *cheaper = summary(*simulate(bow_a=1.5, lstm_a=1, encoder_a=1))["dial"]
    for point in cheaper:
        assert whole["accuracy"] - point["accuracy"] < point["max_loss"] + 0.0015
    speeds = {point["max_loss"]: point["speed"] for point in cheaper}
    assert list(speeds.values()) == sorted(speeds.values())
    assert whole["speed"] == 1
    assert 3 < speeds[0.002] < speeds[0.01]


def test_a_member_that_does_not_pay_is_dropped_and_0_asks_it_all_the_same():
    members, labels = simulate(8000, bow_a=1.5, lstm_a=0, encoder_a=1.5)
    dial = Ensembler(members, labels, Ensemble(metric="accuracy")).shipped["final"].dial
    assert dial.cascade(labels.task, 0.002).members == ["bow/a", "encoder/a"]
    (whole,) = dial.cascade(labels.task, 0).tiers
    assert list(whole.weights) == ["bow/a", "lstm/a", "encoder/a"]


def test_layers_that_members_share_are_paid_for_once():
    early, late = Record(11, [], {"e5": 10}), Record(42, [], {"e5": 40})
    assert joint_cost([early, late, Record(5, [])]) == 1 + 42 + 5


def test_the_cascade_is_cautious_with_few_rows():
    members, labels = simulate(rows=600, bow_a=1, lstm_a=1, encoder_a=3)
    whole = figure("accuracy", members, labels, cascade=False)
    assert figure("accuracy", members, labels) >= whole - 0.002


def test_the_decision_rule_follows_the_metric():
    members, labels = simulate(shares=(0.9, 0.1), bow_a=1)
    assert figure("f1", members, labels, metric="f1") > figure("f1", members, labels) + 0.05
    precision = figure("precision", members, labels, metric="recall", min_precision=0.5)
    assert precision == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("shares", "metric"),
    [((0.57, 0.43), "accuracy"), ((0.99, 0.01), "f1"), ((0.6, 0.37, 0.03), "f1")],
)
def test_auto_is_accuracy_for_balanced_classes_and_else_finds_the_rare_one(shares, metric):
    members, labels = simulate(10_000, shares, bow_a=1.5)
    assert summary(members, labels, metric="auto")["metric"] == metric
    plain, auto = (
        by_class("recall", tallies(members, labels, metric=each))[-1]
        for each in ("accuracy", "auto")
    )
    assert auto == plain if metric == "accuracy" else auto > plain + 0.1


def test_recall_of_one_class_among_many_and_the_users_own_weights():
    members, labels = simulate(6000, (0.5, 0.4, 0.1), bow_a=1.5)
    plain = by_class("recall", tallies(members, labels))[2]
    aimed = tallies(members, labels, metric="recall", recall_label="2", min_precision=0.4)
    assert by_class("precision", aimed)[2] == pytest.approx(0.4, abs=0.03)
    assert by_class("recall", aimed)[2] > plain + 0.2
    assert by_class("recall", tallies(members, labels, class_weights={"2": 4}))[2] > plain + 0.2
    with pytest.raises(TweetsiftError, match="recall_label"):
        tallies(members, labels, metric="recall")
    with pytest.raises(TweetsiftError, match="names 'x'; the labels are 0, 1, 2"):
        tallies(members, labels, class_weights={"x": 4})


def test_each_of_several_labels_gets_its_own_threshold():
    truth = np.random.default_rng(0).random((6000, 3)) < [0.5, 0.1, 0.02]
    labels = replace(labels_for(np.arange(6000) % 2), task=SeveralLabels(list("abc")), truth=truth)
    members = members_for(labels, bow_a=1, encoder_a=1)
    common, _, rare = Ensembler(members, labels, Ensemble()).shipped["final"].dial.class_weights
    assert rare > 2 * common
    assert figure("f1", members, labels, metric="auto") > figure("f1", members, labels) + 0.05


def test_a_class_of_one_row_is_no_obstacle():
    labels = labels_for(np.append(np.arange(60) % 2, 2))
    assert figure("accuracy", members_for(labels, bow_a=4, lstm_a=4), labels, metric="f1") > 0.9


def test_a_class_that_only_one_event_has_is_neither_invented_nor_lost():
    codes = np.append(np.arange(900) % 2, [2] * 100)
    events = np.append(np.arange(900) // 300, [0] * 100)
    labels = replace(labels_for(codes), groups=events, folds=events)
    members = members_for(labels, bow_a=3)
    members.scores["bow/a"][events == 0, 2] = -40
    ensembler = Ensembler(members, labels, Ensemble())
    assert ensembler.final.decisions[:900, 2].mean() < 0.05
    new = {"bow/a": labels.task.evidence(members_for(labels, bow_a=3).scores["bow/a"])}
    given = ensembler.shipped["final"].dial.cascade(labels.task, 0).answer_from(new).decisions
    assert given[900:, 2].mean() > 0.8


def test_a_minimum_precision_holds_on_unseen_rows():
    points = summary(*simulate(8000, (0.5, 0.3, 0.2), bow_a=1.5))["coverage"]
    for point in points:
        wanted, rows = point["min_precision"], 8000 * point["coverage"]
        # The highest precisions rest on a few hundred rows, and a threshold on fewer still.
        assert point["precision"] > wanted - (0.005 if rows > 2000 else 0.015)
    coverage = {point["min_precision"]: point["coverage"] for point in points}
    assert coverage[0.5] > 0.99
    assert 0.1 < coverage[0.95] < coverage[0.9] < 0.7


def test_the_best_of_a_contest_is_shipped_and_all_are_ranked():
    league = summary(*simulate(rows=2000, bow_weak=0.5, bow_strong=2, bow_fair=1))["league"]
    assert [(e["name"], e["chosen"]) for e in league] == [
        ("strong", True),
        ("fair", False),
        ("weak", False),
    ]


@pytest.mark.parametrize("holdout", [False, True])
def test_nothing_the_ensemble_learns_sees_the_labels_it_is_scored_on(holdout):
    members, labels = simulate(rows=900, bow_a=1, bow_b=1, encoder_a=1)
    held = labels.folds == 2
    if holdout:
        labels.folds[held] = HOLDOUT
    flipped = replace(labels, truth=labels.truth ^ held[:, None])
    honest, tampered = (
        Ensembler(members, each, Ensemble(metric="f1", max_loss=0.01)) for each in (labels, flipped)
    )
    scored = held[honest.scored]
    assert scored.all() == holdout
    for part in ("probabilities", "decisions"):
        ours, theirs = (getattr(each.final, part)[scored] for each in (honest, tampered))
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("average", [None, lambda models: set().union(*models)])
def test_no_row_is_scored_by_a_model_that_saw_it_its_copy_or_the_holdout(average):
    labels = replace(labels_for(np.arange(40) % 2, folds=4), repeats=np.arange(40) % 35)
    labels.folds[labels.folds == 3] = HOLDOUT

    def score(seen, rows):
        assert not set(labels.repeats[list(seen)]) & set(labels.repeats[rows])
        assert not seen & set(labels.holdout_rows)
        return {"x": np.column_stack([rows, rows])}

    _, scores = cross_validate(set, score, labels, average)
    assert scores["x"][:, 0].tolist() == list(range(40))
