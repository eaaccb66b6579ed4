import csv
import io
import json
import os
import pty
import shutil
from itertools import compress

import numpy as np
import pandas as pd
import pytest
from helpers import BOW_ONLY, ODD_TEXTS, TEXTS, Workspace, read_csv, write_csv
from imports import ROOT

from tweetsift import Classifier, TweetsiftError
from tweetsift.core import storage
from tweetsift.ensemble.manifest import FORMAT, Manifest
from tweetsift.families.common.member import Texts
from tweetsift.files.tables import MAX_TEXT, strings
from tweetsift.prediction.members import LoadedMember

PREDICT = "tweetsift", "predict"
TEST_FILE = "data/sample/test.csv"


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output)))


def on_a_terminal(workspace, *arguments):
    screen, terminal = pty.openpty()
    with workspace.start(*PREDICT, *arguments, stdout=terminal) as process:
        assert process.wait() == 0
    os.close(terminal)
    with os.fdopen(screen, "rb") as file:
        return file.read1(4096).decode()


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
    stored = storage.read_matrices(trained / "data/work/test_predictions.parquet")["probabilities"]
    np.testing.assert_allclose(classifier.predict_proba(test.text, test.keyword), stored, atol=1e-4)


def test_odd_texts_get_a_finite_probability_alone_and_among_others(finished):
    manifest, texts = Manifest(finished / "models"), [*ODD_TEXTS, *TEXTS * 4]
    members = manifest.dials["final"].cascade(manifest.task, 0).members
    assert {name.partition("/")[0] for name in members} == {"bow", "lstm", "encoder"}

    def probabilities(member, texts):
        return manifest.task.link(member.evidence(Texts.without_keywords(strings(texts))))

    for member in (LoadedMember(manifest, name) for name in members):
        together = probabilities(member, texts)
        np.testing.assert_allclose(together.sum(axis=1), 1)
        for row in [*range(10), len(texts) - 1]:
            alone = probabilities(member, [texts[row]])
            np.testing.assert_allclose(alone[0], together[row], atol=1e-3)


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
    done = finished.attempt(*command)
    assert (done.returncode, len(rows_of(done.stdout))) == (0, 1)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert not imported & {"tensorflow", "torch", "sklearn", "nltk", "xgboost", "dvc"}
    assert not imported & {"huggingface_hub", "fastapi"}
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
    assert elsewhere.run(*PREDICT, "--fast", stdin="") == "id,label,p_0,p_1\n"


