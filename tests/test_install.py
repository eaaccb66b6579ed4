"""The wheel, in a clean environment far from the checkout."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import BOW_ONLY, Workspace
from imports import ROOT

from tweetsift.cli.main import COMMANDS
from tweetsift.workspace.template import TEMPLATE


@pytest.mark.slow
def test_init_repro_and_predict_from_an_installed_wheel(tmp_path, new):
    outside, uv = Workspace(tmp_path), {"UV_NATIVE_TLS": "1"}
    outside.run(
        "uv", "build", "--wheel", "--python", sys.executable, "--out-dir", ".", ROOT, env=uv
    )
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"tweetsift"}
    assert all(any(n.startswith(f"tweetsift/template/{part}") for n in names) for part in TEMPLATE)

    # No constraints, so this also tests what a fresh install resolves to.
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    outside.run("uv", "tool", "install", "--python", sys.executable, wheel, env=uv | tools)
    path = os.pathsep.join(
        [tools["UV_TOOL_BIN_DIR"], str(Path(shutil.which("git")).parent), os.defpath]
    )
    nobody = {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    unnamed = "unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL"
    printed = outside.run("bash", "-c", f"{unnamed}; tweetsift init 'my work'", env=nobody)

    workspace = Workspace(tmp_path / "my work")
    for name in ("dvc.yaml", "tweetsift.lock"):
        assert (workspace / name).read_text() == (new / name).read_text()
    assert workspace.run("git", "status", "--short") == ""
    assert "analytics = false" in (workspace / ".dvc/config").read_text()
    workspace.set(BOW_ONLY)
    commands = [line for line in printed.splitlines() if line.startswith("  ")]
    output = outside.run("bash", "-ec", "\n".join(commands), env=nobody)
    assert output.splitlines()[-1].startswith("1,1,")


def test_init_refuses_a_folder_that_is_not_empty(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not an empty folder" in Workspace(tmp_path).refusal("tweetsift", "init", ".")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_help_loads_no_library_and_bad_arguments_exit_with_2(tmp_path):
    outside = Workspace(tmp_path)
    for command in COMMANDS:
        done = outside.attempt("python", "-X", "importtime", "-m", "tweetsift", command, "--help")
        assert done.stdout.startswith(f"usage: tweetsift {command}")
        assert not {"numpy", "pyarrow", "pydantic"} & set(done.stderr.split())
    assert outside.attempt("tweetsift", "predict", "a.csv", "--text=b").returncode == 2
    assert "maybe you meant 'predict'" in outside.attempt("tweetsift", "predcit").stderr
    assert "tweetsift init DIR" in outside.refusal("tweetsift", "recipe")
