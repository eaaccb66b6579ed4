"""Real DVC, on all three families: what reruns after a change, and what does not."""

import signal
from unittest.mock import patch

import numpy as np
import pytest
from helpers import CODES, SAMPLE, TINY, read_csv, write_csv
from imports import ROOT

from tweetsift import TweetsiftError
from tweetsift.core import storage
from tweetsift.families.bow import training
from tweetsift.families.encoder import frozen
from tweetsift.workspace.params import read_yaml

STAGES = {name: s.get("do", s) for name, s in read_yaml(ROOT / "dvc.yaml")["stages"].items()}
RESULTS = ["metrics/scores.json", "data/work/predictions.parquet", "models/model.json"]
AFTER_TRAINING = {"ensemble", "evaluate", "submit"}


def results(workspace):
    return [(workspace / name).read_bytes() for name in RESULTS]


@pytest.mark.slow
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
        ({"seed": 2}, {"ingest", "train_bow", "train_lstm", "train_encoder", "train_finetune"}),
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


def test_a_new_test_file_reruns_no_training_stage(trained):
    write_csv(trained / "data/sample/test.csv", [["id", "text"], [1, "the bridge has collapsed"]])
    assert trained.repro() == {"ingest", "submit", "evaluate"}
    assert len(read_csv(trained / "data/submission.csv")) == 1


def test_100_new_rows_encode_100_texts_and_the_cache_changes_no_result(trained):
    with (trained / "data/sample/train.csv").open("a") as file:
        file.writelines(
            f"9{n},,,{n} said {SAMPLE[n]['keyword']} {n * 7919},{n % 2}\n" for n in range(100)
        )
    trained.set({"lstm.enabled": False})
    with patch.object(frozen, "_run", wraps=frozen._run) as run:
        trained.repro()
    # The tiny encoder is two graphs, and each text passes through both.
    assert sum(len(call.args[1]) for call in run.call_args_list) == 2 * 100
    cached = results(trained)
    (trained / "data/cache/texts.sqlite").unlink()
    trained.repro("embed", "train_encoder", "ensemble", force=True, single_item=True)
    assert results(trained) == cached


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda workspace: workspace.set({"bow.alpha": 9.0}), "bow in params.yaml"),
        (lambda workspace: (workspace / "stages/train_bow.py").write_text(""), "train_bow.py"),
        (lambda workspace: workspace.set({"lstm.dropout": 0.1}), None),
    ],
)
def test_a_stage_fails_if_what_it_depends_on_changes_under_it(trained_bow, edit, named):
    def train_and_edit(*arguments):
        edit(trained_bow)
        return train(*arguments)

    train = training.train_bow
    trained_bow.set({"bow.alpha": 2.0})
    with patch.object(training, "train_bow", train_and_edit):
        if named is None:
            assert "train_bow" in trained_bow.repro()
            return
        with pytest.raises(Exception, match="train_bow") as failure:
            trained_bow.repro()
    assert isinstance(failure.value.__cause__, TweetsiftError)
    assert f"{named} changed while train_bow ran" in str(failure.value.__cause__)
    assert "train_bow" in trained_bow.stale()


def test_several_labels_a_text_go_through_every_family(trained):
    def labels(row):
        return ["real"] * (row["target"] == "1") + ["link"] * ("http" in row["text"])

    rows = [["text", "label"], *([row["text"], ";".join(labels(row))] for row in SAMPLE)]
    source = write_csv(trained / "several.csv", rows)
    test = write_csv(trained / "later.csv", rows[:201])
    trained.run("tweetsift", "data", source, "--label-separator", ";", "--test", test)
    trained.set({"ensemble.cascade": True})
    trained.repro()
    assert list(trained.scores) == ["bow", "lstm", "encoder", "final", "test"]
    assert all(each["roc_auc"] > 0.6 for each in trained.scores.values())
    assert trained.scores["final"]["f1"] > 0.85
    submitted = {row["target"] for row in read_csv(trained / "data/submission.csv")}
    assert submitted == {"", "link", "real", "link|real"}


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


def test_too_few_rows_leave_out_the_lstm_and_the_token_heads(trained):
    trained.set({"lstm.min_rows": len(SAMPLE) + 1, "token_head.min_rows": len(SAMPLE) + 1})
    trained.repro()
    assert list(trained.scores) == ["bow", "encoder", "final"]
    assert not any("layer" in name for name in trained.json("models/model.json")["members"])
    trained.set({"bow.enabled": False, "encoder_head.enabled": False})
    with pytest.raises(Exception, match="ensemble") as failure:
        trained.repro()
    assert "lower min_rows" in str(failure.value.__cause__)


def test_too_many_rows_leave_out_the_token_heads(trained):
    assert any("layer" in name for name in trained.json("models/model.json")["members"])
    trained.set({"token_head.max_rows": 100})
    trained.repro()
    assert "encoder" in trained.scores
    assert not any("layer" in name for name in trained.json("models/model.json")["members"])


def test_an_idle_stage_does_not_load_its_framework(trained_bow):
    assert set(trained_bow.scores) == {"bow", "final"}
    for stage in (["stages.train_lstm"], ["stages.embed", "e5"], ["stages.train_encoder"]):
        imports = trained_bow.attempt("python", "-X", "importtime", "-m", *stage).stderr
        assert "tweetsift.core.storage" in imports
        assert "tensorflow" not in imports
        assert "openvino" not in imports


def test_a_stage_that_shows_progress_ends_without_a_warning(trained):
    done = trained.attempt("python", "-m", "stages.embed", "tiny")
    assert done.returncode == 0
    assert "Warning" not in done.stderr


KILLED_IN_A_WRITE = """
import os, pathlib, runpy, sys

def replace(partial, path, finish=pathlib.Path.replace):
    if path.name == os.environ["FATAL"]:
        if partial.is_file():
            os.truncate(partial, partial.stat().st_size // 2)
        os.kill(os.getpid(), 9)
    finish(partial, path)

pathlib.Path.replace = replace
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


@pytest.mark.parametrize(
    ("stage", "output"),
    [
        ("ingest", "data/work/labels.parquet"),
        ("clean", "data/work/cleaned/lstm.parquet"),
        ("train_bow", "models/bow/idf.safetensors"),
        ("embed tiny", "models/encoders/tiny"),
        ("ensemble", "models/model.json"),
        ("submit", "data/submission.csv"),
    ],
)
def test_after_a_kill_in_a_write_nothing_passes_for_finished(trained, stage, output):
    predict = "tweetsift", "predict", "data/sample/test.csv"
    expected = results(trained), trained.run(*predict)
    # DVC removes a stage's outputs before it starts.
    storage.remove(trained / output.removesuffix("/idf.safetensors"))
    command = "python", "-c", KILLED_IN_A_WRITE, *f"stages.{stage}".split()
    killed = trained.attempt(*command, env={"FATAL": output.rpartition("/")[2]})
    assert killed.returncode == -signal.SIGKILL
    assert list(trained.folder.rglob("*.partial"))
    assert not (trained / output).exists()
    if output.startswith("models"):
        assert "missing" in trained.refusal(*predict)
    trained.repro()
    assert (results(trained), trained.run(*predict)) == expected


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
