"""Branches, experiments and remotes, with real git and DVC."""

import json

import boto3
import pytest
from helpers import SAMPLE, Workspace, write_csv
from moto.server import ThreadedMotoServer

WORSE = {"vectorizer.max_features": 10}


def clone(workspace, folder, *options):
    workspace.run("git", "clone", "--quiet", *options, ".", folder)
    return Workspace(folder)


def branch(workspace, name, change):
    workspace.run("git", "switch", "--quiet", "--create", name, "main")
    workspace.set(change)
    workspace.repro()
    workspace.commit()


@pytest.fixture
def s3(monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    address = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    boto3.client("s3", endpoint_url=address).create_bucket(Bucket="shared")
    yield address
    server.stop()


@pytest.mark.slow
@pytest.mark.parametrize("remote", ["folder", "s3"])
def test_a_colleague_pulls_and_has_nothing_to_run(trained, tmp_path, request, remote):
    url = "s3://shared/cache" if remote == "s3" else tmp_path / "remote"
    trained.run("dvc", "remote", "add", "--default", "team", url)
    if remote == "s3":
        trained.run("dvc", "remote", "modify", "team", "endpointurl", request.getfixturevalue("s3"))
    trained.commit()
    trained.set({"bow.C": 3.0})
    trained.repro()
    trained.commit()
    trained.run("dvc", "push", "--all-commits", "--run-cache")

    other = clone(trained, tmp_path / "another place", "--config", "core.autocrlf=true")
    other.run("dvc", "pull", "--run-cache")
    assert other.stale() == set()
    assert other.repro() == set()
    predict = "tweetsift", "predict", "data/sample/test.csv"
    assert other.run(*predict) == trained.run(*predict)

    assert "bow.C" in other.run("tweetsift", "compare", "HEAD~")
    other.set({"bow.C": 1.0})
    assert other.repro(pull=True) <= {"evaluate"}


def test_dvc_shows_a_branch_against_main(trained_bow):
    branch(trained_bow, "worse", WORSE)
    assert "final.accuracy" in trained_bow.run("dvc", "metrics", "diff", "main")
    assert "vectorizer.max_features" in trained_bow.run("dvc", "params", "diff", "main")
    plots = json.loads(trained_bow.run("dvc", "plots", "diff", "main", "--json"))
    assert "errors" not in plots
    points = plots["data"]["metrics/plots/roc.json"][0]["content"]["data"]["values"]
    lines = {(point["model"], point["rev"]) for point in points}
    assert lines == {(model, rev) for model in ("bow", "final") for rev in ("main", "workspace")}


@pytest.mark.slow
def test_merging_two_branches_that_both_ran(trained_bow):
    branch(trained_bow, "one", {"bow.C": 5.0})
    branch(trained_bow, "two", {"vectorizer.min_df": 4})
    assert "dvc.lock" in trained_bow.attempt("git", "merge", "one").stdout
    assert "train_bow" in trained_bow.repro()
    trained_bow.commit()
    assert trained_bow.stale() == set()
    used = (trained_bow / "dvc.lock").read_text()
    assert "C: 5.0" in used
    assert "min_df: 4" in used
    assert len(trained_bow.run("git", "log", "-1", "--format=%p").split()) == 2


@pytest.mark.slow
@pytest.mark.parametrize("own_data", [False, True])
def test_experiments_and_a_queued_grid(trained_bow, own_data):
    if own_data:
        rows = [["text", "label"], *([row["text"], row["target"]] for row in SAMPLE[:400])]
        trained_bow.run("tweetsift", "data", write_csv(trained_bow.folder.parent / "own.csv", rows))
        trained_bow.repro()
        trained_bow.commit()
    trained_bow.run("dvc", "exp", "run", "--queue", "--name", "grid", "-S", "bow.C=0.01,30")
    trained_bow.run("dvc", "exp", "run", "--run-all")
    for name, value in {"grid-1": 0.01, "grid-2": 30}.items():
        result = json.loads(trained_bow.run("tweetsift", "compare", "main", name, "--json"))
        assert result["params"] == {"bow.C": [1.0, value]}
        assert result["rows"] == (400 if own_data else len(SAMPLE))
    trained_bow.run("dvc", "exp", "run", "-S", "bow.classifier=naive_bayes")
    assert "naive_bayes" in trained_bow.run("tweetsift", "compare", "main")
