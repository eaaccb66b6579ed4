import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import SAMPLE, write_csv
from synthetic import decided, simulated

import tweetsift
from tweetsift import TweetsiftError
from tweetsift.evaluation.comparison import compare

WORSE = {"vectorizer.max_features": 10}
ROWS = [[row["text"], row["target"]] for row in SAMPLE]


def verdict(codes, before, after, metric="accuracy", repeats=None):
    runs = (decided(codes, guesses, repeats) for guesses in (before, after))
    return compare(*runs, metric)["verdict"]


def write_rows(path, rows):
    return write_csv(path, [["text", "label"], *rows])


def compared(workspace, *arguments):
    return json.loads(workspace.run("tweetsift", "compare", *arguments, "--json"))


@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_reseeded_runs_are_seldom_called_different(metric):
    """They disagree on 3% of rows, repeats change together, and each seed is luckier or not."""
    random, alarms = np.random.default_rng(0), 0
    repeats = np.sort(np.append(np.arange(6800), random.integers(100, size=800)))
    codes, hardness = random.integers(2, size=6800), random.random(6800)

    def run():
        wrong_share = 0.5 + random.normal(0, 0.001) / 0.06
        wrong = (hardness < 0.13) | (hardness > 0.94) & (random.random(6800) < wrong_share)
        return (codes ^ wrong)[repeats]

    for _ in range(40):
        found = verdict(codes[repeats], run(), run(), metric, repeats)
        low, high = found["interval"]
        assert (found["result"] == "noise") == (low <= 0 <= high) == (found["p_value"] >= 0.05)
        alarms += found["result"] != "noise"
    assert alarms <= 2


@pytest.mark.parametrize("metric", ["accuracy", "f1", "recall"])
@pytest.mark.parametrize(("rows", "positives"), [(6, 5), (1000, 5), (1000, 500)])
def test_five_fixed_rows_and_none_broken_could_be_noise(metric, rows, positives):
    codes = (np.arange(rows) < positives).astype(int)
    assert verdict(codes, codes ^ (np.arange(rows) < 5), codes, metric)["result"] == "noise"


def test_a_real_gain_is_found_and_no_change_is_not():
    rows = np.arange(7600)
    codes = rows % 2
    before, after = codes ^ (rows < 1520), codes ^ (rows >= 650) & (rows < 1866)
    gain = verdict(codes, before, after)
    assert (gain["result"], gain["change"]) == ("better", pytest.approx(0.04))
    assert gain["interval"][0] > 0.02
    assert verdict(codes, after, before, "f1")["result"] == "worse"
    assert verdict(codes, before, before)["p_value"] == 1


def test_one_stray_guess_of_an_absent_class_is_no_verdict():
    codes = np.arange(900) % 3
    before, after = decided(codes, codes), decided(codes, np.append(3, codes[1:]))
    found = compare(before, after, "f1")["verdict"]
    assert (found["result"], found["change"]) == ("noise", pytest.approx(-0.25, abs=0.001))


def test_grown_data_is_compared_on_the_rows_that_kept_their_labels():
    codes = np.arange(300) % 3
    grown = np.concatenate([[1], codes[1:], [3] * 50])
    found = compare(decided(codes, np.minimum(codes, 1)), decided(grown, grown), "f1")
    assert (found["rows"], found["rows_of_each"]) == (299, [300, 350])
    assert (found["fixed"]["count"], found["broken"]["count"]) == (100, 0)
    changes = {row["class"]: row["change"] for row in found["classes"]}
    assert changes == pytest.approx({"2": 1, "1": 1 / 3, "0": 0})
    with pytest.raises(TweetsiftError, match=r"share only 0; .* --on FILE"):
        compare(decided(codes, codes), decided((codes + 1) % 3, codes), "f1")


def test_several_labels_are_compared_by_macro_and_micro_f1():
    good, again = (simulated(list("abcd"), several=True, seed=seed) for seed in (0, 1))
    poor = replace(good, decisions={"final": good.decisions["final"] & [True, True, False, True]})
    assert compare(good, again, "f1")["verdict"]["result"] == "noise"
    found = compare(good, poor, "f1")
    assert (found["verdict"]["result"], found["classes"][0]["class"]) == ("worse", "c")
    assert [row["metric"] for row in found["models"]] == ["accuracy", "f1", "micro_f1"]


