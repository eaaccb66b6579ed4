"""Workspaces that tests drive as a user would, and a transformer small enough to build at once."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib import import_module
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from dvc.repo import Repo
from imports import ROOT
from safetensors.numpy import save_file

from tweetsift.cli.main import main
from tweetsift.core.dealing import deal
from tweetsift.core.labels import Labels
from tweetsift.core.task_kinds import OneLabel
from tweetsift.workspace.params import read_yaml
from tweetsift.workspace.settings import edited_params
from tweetsift.workspace.stage import run_watched
from tweetsift.workspace.tools import environment

ODD_TEXTS = ["", "NA", "null", "!!!", "http://t.co/abc123", "🔥🔥🌊"]
TINY = {"model": "data/encoders/tiny", "layers": [1, 2], "token_layers": [1]}
QUICK = {
    "split.folds": 3,
    "bow.search_C": False,
    "sequences.model": TINY["model"],
    "sequences.dimensions": 16,
    "lstm.min_rows": 0,
    "lstm.layers": [8],
    "lstm.epochs": 3,
    "lstm.learning_rate": 0.03,
    "encoders": {"tiny": TINY},
    "encoder_head.landmarks": 100,
    "token_head.min_rows": 0,
    "token_head.units": 16,
    "token_head.epochs": 3,
    "token_head.learning_rate": 0.02,
}
BOW_ONLY = {"lstm.enabled": False, "encoder_head.enabled": False}
IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in {"NAME": "test", "EMAIL": "test@localhost"}.items()
}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


SAMPLE = read_csv(ROOT / "data/sample/train.csv")
TEXTS = [row["text"] for row in SAMPLE]
CODES = np.array([int(row["target"]) for row in SAMPLE])


def labels_for(codes, groups=None, folds=3):
    groups = np.arange(len(codes)) if groups is None else groups
    classes = [str(code) for code in range(codes.max() + 1)]
    task = OneLabel(classes, 1 if len(classes) == 2 else None)
    folds = deal(codes, groups, [1.0] * folds, seed=0)
    return Labels(task, task.from_codes(pa.array(codes)), groups, groups, folds)


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def copy_to(self, folder):
        return Workspace(shutil.copytree(self.folder, folder, symlinks=True))

    def start(self, *command, env=None, **options):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=environment() | IDENTITY | (env or {}),
            encoding="utf-8",
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options,
        )

    def attempt(self, *command, **options):
        """A tweetsift command runs in this process, unless it is given `stdin` or `env`."""
        if command[0] == "tweetsift" and not options:
            return self._attempt_here(command)
        with self.start(*command, env=options.get("env")) as process:
            output, errors = process.communicate(options.get("stdin", ""))
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def _attempt_here(self, command):
        output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
        code = 0
        with (
            chdir(self.folder),
            redirect_stdout(output),
            redirect_stderr(errors),
            patch.object(sys, "argv", list(map(str, command))),
        ):
            try:
                main()
            except SystemExit as stop:
                code = stop.code
                if isinstance(code, str):
                    print(code, file=sys.stderr)
                    code = 1
        streams = (stream.detach().getvalue().decode() for stream in (output, errors))
        return subprocess.CompletedProcess(command, code, *streams)

    def run(self, *command, **options):
        done = self.attempt(*command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refusal(self, *command, **options):
        """The one line that a failing command prints."""
        done = self.attempt(*command, **options)
        assert done.returncode == 1, done.stdout + done.stderr
        (line,) = done.stderr.splitlines()
        assert line.startswith("error: ")
        return line

    def repro(self, *targets, **options):
        """The stages that really ran. What they printed is left in `printed`.

        DVC and the stages run in this process, to save their imports.
        """
        ran = set()

        def run_here(_shell, command, **_):
            name, *arguments = command.removeprefix("python -m stages.").split()
            run_watched(import_module(f"stages.{name}").main, name, *arguments)
            ran.add("@".join([name, *arguments]))

        with (
            chdir(self.folder),
            redirect_stdout(io.StringIO()) as output,
            patch("dvc.stage.run._run", run_here),
            Repo() as repo,
        ):
            repo.reproduce(list(targets), **options)
        self.printed = output.getvalue()
        return ran

    def stale(self):
        with chdir(self.folder), Repo() as repo:
            return set(repo.status())

    def set(self, changes):
        file = self / "params.yaml"
        settings = read_yaml(file)
        for key, value in changes.items():
            *parents, last = key.split(".")
            section = settings
            for name in parents:
                section = section[name]
            section[last] = value
        file.write_text(edited_params(settings, file), encoding="utf-8")

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Test")

    def json(self, name):
        return json.loads((self / name).read_bytes())

    @property
    def scores(self):
        return self.json("metrics/scores.json")


def make_tiny_encoder(folder, width=32, depth=2):
    """A BERT with random weights, which knows the sample's commonest words."""
    folder.mkdir(parents=True)
    words = Counter(re.findall(r"[a-z]+", " ".join(TEXTS).lower()))
    tokens = ["[UNK]", "[CLS]", "[SEP]", *(word for word, _ in words.most_common(600))]
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: number for number, token in enumerate(tokens)},
        },
    }
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": width,
        "num_attention_heads": 2,
        "num_hidden_layers": depth,
        "max_position_embeddings": 64,
    }
    normal = np.random.default_rng(0).normal
    weights = {
        "embeddings.word_embeddings.weight": normal(size=(len(tokens), width)),
        "embeddings.position_embeddings.weight": normal(0, 0.1, (64, width)),
    }
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}." for number in range(depth)):
        norms += [layer + "attention.output.LayerNorm", layer + "output.LayerNorm"]
        attention = ["self.query", "self.key", "self.value", "output.dense"]
        for name in [*(f"attention.{n}" for n in attention), "intermediate.dense", "output.dense"]:
            weights[f"{layer}{name}.weight"] = normal(0, 0.1, (width, width))
            weights[f"{layer}{name}.bias"] = normal(0, 0.1, width)
    for name in norms:
        weights |= {f"{name}.weight": np.ones(width), f"{name}.bias": np.zeros(width)}
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
