"""The pin, and the way from one version to the next."""

import io
import json
import subprocess
import tarfile

import pandas as pd
import pytest
from helpers import BOW_ONLY, Workspace
from imports import ROOT

from tweetsift.core import storage
from tweetsift.workspace.params import load_params
from tweetsift.workspace.pin import text_digest

RELEASE = "4395a05"
PREDICT = "predict", "data/sample/test.csv"


def contents(workspace):
    files = (path for path in workspace.folder.rglob("*") if path.is_file())
    skipped = {".git", ".dvc", "__pycache__"}
    return {path: path.read_bytes() for path in files if not skipped & set(path.parts)}


def repin(workspace, **changes):
    storage.write_json(workspace / "tweetsift.lock", workspace.json("tweetsift.lock") | changes)


@pytest.fixture(scope="module")
def _old(tmp_path_factory):
    """A workspace that 0.1's own code made."""
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip(f"this clone lacks commit {RELEASE}")
    release = Workspace(tmp_path_factory.mktemp("release"))
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(release.folder, filter="data")
    folder = tmp_path_factory.mktemp("old")
    release.run("python", "-m", "tweetsift", "init", folder)
    return Workspace(folder)


@pytest.fixture
def old(_old, tmp_path):
    return _old.copy_to(tmp_path / "old")


@pytest.mark.slow
def test_a_0_1_workspace_predicts_upgrades_runs_and_compares(old):
    old.set(BOW_ONLY | {"bow.search_C": False})
    old.run("dvc", "repro")
    old.commit()

    def predicted(*program):
        return pd.read_csv(io.StringIO(old.run(*program, *PREDICT)))

    expected, accuracy = predicted("python", "-m", "tweetsift"), old.scores["final"]
    pd.testing.assert_frame_equal(predicted("tweetsift"), expected, atol=2e-6)
    old.run("tweetsift", "upgrade")
    pd.testing.assert_frame_equal(predicted("tweetsift"), expected, atol=2e-6)
    old.run("dvc", "repro")
    assert old.json("models/model.json")["format"] == 2
    assert old.scores["final"]["accuracy"] == pytest.approx(accuracy["accuracy"], abs=0.02)
    assert (
        json.loads(old.run("tweetsift", "compare", "main", "--json"))["verdict"]["result"]
        == "noise"
    )


def test_the_upgrade_keeps_what_is_the_users_and_says_what_changed(old):
    settings = (old / "params.yaml").read_text().replace("min_df: 2", "min_df: 3 # my reason")
    settings = settings.replace("\nsequences:", "\n# About these\nsequences:")
    (old / "pyproject.toml").write_text('[project]\nname = "mine"\n')
    (old / "params.yaml").write_text(settings.replace("  weighting: tfidf", "  # weighting"))
    mine = {
        "recipes/mine.yaml": "# Mine\nlstm: {enabled: false}\n",
        "recipes/bilstm.yaml": "# No\n",
    }
    for name, text in mine.items():
        (old / name).write_text(text)
    head = old.run("git", "rev-parse", "HEAD")

    said = old.run("tweetsift", "upgrade")
    assert "Removed tweetsift/" in said
    assert "Kept your version of recipes/bilstm.yaml" in said
    assert 'ensemble.metric: "auto" (yours is "accuracy")' in said
    assert "vectorizer.min_df" not in said
    assert "bow.balance: 0.5 (yours is 0.0)" in said
    assert "\n\n# About these\nsequences:" in (old / "params.yaml").read_text()
    assert not (old / "tweetsift").exists()
    assert "min_df: 3 # my reason" in (old / "params.yaml").read_text()
    params = load_params(old / "params.yaml")
    assert (params.ensemble.metric, params.vectorizer.weighting) == ("accuracy", "tfidf")
    assert {name: (old / name).read_text() for name in mine} == mine
    assert old.run("git", "rev-parse", "HEAD") == head
    assert "up to date" in old.run("tweetsift", "upgrade")
    assert "ingest" in old.stale()
    old.run("tweetsift", "recipe", "mine")
    assert load_params(old / "params.yaml").enabled_families == ["bow", "encoder"]


def test_the_upgrade_names_edited_code_and_changes_nothing(old):
    edited = [
        "dvc.yaml",
        "stages/submit.py",
        "tweetsift/text/cleaning.py",
        "tweetsift/text/mine.py",
    ]
    for name in edited:
        with (old / name).open("a") as file:
            file.write("# mine\n")
    before = contents(old)
    assert ", ".join(edited) in old.refusal("tweetsift", "upgrade")
    assert contents(old) == before


def test_an_edited_stage_stays_when_the_new_version_leaves_it_alone(new):
    (new / "stages/submit.py").write_text("# mine\n")
    (new / "stages/clean.py").write_text("# older\n")
    files = new.json("tweetsift.lock")["files"] | {"stages/clean.py": text_digest(b"# older\n")}
    repin(new, library="older", files=files)
    assert "Wrote stages/clean.py\n" in new.run("tweetsift", "upgrade")
    assert (new / "stages/submit.py").read_text() == "# mine\n"
    assert (new / "stages/clean.py").read_bytes() == (ROOT / "stages/clean.py").read_bytes()


@pytest.mark.parametrize("kind", ["old", "new"])
def test_another_library_stops_data_and_recipe(request, kind):
    workspace = request.getfixturevalue(kind)
    if kind == "new":
        repin(workspace, library="another")
        assert "tweetsift upgrade" in workspace.refusal("python", "-m", "stages.ingest")
    before = contents(workspace)
    for command in (["data", "data/sample"], ["recipe", "offline"]):
        assert "tweetsift upgrade" in workspace.refusal("tweetsift", *command)
    assert contents(workspace) == before


def test_a_newer_workspace_is_not_downgraded(new):
    repin(new, version="10.0.0")
    assert "newer than the installed" in new.refusal("tweetsift", "upgrade")


def test_a_workspace_holds_a_pin_and_no_library(new):
    assert not (new / "tweetsift").exists()
    pipeline = (new / "dvc.yaml").read_text()
    assert "tweetsift/" not in pipeline
    assert pipeline.count("tweetsift.lock") == pipeline.count("cmd:")