def test_text_stays_text_in_a_spreadsheet_and_on_a_terminal(elsewhere):
    source = write_csv(
        elsewhere / "in.csv", [["id", "text"], ["=1+1", "@SUM(A1)"], ["a\rb", "\x1b[2Jx"]]
    )
    elsewhere.run(*PREDICT, source, "--fast", "--explain", "--output", "out.csv")
    first, second = read_csv(elsewhere / "out.csv")
    assert (first["id"], first["explanation"][:9], second["id"]) == ("'=1+1", "'@SUM(A1)", "a\rb")
    shown = on_a_terminal(elsewhere, source, "--fast")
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
    parts = [
        folder / name for name in ["model.json", *elsewhere.json("models/model.json")["files"]]
    ]
    assert {path.parent.name for path in parts} == {"models", "bow", "lstm", "heads", "tiny"}
    for path in parts:
        original = path.read_bytes()
        for damaged in (None, original[: len(original) // 2], original[::-1]):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            with pytest.raises(TweetsiftError, match=path.name):
                Classifier.load(folder, max_loss=0, familiarity=True)
        path.write_bytes(original)
        assert path.suffix in {".json", ".parquet", ".safetensors", ".xml", ".bin"}


def test_a_newer_format_asks_for_an_upgrade(elsewhere):
    storage.write_json(elsewhere / "models/model.json", {"format": FORMAT + 1})
    assert "upgrade tweetsift" in elsewhere.refusal(*PREDICT, "--text=fire")


def test_a_model_refuses_code_that_cleans_differently(finished, monkeypatch):
    monkeypatch.setattr("tweetsift.text.cleaning.URL", r"https?://\S*")
    assert "clean text differently" in finished.refusal(*PREDICT, "--text=fire")


def test_a_model_refuses_a_library_that_cleans_differently(finished, monkeypatch):
    monkeypatch.setattr("ftfy.fix_encoding", str)
    with pytest.raises(TweetsiftError, match="libraries that clean text differently"):
        Classifier.load(finished / "models")


def test_an_over_long_text_is_cut_and_counted(elsewhere, classifier):
    text = "a " * (MAX_TEXT // 2) + "earthquake killed twelve"
    whole, cut = classifier.predict_proba([text, text[:MAX_TEXT]])
    np.testing.assert_allclose(whole, cut)
    for source in (f"--text={text}", write_csv(elsewhere / "in.csv", [["text"], [text]])):
        done = elsewhere.attempt(*PREDICT, source, "--fast")
        assert len(rows_of(done.stdout)) == 1
        assert "cut short" in done.stderr


def test_a_minimum_precision_leaves_the_least_sure_texts_unlabelled(finished, classifier):
    test = pd.read_csv(finished / TEST_FILE, dtype=str)
    strict = Classifier.load(finished / "models", min_precision=0.99)
    labels, plain = (each.predict(test.text, test.keyword) for each in (strict, classifier))
    unsure = pd.isna(labels)
    assert 0 < unsure.sum() < len(test)
    assert (labels[~unsure] == plain[~unsure]).all()
    sureness = classifier.predict_proba(test.text, test.keyword).max(axis=1)
    assert sureness[unsure].mean() < sureness[~unsure].mean()

    done = finished.attempt(*PREDICT, TEST_FILE, "--min-precision", 0.99)
    assert [(row["label"], row["unsure"]) for row in rows_of(done.stdout)] == [
        (label, "false") if label else ("", "true") for label in labels
    ]
    assert f"{unsure.sum()} of {len(test)}" in done.stderr


def test_familiarity_is_a_column_and_drift_is_counted(finished, classifier):
    expected = classifier.familiarity(pd.read_csv(finished / TEST_FILE).text)
    done = finished.attempt(*PREDICT, TEST_FILE, "--familiarity", "--fast")
    found = np.array([float(row["familiarity"]) for row in rows_of(done.stdout)])
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert f"Unfamiliar texts: {(expected < 0.05).sum()} of {len(found)}" in done.stderr


def test_an_option_that_cannot_be_honoured_is_refused_at_once(finished):
    old = ROOT / "tests/fixtures/format1/linear"
    for folder, options, reason in [
        (old, {"min_precision": 0.9}, "train it again"),
        (old, {"familiarity": True}, "train it again"),
        (finished / "models", {"min_precision": 95}, "minimum precision"),
        (finished / "models", {"max_loss": -1}, "maximum loss"),
    ]:
        with pytest.raises(TweetsiftError, match=reason):
            Classifier.load(folder, **options)


def test_kept_columns_follow_the_results_and_lose_no_name_or_type(elsewhere):
    rows = {"id": ["007"], "text": ["=flood"], "label": ["old"], "input_label": [1.5]}
    pd.DataFrame(rows).to_parquet(elsewhere / "in.parquet")
    elsewhere.run(*PREDICT, "in.parquet", "--fast", "--keep", "--output", "out.parquet")
    kept = pd.read_parquet(elsewhere / "out.parquet").drop(columns=["label", "p_0", "p_1"])
    assert kept.to_dict("records") == [
        {"id": "007", "text": "=flood", "input_input_label": "old", "input_label": 1.5}
    ]
    (row,) = rows_of(elsewhere.run(*PREDICT, "in.parquet", "--fast", "--keep", "--output", "-"))
    assert (row["text"], row["input_label"]) == ("'=flood", "1.5")


def test_several_labels_are_lists_or_joined_and_a_terminal_shows_the_likeliest(new):
    words = ["fire", "flood", "storm", "quake", "crash"]
    marks = np.random.default_rng(0).random((300, len(words))) < 0.3
    rows = [
        {"text": " ".join([*compress(words, marked), text]), "label": [*compress(words, marked)]}
        for marked, text in zip(marks, map(str, range(300)), strict=True)
    ]
    pd.DataFrame(rows).to_json(new / "train.jsonl", orient="records", lines=True)
    write_csv(new / "test.csv", [["id", "text"], ["a", "fire flood"], ["b", "nothing"]])
    new.run("tweetsift", "data", "train.jsonl", "--test", "test.csv")
    new.set(BOW_ONLY | {"split.folds": 3, "bow.search_C": False})
    new.repro("submit")

    lists, joined = [["fire", "flood"], []], ["fire|flood", ""]
    assert [[*row.values()][1] for row in read_csv(new / "data/submission.csv")] == joined
    assert [row["label"] for row in rows_of(new.run(*PREDICT, "test.csv"))] == joined
    lines = new.run(*PREDICT, "test.csv", "--format", "jsonl").splitlines()
    assert [json.loads(line)["label"] for line in lines] == lists
    new.run(*PREDICT, "test.csv", "--min-precision", 0.5, "--output", "out.parquet")
    assert storage.read_column(new / "out.parquet", "label").to_pylist() == lists
    header, first, _ = on_a_terminal(new, "test.csv").splitlines()
    assert header.split() == ["id", "label", "likeliest", "text"]
    assert (first.split()[1], first.count(",")) == ("fire|flood", 2)
