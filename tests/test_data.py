"""From a user's files to labelled rows: ingest's checks, and `tweetsift data`."""

import zipfile

import numpy as np
import pytest
from helpers import BOW_ONLY, SAMPLE, read_csv, write_csv
from imports import ROOT

from tweetsift import TweetsiftError
from tweetsift.data import dataset
from tweetsift.data.settings import Data, Split
from tweetsift.workspace.params import load_params

HEADER = ["text", "label"]
QUICK_BOW = BOW_ONLY | {"split.folds": 2, "bow.search_C": False}


def rows_labelled(*labels):
    return [[f"text number {n} about {label}", label] for n, label in enumerate(labels * 6)]


def load(tmp_path, rows, **settings):
    write_csv(tmp_path / "train.csv", [HEADER, *rows])
    return dataset.load_dataset(Data(folder=str(tmp_path), test=None, **settings), Split(), seed=1)


@pytest.mark.parametrize("holdout", [None, 0.2])
def test_no_group_spans_two_folds_and_each_fold_has_the_same_balance(holdout):
    data = Data(folder=str(ROOT / "data/sample"))
    labels, other = (dataset.load_dataset(data, Split(holdout=holdout), s).labels for s in (1, 2))
    assert len(set(labels.groups)) < len(labels)
    assert len(set(zip(labels.groups, labels.folds, strict=True))) == len(set(labels.groups))
    for fold in set(labels.folds):
        assert labels.strata[labels.folds == fold].mean() == pytest.approx(
            labels.strata.mean(), abs=0.02
        )
    assert len(labels.holdout_rows) / len(labels) == pytest.approx(holdout or 0, abs=0.01)
    assert np.mean(labels.folds == other.folds) < 0.3


def test_spellings_of_a_label_are_one_class(tmp_path):
    labels = load(tmp_path, rows_labelled("1.0", " 1", "0", "0.0")).labels
    assert (labels.task.classes, labels.task.positive) == (["0", "1"], 1)
    labels = load(tmp_path, rows_labelled("Spam", "ham", "ham", "HAM ")).labels
    assert (labels.task.classes, labels.task.positive) == (["ham", "Spam"], 1)
    assert load(tmp_path, rows_labelled("a", "b"), positive_label="B").labels.task.positive == 1


def test_dropped_rows_are_counted_with_the_reason(tmp_path):
    found = load(tmp_path, [*rows_labelled("a", "b"), ["", "a"], ["words", " "], [], HEADER])
    assert len(found.labels) == 12
    assert found.train.dropped == {
        "no text": 1,
        "no label": 1,
        "empty row": 1,
        "repeated header": 1,
    }


def test_headerless_files_keep_the_chosen_columns(tmp_path):
    rows = [[label, 100 + n, text] for n, (text, label) in enumerate(rows_labelled("a", "b"))]
    write_csv(tmp_path / "train.csv", rows)
    write_csv(tmp_path / "test.csv", [row[1:] for row in rows[:2]])
    data = Data(folder=str(tmp_path), label_column="1", id_column="2", text_column="3")
    assert dataset.load_dataset(data, Split(), seed=1).test.values["id"] == ["100", "101"]


def test_predict_prefers_the_columns_that_trained_the_model(new):
    rows = [["text", "english", "label"], *(["?", row["text"], row["target"]] for row in SAMPLE)]
    source = write_csv(new / "a.csv", rows)
    new.run("tweetsift", "data", source, "--text-column", "english")
    new.set(QUICK_BOW)
    new.repro("ensemble")
    predict = "tweetsift", "predict", source
    assert new.run(*predict) == new.run(*predict, "--text-column", "english")
    assert new.run(*predict) != new.run(*predict, "--text-column", "text")


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tweetsift.data.rows.MAX_ROWS", 10)
    with pytest.raises(TweetsiftError, match=r"train\.csv: the pipeline takes at most 10 rows"):
        load(tmp_path, rows_labelled("a", "b"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (rows_labelled("a"), "bad.csv: found only the class 'a'"),
        ([*rows_labelled("a"), ["rare text", "c"]], "bad.csv: too few different texts"),
        ([*rows_labelled("a", "b"), ["one", "two", "three"]], "bad.csv, row 14: 3 cells"),
    ],
)
def test_a_bad_file_leaves_the_previous_data_and_params(new, rows, message):
    new.run("tweetsift", "data", write_csv(new / "good.csv", [HEADER, *rows_labelled("a", "b")]))
    kept = [new / "params.yaml", new / "data/raw.dvc", new / "data/raw/good.csv"]
    before = [path.read_bytes() for path in kept]
    assert message in new.refusal("tweetsift", "data", write_csv(new / "bad.csv", [HEADER, *rows]))
    assert [path.read_bytes() for path in kept] == before


def test_a_label_that_the_locale_cannot_show(new):
    source = write_csv(new / "a.csv", [HEADER, *rows_labelled("sí", "no")])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert r"s\xed: 6" in new.run("tweetsift", "data", source, env=ascii_only)


def test_files_put_in_data_raw_by_hand_are_not_lost(new):
    (new / "data/raw").mkdir()
    (new / "data/raw/only-copy.csv").write_text("precious")
    assert "has not saved" in new.refusal("tweetsift", "data", "data/sample")
    assert (new / "data/raw/only-copy.csv").read_text() == "precious"


@pytest.mark.parametrize("form", ["zip", "folder", "files"])
def test_kaggles_download_in_any_form(new, form):
    folder = new / "data/sample"
    files = [folder / "train.csv", folder / "test.csv"]
    files.append(write_csv(folder / "sample_submission.csv", [["id", "target"], [1, 0]]))
    with zipfile.ZipFile(new / "kaggle.zip", "w") as archive:
        for path in files:
            archive.write(path, path.name)
    sources = {"zip": ["kaggle.zip"], "folder": [folder], "files": files}[form]
    assert "label: target" in new.run("tweetsift", "data", *sources)
    data = load_params(new / "params.yaml").data
    assert (data.folder, data.train, data.test) == ("data/raw", ["train.csv"], "test.csv")
    assert (new / "data/raw/train.csv").read_bytes() == files[0].read_bytes()
    assert "data/raw.dvc" in new.run("git", "status", "--short")


def test_one_file_for_each_of_three_labels_and_no_test_file(new):
    sources = []
    for number, label in enumerate(["north", "east", "west"]):
        rows = [[f"{row['text']} {label}ern"] for row in SAMPLE[number:300:3]]
        sources.append(f"{label}={write_csv(new / f'{label}.csv', [['tweet'], *rows])}")
    new.run("tweetsift", "data", *sources)
    new.set(QUICK_BOW)
    assert "submit" in new.repro()
    assert "nothing to submit" in new.printed
    assert (new / "data/submission.csv").read_text() == "id,target\n"
    assert new.scores["final"]["f1"] > 0.95
    assert new.json("metrics/details.json")["classes"] == ["east", "north", "west"]


def test_every_test_row_is_submitted_under_its_own_id(new):
    ids = ["007", "1234567890123456789", "", "-xY3"]
    test = write_csv(
        new / "t.csv", [["id", "text"], *zip(ids, ["", "NA", "fire", "!"], strict=True)]
    )
    new.run("tweetsift", "data", "data/sample/train.csv", "--test", test)
    new.set(QUICK_BOW)
    new.repro("submit")
    rows = read_csv(new / "data/submission.csv")
    assert [row["id"] for row in rows] == ids
    assert {row["target"] for row in rows} <= {"0", "1"}
