import csv
import io
import json
import os
import pty
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import ODD_TEXTS, TEXTS, Workspace, read_csv, write_csv
from tweetsift.prediction.manifest import Manifest

from tweetsift import Classifier, TweetsiftError
from tweetsift.core import storage
from tweetsift.files.tables import strings
from tweetsift.prediction.members import Member

PREDICT = "tweetsift", "predict"
TEST_FILE = "data/sample/test.csv"


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output)))


@pytest.fixture(scope="module")
def classifier(finished):
    return Classifier.load(finished / "models")


@pytest.fixture
def elsewhere(finished, tmp_path):
    shutil.copytree(finished / "models", tmp_path / "models")
    return Workspace(tmp_path)


@pytest.mark.parametrize("cascade", [False, True])
def test_the_command_the_class_and_the_submission_are_one_model(trained, cascade):
    trained.set({"ensemble.cascade": cascade})
    trained.repro()
    test = pd.read_csv(trained / TEST_FILE, dtype=str)
    classifier = Classifier.load(trained / "models")
    submitted = [row["target"] for row in read_csv(trained / "data/submission.csv")]
    assert classifier.predict(test.text, test.keyword).tolist() == submitted
    assert [row["label"] for row in rows_of(trained.run(*PREDICT, TEST_FILE))] == submitted
    stored = storage.read_matrices(trained / "data/work/test_predictions.parquet")["final"]
    np.testing.assert_allclose(classifier.predict_proba(test.text, test.keyword), stored, atol=1e-4)


@pytest.mark.parametrize("member", ["bow/logistic", "lstm/lstm", "encoder/tiny"])
def test_odd_texts_get_a_finite_probability_alone_and_among_others(finished, member):
    model, texts = Member(Manifest(finished / "models"), member), [*ODD_TEXTS, *TEXTS * 5]
    together = model.predict_proba(strings(texts), strings([""] * len(texts)))
    np.testing.assert_allclose(together.sum(axis=1), 1)
    for row in [*range(10), len(texts) - 1]:
        alone = model.predict_proba(strings([texts[row]]), strings([""]))
        np.testing.assert_allclose(alone[0], together[row], atol=1e-4)


def test_the_class_takes_what_python_users_pass(classifier):
    assert classifier.classes_.tolist() == ["0", "1"]
    assert classifier.predict_proba([]).shape == (0, 2)
    empty, *missing = classifier.predict_proba(iter(["", None, float("nan")]))
    np.testing.assert_allclose(missing, [empty, empty], atol=1e-6)
    for wrong in ("one text", [1], pd.DataFrame({"text": ["a"]})):
        with pytest.raises(TweetsiftError, match="texts must be"):
            classifier.predict(wrong)


def test_an_explanation_is_what_happens_when_the_word_is_taken_out(classifier):
    words = "police say earthquake killed twelve in the city".split()  # noqa: SIM905
    explanation, nothing = classifier.explain([" ".join(words), ""])
    assert (len(explanation), nothing) == (5, [])
    for word, effect in explanation:
        pair = classifier.predict_proba([" ".join(words), " ".join(w for w in words if w != word)])
        whole, without = np.log(pair[:, 1] / pair[:, 0])
        assert effect == pytest.approx(whole - without, abs=1e-3)


def test_a_copy_works_offline_in_the_c_locale(elsewhere, classifier):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "HF_HUB_OFFLINE": "1"}
    env["HF_HUB_CACHE"] = str(elsewhere / "empty")
    texts = ["café on fire 🔥", "", "lovely day"]
    rows = rows_of(elsewhere.run(*PREDICT, "-", "--explain", stdin="\r\n".join(texts), env=env))
    assert [row["id"] for row in rows] == ["1", "2", "3"]
    expected = classifier.predict_proba(texts)[:, 1]
    assert [float(row["p_1"]) for row in rows] == pytest.approx(expected, abs=1e-5)
    assert rows_of(elsewhere.run(*PREDICT, "--explain", "--text", texts[0], env=env)) == rows[:1]


@pytest.mark.parametrize("fast", [True, False])
def test_only_the_needed_frameworks_are_imported(finished, fast):
    command = "python", "-X", "importtime", "-m", *PREDICT, "--text=fire", *["--fast"] * fast
    imported = {line.split()[-1] for line in finished.attempt(*command).stderr.splitlines()}
    assert not imported & {"tensorflow", "sklearn", "nltk", "xgboost", "huggingface_hub", "dvc"}
    assert ("openvino" in imported) != fast


