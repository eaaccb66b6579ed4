import json
import shutil

import numpy as np
import pytest
from helpers import SAMPLE, Workspace, write_csv
from imports import ROOT
from sklearn import metrics

import tweetsift
from tweetsift import Classifier, TweetsiftError

HEADER = ["text", "target"]
OLD_MODELS = ROOT / "tests/fixtures/format1"
# Half of each text is unlike any training text, and hard enough for some mistakes.
ROWS = [[" ".join(row["text"].split()[::-2]), row["target"]] for row in SAMPLE[::4]]


def expected(truth, guesses, **averaging):
    found = metrics.precision_recall_fscore_support(truth, guesses, zero_division=0, **averaging)
    figures = dict(zip(("precision", "recall", "f1"), found, strict=False))
    return figures | {"accuracy": metrics.accuracy_score(truth, guesses), "rows": len(truth)}


def assert_has(result, figures):
    assert {name: result[name] for name in figures} == pytest.approx(figures)


def test_it_agrees_with_scikit_learn_on_the_same_predictions(_finished_bow, tmp_path):
    file, models = write_csv(tmp_path / "new.csv", [HEADER, *ROWS]), _finished_bow / "models"
    result = json.loads(_finished_bow.run("tweetsift", "evaluate", file, "--json"))
    assert result == tweetsift.evaluate(file, models)
    (texts, truth), model = np.array(ROWS).T, Classifier.load(models)
    guesses, probabilities = model.predict(texts), model.predict_proba(texts)
    assert_has(result, expected(truth, guesses, average="binary", pos_label="1"))
    assert result["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, probabilities[:, 1]))
    of_zero = expected(truth, guesses, average="binary", pos_label="0")
    assert_has(result["classes"]["0"], of_zero | {"rows": np.sum(truth == "0")})
    assert_has(tweetsift.evaluate(file, models, positive_label="0"), of_zero)
    low, high = result["intervals"]["accuracy"]
    assert low < result["accuracy"] < high < 1
    assert f"{result['accuracy']:.4f}  ({low:.3f} to" in _finished_bow.run(
        "tweetsift", "evaluate", file
    )


def test_it_names_unseen_labels_copies_and_skipped_rows(_finished_bow, tmp_path):
    copies = [[f"RT @someone: {row['text']}", row["target"]] for row in SAMPLE[:7]]
    new = [["a cat sat on a purple mat", "pets"], ["lunch was a baked potato", ""]]
    file = write_csv(tmp_path / "new.csv", [HEADER, *copies, *new])
    text = _finished_bow.run("tweetsift", "evaluate", file)
    assert "never seen, which count as mistakes: “pets” (1)." in text
    assert "which flatter the scores: 7 of 8 rows." in text
    assert "1 (no label)" in text
    assert tweetsift.evaluate(file, _finished_bow / "models")["accuracy"] <= 7 / 8

    shutil.copytree(_finished_bow / "models", tmp_path / "copied")
    elsewhere = Workspace(tmp_path).run("tweetsift", "evaluate", file, "--model", "copied")
    assert "copies of them were not counted" in elsewhere


def test_copies_are_not_counted_against_texts_that_the_model_did_not_learn_from(_finished_bow):
    arguments = "data/sample/train.csv", "--model", OLD_MODELS / "linear", "--json"
    result = json.loads(_finished_bow.run("tweetsift", "evaluate", *arguments))
    assert result["copies_of_training_texts"] is None


@pytest.mark.parametrize("name", ["linear", "bayes"])
def test_it_scores_models_saved_by_the_first_release(name, tmp_path):
    model = Classifier.load(OLD_MODELS / name)
    texts = [text for text, _ in ROWS[:60]]
    truth = np.resize(model.classes_, 60)
    file = write_csv(tmp_path / "new.csv", [["words", "kind"], *zip(texts, truth, strict=True)])
    result = tweetsift.evaluate(file, OLD_MODELS / name, text_column="words", label_column="kind")
    two = len(model.classes_) == 2
    averaging = {"average": "binary", "pos_label": "1"} if two else {"average": "macro"}
    assert_has(result, expected(truth, model.predict(texts), **averaging))


def test_each_file_may_hold_one_class(_finished_bow, tmp_path):
    whole = write_csv(tmp_path / "all.csv", [HEADER, *ROWS])
    files = []
    for label in "01":
        rows = [["text"], *([text] for text, target in ROWS if target == label)]
        files.append(f"{label}={write_csv(tmp_path / f'{label}.csv', rows)}")
    models = _finished_bow / "models"
    assert tweetsift.evaluate(files, models)["f1"] == tweetsift.evaluate(whole, models)["f1"]
    assert tweetsift.evaluate(files[0], models)["roc_auc"] is None


def test_bad_input_gets_one_line(_finished_bow, tmp_path):
    def refusal(*arguments):
        return _finished_bow.refusal("tweetsift", "evaluate", *arguments)

    other = write_csv(tmp_path / "other.csv", [HEADER, ["a flood", "wet"], ["a fire", "hot"]])
    assert "has none of the model's labels" in refusal(other)
    assert "label" in refusal("data/sample/test.csv")
    assert "missing.csv" in refusal("missing.csv")
    assert "holds no finished model" in refusal(other, "--model", tmp_path)
    with pytest.raises(TweetsiftError, match="unknown option text_colum;"):
        tweetsift.evaluate(other, _finished_bow / "models", text_colum="text")


def test_several_labels_and_a_labelled_test_file(trained_bow, tmp_path):
    def labels(text, target):
        return ["disaster"] * (target == "1") + ["the"] * ("the" in text.lower().split())

    def write(name, rows):
        cells = ([text, ";".join(labels(text, target))] for text, target in rows)
        return write_csv(tmp_path / name, [["text", "label"], *cells])

    train = write("train.csv", [[row["text"], row["target"]] for row in SAMPLE[1::2]])
    test = write("test.csv", ROWS)
    trained_bow.run("tweetsift", "data", train, "--test", test, "--label-separator", ";")
    trained_bow.repro()
    assert "On the test file: Macro-F1: " in trained_bow.printed
    result, model = (
        tweetsift.evaluate(test, trained_bow / "models"),
        Classifier.load(trained_bow / "models"),
    )
    truth = [[name in labels(*row) for name in model.classes_] for row in ROWS]
    guesses = model.answer([text for text, _ in ROWS]).decisions
    assert_has(result, expected(truth, guesses, average="macro"))
    assert result["micro_f1"] == pytest.approx(metrics.f1_score(truth, guesses, average="micro"))
    assert trained_bow.scores["test"] == {
        name: round(result[name], 4) for name in trained_bow.scores["final"]
    }
    assert 'id="test"' in (trained_bow / "metrics/report.html").read_text(encoding="utf-8")