def test_a_branch_against_main_in_every_form(trained_bow):
    trained_bow.run("git", "switch", "--quiet", "--create", "worse")
    trained_bow.set(WORSE)
    trained_bow.repro()
    trained_bow.commit()
    text = trained_bow.run("tweetsift", "compare", "main")
    assert text.startswith("workspace is worse than main (final accuracy -0.")
    for part in ("vectorizer.max_features", "F1 of class", "randomness of training"):
        assert part in text
    assert "| final | accuracy |" in trained_bow.run("tweetsift", "compare", "main", "--md")
    trained_bow.run("tweetsift", "compare", "main", "--html", "page.html")
    assert "workspace is worse than main" in (trained_bow / "page.html").read_text("utf-8")
    assert ".html" in trained_bow.refusal("tweetsift", "compare", "main", "--html", "params.yaml")
    result = compared(trained_bow, "worse", "main")
    assert result["verdict"]["result"] == "better"
    net = (result["fixed"]["count"] - result["broken"]["count"]) / result["rows"]
    assert result["verdict"]["change"] == pytest.approx(net)
    assert "could be noise" in trained_bow.run("tweetsift", "compare", "worse")


@pytest.mark.slow
def test_it_refuses_with_the_reason(trained_bow):
    def refusal(*revisions):
        return trained_bow.refusal("tweetsift", "compare", *revisions)

    assert "cannot find nowhere" in refusal("nowhere")
    assert "no finished run" in refusal("HEAD~")
    trained_bow.set({"split.holdout": 0.3})
    assert "stale" in refusal("main")
    trained_bow.commit()
    assert "stale results: split.holdout" in refusal("HEAD~", "HEAD")
    trained_bow.repro("ingest")
    trained_bow.commit()
    assert "stale results: data/work/labels.parquet" in refusal("HEAD~2", "HEAD")
    trained_bow.repro("ensemble")
    assert "different rows" in refusal("HEAD~2")
    write_rows(trained_bow / "data/sample/train.csv", ROWS[:500])
    trained_bow.commit()
    assert "stale results: data/sample changed" in refusal("HEAD~3", "HEAD")
    shutil.rmtree(trained_bow / ".dvc/cache")
    assert "dvc fetch --all-commits" in refusal("HEAD~3", "HEAD~3")


@pytest.mark.slow
def test_runs_with_different_training_data(trained_bow, tmp_path):
    test, f1 = write_rows(tmp_path / "test.csv", ROWS[::3]), []
    for rows in (ROWS[1::30], ROWS[2::3]):
        trained_bow.run("tweetsift", "data", write_rows(tmp_path / "own.csv", rows), "--test", test)
        trained_bow.repro()
        trained_bow.commit()
        f1.append(tweetsift.evaluate(test, trained_bow / "models")["f1"])
    for basis, options in {"the test file": [], "the given files": ["--on", test]}.items():
        result = compared(trained_bow, "HEAD~", *options)
        assert (result["on"], result["verdict"]["result"]) == (basis, "better")
        (row,) = (row for row in result["models"] if row["metric"] == "f1")
        assert [row["before"], row["after"]] == pytest.approx(f1)
    on_sample = compared(trained_bow, "HEAD~2", "--on", test)
    assert on_sample["copies_of_training_texts"]["HEAD~2"] == len(ROWS[::3])
    same_data = compared(trained_bow, "HEAD")
    assert (same_data["on"], same_data["models"][-1]["model"]) == ("the folds", "test")

    write_rows(trained_bow / "data/raw/own.csv", ROWS[2::6])
    trained_bow.run("dvc", "add", "data/raw")
    trained_bow.commit()
    refusal = trained_bow.refusal("tweetsift", "compare", "HEAD~", "HEAD")
    assert "HEAD has stale results: data/raw changed" in refusal


def test_a_comparison_on_a_file_says_what_was_skipped(_finished_bow, tmp_path):
    file = write_rows(tmp_path / "a.csv", [*ROWS[:30], ["no label", ""], ["odd", "hail"]])
    printed = _finished_bow.run("tweetsift", "compare", "HEAD", "--on", file)
    assert "1 (no label)" in printed
    assert "hail" in printed.partition("No parameter changed")[0]
