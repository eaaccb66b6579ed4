"""Real DVC, on all three families: what reruns after a change, and what does not."""

import os
import signal
import time

import numpy as np
import pytest
from helpers import CODES, SAMPLE, TINY, read_csv, write_csv
from imports import ROOT, modules_of_stage

from tweetsift.workspace.params import read_yaml

STAGES = {name: s.get("do", s) for name, s in read_yaml(ROOT / "dvc.yaml")["stages"].items()}
RESULTS = ["metrics/scores.json", "data/work/predictions.parquet", "models/model.json"]
AFTER_TRAINING = {"ensemble", "evaluate", "submit"}


def results(workspace):
    return [(workspace / name).read_bytes() for name in RESULTS]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_lists_exactly_the_code_that_it_imports(stage):
    code = [ROOT / dep for dep in STAGES[stage]["deps"] if dep.startswith(("tweetsift", "stages"))]
    files = [file for dep in code for file in (dep.rglob("*.py") if dep.is_dir() else [dep])]
    assert {file.relative_to(ROOT).as_posix() for file in files} == modules_of_stage(stage)


def test_a_second_run_does_nothing_and_a_forced_one_gives_the_same_bytes(trained):
    assert trained.repro() == set()
    before = results(trained)
    done = trained.attempt("dvc", "repro", "--force")
    assert done.stdout.count("Running stage") == len(STAGES)
    assert "They show nothing about real tweets" in done.stdout
    assert "tensorflow" not in done.stderr.lower()
    assert "Warning" not in done.stderr
    assert results(trained) == before
    assert trained.run("git", "status", "--short") == ""


def test_the_outputs_have_the_promised_shape(finished):
    assert list(finished.scores) == ["bow", "lstm", "encoder", "final"]
    assert list(finished.scores["final"]) == ["accuracy", "f1", "precision", "recall", "roc_auc"]
    assert all(each["roc_auc"] > 0.6 for each in finished.scores.values())
    rows = read_csv(finished / "data/submission.csv")
    assert list(rows[0]) == ["id", "target"]
    assert [r["id"] for r in rows] == [r["id"] for r in read_csv(ROOT / "data/sample/test.csv")]
    assert {row["target"] for row in rows} == {"0", "1"}


@pytest.mark.parametrize(
    ("change", "reruns"),
    [
        ({"bow.C": 3.0}, {"train_bow"}),
        ({"vectorizer.min_df": 3}, {"featurize", "train_bow"}),
        ({"clean.bow.stem": "porter"}, {"clean", "featurize", "train_bow"}),
        ({"lstm.dropout": 0.1}, {"train_lstm"}),
        ({"seed": 2}, {"ingest", "train_bow", "train_lstm", "train_encoder"}),
    ],
    ids=lambda value: "-".join(sorted(value)),
)
def test_a_change_reruns_only_what_it_touches(trained, change, reruns):
    before, original = results(trained), (trained / "params.yaml").read_text()
    trained.set(change)
    assert trained.repro() - AFTER_TRAINING == reruns
    assert results(trained) != before
    (trained / "params.yaml").write_text(original)
    assert trained.repro() <= {"evaluate"}, "an earlier setting comes back from the run cache"
    assert results(trained) == before


@pytest.mark.parametrize(
    ("module", "stale"),
    [
        ("families/lstm/network.py", {"train_lstm"}),
        ("families/crossval.py", {"train_bow", "train_lstm", "train_encoder"}),
        ("families/hub.py", {"featurize", "embed@tiny"}),
        ("cli/predict.py", set()),
    ],
)
def test_editing_a_module_makes_its_stages_stale(trained, module, stale):
    with (trained / "tweetsift" / module).open("a") as file:
        file.write("# edited\n")
    assert trained.stale() == stale


def test_shuffled_labels_score_at_chance(trained):
    """Each text is there three times, so a model that saw a copy of a row would score well."""
    shuffled = np.random.default_rng(0).permutation(CODES)
    rows = [
        [f"{row['text']} http://t.co/{copy}", row["keyword"], label]
        for row, label in zip(SAMPLE, shuffled, strict=True)
        for copy in range(3)
    ]
    trained.run(
        "tweetsift", "data", write_csv(trained / "s.csv", [["text", "keyword", "label"], *rows])
    )
    trained.set(
        {"vectorizer.keyword": "target", "lstm.train_embeddings": True, "ensemble.cascade": True}
    )
    trained.repro()
    assert len(trained.scores) == 4
    for model, scores in trained.scores.items():
        assert scores["roc_auc"] == pytest.approx(0.5, abs=0.06), model
        assert scores["accuracy"] < 1 - CODES.mean() + 0.02, model


def test_a_removed_encoder_leaves_nothing_behind(trained):
    trained.set({"encoders": {"other": TINY | {"layers": [1]}}})
    assert trained.repro() - AFTER_TRAINING == {"embed@other", "train_encoder"}
    assert [path.name for path in (trained / "models/encoders").iterdir()] == ["other"]
    assert trained.stale() == set()


def test_an_idle_stage_does_not_load_its_framework(trained_bow):
    assert set(trained_bow.scores) == {"bow", "final"}
    for stage in (["stages.train_lstm"], ["stages.embed", "e5"]):
        imports = trained_bow.attempt("python", "-X", "importtime", "-m", *stage).stderr
        assert "tweetsift.core.storage" in imports
        assert "tensorflow" not in imports
        assert "openvino" not in imports


def test_after_a_kill_in_any_stage_nothing_passes_for_finished(trained):
    expected = results(trained), trained.run("tweetsift", "predict", "data/sample/test.csv")
    for stage in STAGES:
        command = "dvc", "repro", "--force", "--single-item", stage
        with trained.start(*command, start_new_session=True, env={"PYTHONUNBUFFERED": "1"}) as dvc:
            assert any(line.startswith("> python") for line in dvc.stdout)
            time.sleep(0.2)
            os.killpg(dvc.pid, signal.SIGKILL)
        predicted = trained.attempt("tweetsift", "predict", "data/sample/test.csv")
        assert predicted.stdout == expected[1] or predicted.stderr.startswith("error: "), stage
        trained.repro()
        assert results(trained) == expected[0], stage


@pytest.mark.parametrize("stage", ["train_bow", "embed tiny", "evaluate"])
def test_a_full_disk_gives_one_line_and_no_half_written_file(trained, stage):
    def contents():
        files = (
            path for name in ("models", "metrics", "data") for path in (trained / name).rglob("*")
        )
        return {path: path.read_bytes() for path in files if path.is_file()}

    before = contents()
    trained.refusal("bash", "-c", f"ulimit -f 8; python -m stages.{stage}")
    assert contents() == before


def test_the_wrong_python_is_named(new):
    done = new.attempt("python", "-S", "-m", "stages.ingest")
    assert "activate the environment" in done.stderr
