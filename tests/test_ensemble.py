from dataclasses import replace

import numpy as np
import pytest
from helpers import labels_for
from tweetsift.ensemble.measures import measure, one_hot, tally

from tweetsift.core.arrays import softmax
from tweetsift.core.labels import HOLDOUT
from tweetsift.ensemble.crossfit import Ensembler
from tweetsift.ensemble.settings import Ensemble
from tweetsift.families.common.crossval import cross_validate


def simulate(rows=20_000, share=0.3, **strengths):
    """Members that each see the label through their own noise, and are all overconfident."""
    random = np.random.default_rng(0)
    codes = (random.random(rows) < share).astype(int)
    members = {
        name.replace("_", "/"): softmax(
            5 * (strength * np.eye(2)[codes] + random.normal(size=(rows, 2)))
        )
        for name, strength in strengths.items()
    }
    return members, labels_for(codes)


def figure(name, members, labels, **settings):
    codes = Ensembler(members, labels, Ensemble(**settings)).final.codes
    return float(measure(name, tally(codes, one_hot(labels.codes, 2)), 1))


def test_the_stack_is_calibrated_and_beats_its_members():
    members, labels = simulate(bow_a=1, lstm_a=1)
    final = Ensembler(members, labels, Ensemble(cascade=False)).final
    for low in (0.1, 0.4, 0.7):
        rows = (final.probabilities[:, 1] > low) & (final.probabilities[:, 1] < low + 0.2)
        assert labels.codes[rows].mean() == pytest.approx(
            final.probabilities[rows, 1].mean(), abs=0.03
        )
    alone = figure("accuracy", {"bow/a": members["bow/a"]}, labels)
    assert np.mean(final.codes == labels.codes) > alone + 0.04


def test_the_cascade_spares_the_encoder_within_its_allowed_loss():
    members, labels = simulate(bow_a=1.5, lstm_a=1, encoder_a=1)
    final = Ensembler(members, labels, Ensemble(max_loss=0.002)).final
    assert np.mean(final.tiers == 2) < 0.4
    assert (
        np.mean(final.codes == labels.codes)
        > figure("accuracy", members, labels, cascade=False) - 0.003
    )


def test_the_cascade_is_cautious_with_few_rows():
    members, labels = simulate(rows=600, bow_a=1, lstm_a=1, encoder_a=3)
    whole = figure("accuracy", members, labels, cascade=False)
    assert figure("accuracy", members, labels) >= whole - 0.002


def test_the_decision_rule_follows_the_metric():
    members, labels = simulate(share=0.1, bow_a=1)
    assert figure("f1", members, labels, metric="f1") > figure("f1", members, labels) + 0.05
    precision = figure("precision", members, labels, metric="recall", min_precision=0.5)
    assert precision == pytest.approx(0.5, abs=0.03)


def test_auto_ships_the_best_classifier_and_ranks_them_all():
    members, labels = simulate(rows=2000, bow_weak=0.5, bow_strong=2, bow_fair=1)
    ensembler = Ensembler(members, labels, Ensemble())
    league = ensembler.summary(ensembler.shipped()["final"])["league"]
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
    flipped = replace(labels, codes=np.where(held, 1 - labels.codes, labels.codes))
    honest, tampered = (
        Ensembler(members, each, Ensemble(metric="f1")) for each in (labels, flipped)
    )
    scored = held[honest.scored]
    assert scored.all() == holdout
    np.testing.assert_array_equal(
        honest.final.probabilities[scored], tampered.final.probabilities[scored]
    )
    np.testing.assert_array_equal(honest.final.codes[scored], tampered.final.codes[scored])


@pytest.mark.parametrize("average", [None, lambda models: set().union(*models)])
def test_no_row_is_predicted_by_a_model_that_saw_it_or_the_holdout(average):
    labels = labels_for(np.arange(40) % 2, folds=4)
    labels.folds[labels.folds == 3] = HOLDOUT

    def predict(seen, rows):
        assert not seen & set(rows)
        assert rows[0] >= 40 or not seen & set(labels.holdout_rows)
        return {"x": np.column_stack([rows, rows])}

    _, members = cross_validate(set, predict, labels, 45, average)
    assert members["x"][:, 0].tolist() == list(range(45))