def test_each_output_format_holds_the_same_results(elsewhere):
    source = write_csv(elsewhere / "in.csv", [["id", "text"], ["007", "flood"], ["-1", "sun"]])
    for suffix in ("csv", "jsonl", "parquet"):
        elsewhere.run(*PREDICT, source, "--fast", "--output", f"out.{suffix}")
    expected = pd.read_parquet(elsewhere / "out.parquet").to_dict("records")
    assert [list(row) for row in expected] == [["id", "label", "p_0", "p_1"]] * 2
    assert list(map(json.loads, (elsewhere / "out.jsonl").read_text().splitlines())) == expected
    as_csv = pd.read_csv(elsewhere / "out.csv", dtype={"id": str, "label": str})
    assert as_csv.to_dict("records") == expected
    assert elsewhere.run(*PREDICT, "--fast") == "id,label,p_0,p_1\n"


def test_text_stays_text_in_a_spreadsheet_and_on_a_terminal(elsewhere):
    source = write_csv(
        elsewhere / "in.csv", [["id", "text"], ["=1+1", "@SUM(A1)"], ["a\rb", "\x1b[2Jx"]]
    )
    elsewhere.run(*PREDICT, source, "--fast", "--explain", "--output", "out.csv")
    first, second = read_csv(elsewhere / "out.csv")
    assert (first["id"], first["explanation"][:9], second["id"]) == ("'=1+1", "'@SUM(A1)", "a\rb")
    screen, terminal = pty.openpty()
    with elsewhere.start(*PREDICT, source, "--fast", stdout=terminal) as process:
        assert process.wait() == 0
    shown = os.read(screen, 4096).decode()
    assert shown.split()[:5] == ["id", "label", "p_0", "p_1", "text"]
    assert "\x1b" not in shown


def test_the_output_is_whole_or_absent_and_never_the_input(elsewhere):
    source = write_csv(elsewhere / "in.csv", [["id", "text"], *[[1, "a"]] * 25_000, [1, "b", "c"]])
    assert "row 25002" in elsewhere.refusal(*PREDICT, source, "--fast", "--output", "out.csv")
    assert sorted(path.name for path in elsewhere.folder.iterdir()) == ["in.csv", "models"]
    (elsewhere / "link.csv").symlink_to(source)
    assert "is the input" in elsewhere.refusal(*PREDICT, "link.csv", "--output", "in.csv")
    assert "is the input" in elsewhere.refusal(
        "bash", "-c", "tweetsift predict --output in.csv <in.csv"
    )


def test_a_closed_pipe_ends_quietly(elsewhere):
    done = elsewhere.attempt("bash", "-c", "seq 60000 | tweetsift predict --fast | head -1")
    assert (done.stdout, done.stderr) == ("id,label,p_0,p_1\n", "")


def test_any_missing_cut_or_altered_part_is_named(elsewhere):
    folder = elsewhere / "models"
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        original = path.read_bytes()
        for damaged in (None, original[: len(original) // 2], original[::-1]):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            with pytest.raises(TweetsiftError, match=path.name):
                Classifier.load(folder).predict(["fire"])
        path.write_bytes(original)
        assert path.suffix in {".json", ".parquet", ".safetensors", ".xml", ".bin"}


def test_a_newer_format_asks_for_an_upgrade(elsewhere):
    storage.write_json(elsewhere / "models/model.json", {"format": 2})
    assert "upgrade tweetsift" in elsewhere.refusal(*PREDICT, "--text=fire")


def test_a_model_refuses_a_cleaner_other_than_its_own(trained_bow):
    cleaner = trained_bow / "tweetsift/text/cleaning.py"
    cleaner.write_text("# A comment changes nothing.\n" + cleaner.read_text())
    trained_bow.run("python", "-m", *PREDICT, "--text=fire")
    cleaner.write_text(cleaner.read_text().replace(r"|\bwww\.", r"|\bftp\.|\bwww\."))
    trained_bow.repro()
    assert "other text-cleaning code" in trained_bow.refusal(*PREDICT, "--text=fire")
    trained_bow.run("python", "-m", *PREDICT, "--text=fire")


def test_a_model_refuses_a_library_that_cleans_differently(finished, monkeypatch):
    monkeypatch.setattr("ftfy.fix_encoding", str)
    with pytest.raises(TweetsiftError, match="libraries that clean text differently"):
        Classifier.load(finished / "models")
