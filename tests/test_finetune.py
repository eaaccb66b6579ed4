import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from helpers import BOW_ONLY, CODES, TEXTS, labels_for
from tiny_models import make_tiny_model

from tweetsift import TweetsiftError
from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.families.common.member import Texts
from tweetsift.families.finetune.settings import Finetune
from tweetsift.pretrained import hub

FOLDER = "data/encoders/tunable"
QUICK = {"model": FOLDER, "revision": None, "prefix": "", "learning_rate": 0.005, "device": "cpu"}
# Runs a module as `python -m` does, where the extra cannot be imported.
WITHOUT_THE_EXTRA = """
import runpy, sys
sys.modules["torch"] = sys.modules["transformers"] = None
sys.argv.pop(0)
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""
WORDS = ["fire", "the", "in", "people"]


def without_the_extra(*arguments):
    return sys.executable, "-c", WITHOUT_THE_EXTRA, *arguments


def toy_texts(rows=240):
    """Each text is some of WORDS, and the marks say which."""
    marks = np.random.default_rng(0).random((rows, len(WORDS))) < 0.5
    return pa.array(" ".join(np.compress(row, WORDS)) for row in marks), marks


@pytest.fixture
def tune(tmp_path):
    def run(texts, labels, architecture="bert", **settings):
        if not Path(FOLDER).exists():
            make_tiny_model(Path(FOLDER), architecture)
        from tweetsift.families.finetune.tuning import fine_tune

        model, scores = fine_tune(texts, labels, Finetune(**QUICK | settings), 0, Path("models"))
        return model, scores["network"]

    with chdir(tmp_path):
        yield run


def test_the_stage_needs_the_extra_only_when_it_is_on(new):
    new.run(*without_the_extra("stages.train_finetune"))
    assert (new / "models/finetune/idle").exists()
    new.set({"finetune.enabled": True})
    assert '".[finetune]"' in new.refusal(*without_the_extra("stages.train_finetune"))


@pytest.mark.slow
def test_it_joins_the_stack_and_predicts_without_pytorch(new):
    make_tiny_model(new / FOLDER, "bert")
    settings = {f"finetune.{name}": value for name, value in QUICK.items()}
    new.set(BOW_ONLY | settings | {"finetune.enabled": True, "finetune.epochs": 3})
    new.set({"split.folds": 2, "bow.search_C": False, "ensemble.cascade": False})
    new.repro()
    assert list(new.scores) == ["bow", "finetune", "final"]
    assert new.scores["finetune"]["roc_auc"] > 0.7
    assert "finetune/network" in new.json("models/model.json")["members"]
    assert not list((new / "models").glob(".*/"))
    predicted = new.run(*without_the_extra("tweetsift", "predict", "data/sample/test.csv"))
    submitted = (new / "data/submission.csv").read_text().splitlines()[1:]
    assert [line.rsplit(",", 2)[0] for line in predicted.splitlines()[1:]] == submitted


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("bert", {"pooling": "first", "ship": "refit"}),
        ("bert", {"frozen_layers": 1, "depth": 2}),
        ("modernbert", {"depth": 2}),
    ],
)
def test_it_learns_several_labels(tune, architecture, settings):
    texts, marks = toy_texts()
    labels = labels_for(marks[:, 0].astype(int), folds=2)
    labels = replace(labels, task=SeveralLabels(WORDS[:2]), truth=marks[:, :2])
    model, scores = tune(texts, labels, architecture, epochs=12, batch_size=16, **settings)
    for found in (scores, model.scores(Texts.without_keywords(texts))):
        assert np.mean((found > 0) == labels.truth) > 0.9
    assert model.encoder.stops == [settings.get("depth", 3)]


@pytest.mark.slow
def test_no_label_reaches_its_own_score_and_reruns_agree(tune):
    texts, labels = pa.array(TEXTS[:120]), labels_for(CODES[:120], folds=2)
    first = labels.folds == 0
    flipped = replace(labels, truth=labels.truth ^ first[:, None])
    before, after = (tune(texts, each, epochs=4)[1] for each in (labels, flipped))
    np.testing.assert_array_equal(before[first], after[first])
    assert not np.allclose(before[~first], after[~first])


@pytest.mark.slow
def test_balance_favours_a_rare_class(tune):
    texts, labels = pa.array(["fire"] * 200), labels_for((np.arange(200) < 20).astype(int), folds=2)
    shares = [
        labels.task.link(tune(texts, labels, balance=power, epochs=25, batch_size=100)[1])[:, 1]
        for power in (0.0, 1.0)
    ]
    assert shares[0].mean() < 0.35 < shares[1].mean()


@pytest.mark.slow
def test_training_stops_when_it_only_memorises(tune, monkeypatch):
    pytest.importorskip("transformers")
    from tweetsift.families.finetune.training import FineTuning

    epochs, learn = [], FineTuning._learn
    monkeypatch.setattr(FineTuning, "_learn", lambda *given: epochs.append(1) or learn(*given))
    noise = labels_for(np.random.default_rng(0).integers(2, size=200), folds=2)
    tune(pa.array(TEXTS[:200]), noise, epochs=50, validation_share=0.3)
    assert len(epochs) < 75


@pytest.mark.slow
def test_frozen_layers_are_not_learned(tmp_path):
    with chdir(tmp_path):
        make_tiny_model(Path(FOLDER), "distilbert")
        from tweetsift.families.finetune.network import Network

        network = Network(hub.find(FOLDER, None, "x"), Finetune(**QUICK, frozen_layers=2), 2, 0)
    learned = {name for name in network.weights() if not name.startswith("head.")}
    assert learned and all(".layer.2." in name for name in learned)


@pytest.mark.slow
def test_folds_that_do_not_average_are_replaced_by_one_fit(tune, monkeypatch, capsys):
    pytest.importorskip("transformers")
    from tweetsift.families.finetune.training import FineTuning

    def cancel_out(self, folds, average=FineTuning._average):
        return average(self, [folds[0], {name: -each for name, each in folds[0].items()}])

    monkeypatch.setattr(FineTuning, "_average", cancel_out)
    texts, marks = toy_texts()
    model, _ = tune(texts, labels_for(marks[:, 0].astype(int), folds=2), epochs=8)
    assert "do not average well" in capsys.readouterr().out
    assert np.mean(model.scores(Texts.without_keywords(texts)).argmax(axis=1) == marks[:, 0]) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth": 4}, "finetune.depth: .* has 3 layers"),
        ({"depth": 2, "frozen_layers": 2}, "finetune.frozen_layers: give less than 2"),
        ({"learning_rate": 1e20}, "lower finetune.learning_rate"),
    ],
)
def test_a_bad_setting_is_named(tune, settings, message):
    with pytest.raises(TweetsiftError, match=message):
        tune(pa.array(TEXTS[:60]), labels_for(CODES[:60]), **settings)


@pytest.mark.slow
def test_a_saved_model_that_differs_from_the_network_is_not_kept(tune, monkeypatch):
    pytest.importorskip("transformers")
    wrong = {"weight": np.zeros((2, 32)), "bias": np.array([9.0, 0.0])}
    monkeypatch.setattr("tweetsift.families.finetune.network.Network.head", lambda self: wrong)
    with pytest.raises(TweetsiftError, match="other answers in OpenVINO"):
        tune(pa.array(TEXTS[:60]), labels_for(CODES[:60]), epochs=1)
    assert not list(Path("models").iterdir())
