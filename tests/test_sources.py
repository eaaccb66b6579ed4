"""`tweetsift data`: what each file is for, what goes into params.yaml, and failures."""

import signal
import sys
from contextlib import chdir
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import TEXTS, write_csv

from tweetsift import TweetsiftError
from tweetsift.core import storage
from tweetsift.workspace.language import language_of
from tweetsift.workspace.params import load_params, shipped_settings
from tweetsift.workspace.sources import Files, Source, expand, sort_files

SPANISH = [
    "el agua sigue subiendo cerca del puente y los vecinos se han ido",
    "esta noche vamos a cenar con unos amigos en el centro de la ciudad",
]
ENGLISH = [
    "the water is still rising near the bridge and the neighbours have left",
    "tonight we are having dinner with some friends in the middle of town",
]


def data_file(path, texts=ENGLISH, **dialect):
    rows = [[f"{texts[n % 2]} {n}", "ab"[n % 2]] for n in range(10, 30)]
    path.parent.mkdir(exist_ok=True)
    return write_csv(path, [["text", "label"], *rows], **dialect)


def sort_folder(folder, names, given=None):
    for name in names.split():
        (folder / name).touch()
    files = sort_files(expand(str(folder), folder), given or Files([]))
    return " ".join(s.path.name for s in files.train), " ".join(path.name for path in files.test)


@pytest.mark.parametrize(
    ("train", "test", "others"),
    [
        ("x_train.tsv", "x_test.tsv", "x_dev.tsv labeled_5_set1.tsv"),
        ("train.csv", "test.csv", "oos_test.csv dev.csv train_dev.csv train.py"),
        ("train.csv", "", "validation.csv unlabelled.csv"),
        ("train-00000.parquet train-00001.parquet", "test-00000.parquet test-00001.parquet", ""),
        ("TweetsTrain.csv.gz", "TweetsTest.csv", "val2.csv"),
        ("trainset.jsonl", "testset.jsonl", "devset.jsonl"),
        ("cooking.train", "cooking.test", "cooking.valid README.txt"),
        ("contest.csv protests.csv", "test.csv", "sample_submission.csv dev.csv"),
    ],
)
def test_names_say_what_each_file_is_for(tmp_path, train, test, others):
    assert sort_folder(tmp_path, f"{train} {test} {others}") == (train, test)


@pytest.mark.parametrize("names", ["floods.csv nuclear_test.csv", "test.csv", "x_dev.csv"])
def test_it_asks_when_the_names_do_not_settle_it(tmp_path, names):
    with pytest.raises(TweetsiftError, match="--train"):
        sort_folder(tmp_path, names)


def test_a_dev_or_test_file_is_trained_on_only_when_asked(tmp_path):
    dev, train = Source(tmp_path / "dev.csv"), Source(tmp_path / "train.csv")
    assert sort_files([train, dev], Files([])) == Files([train], unused=[dev])
    assert sort_files([train], Files([dev])).train == [dev, train]
    assert sort_files([dev], Files([])).train == [dev]
    with chdir(tmp_path), pytest.raises(TweetsiftError, match="no training file"):
        sort_files([train], Files([], test=[Path("train.csv")]))


def test_files_of_one_name_are_told_apart_by_their_folders(new):
    data_file(new / "fire/train.csv")
    data_file(new / "flood/train.csv", ["water everywhere", "lunch"])
    printed = new.run("tweetsift", "data", "fire", "flood", "--group-by-file")
    assert "2 groups in 2 folds: fire-train, flood-train" in printed


def test_what_was_chosen_is_recorded_but_not_forced_on_a_later_file(new):
    new.run("tweetsift", "data", data_file(new / "a.csv", delimiter=";"))
    data = load_params(new / "params.yaml").data
    assert (data.delimiter, data.header, data.label_column) == (";", True, "label")
    pool = write_csv(new / "pool.csv", [["id", "text"], [7, "one more"], [8, " "]])
    assert "1 unlabelled texts" in new.run("tweetsift", "data", "--unlabelled", pool)
    new.repro("ingest")
    rows = storage.read_table(new / "data/work/unlabelled.parquet").to_pylist()
    assert rows == [{"id": "7", "text": "one more", "keyword": ""}]


def state(workspace):
    files = [workspace / "params.yaml", *(workspace / "data").rglob("*")]
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.parametrize(
    "step",
    ["shutil.copyfile", "dvc.repo.Repo.add", "tweetsift.core.storage.write_text"],
)
def test_a_failure_at_any_step_changes_nothing_and_can_be_retried(new, monkeypatch, step):
    def fail(*_, **__):
        raise OSError("No space left on device")

    new.run("tweetsift", "data", data_file(new / "a.csv"))
    before, second = state(new), data_file(new / "b.csv", ENGLISH[::-1])
    with monkeypatch.context() as patched:
        patched.setattr(step, fail)
        assert "No space left" in new.refusal("tweetsift", "data", second)
    assert state(new) == before
    assert list(new.folder.rglob("b.csv")) == [second]
    new.run("tweetsift", "data", second)
    assert [path.name for path in (new / "data/raw").iterdir()] == ["b.csv"]
    assert "data/raw.dvc" not in new.stale()


KILLED_AT_A_MOVE = """
import os, shutil, signal, sys
from tweetsift.cli.main import main
moves, move = [int(sys.argv.pop())], shutil.move
def deadly(source, target):
    if os.path.basename(source) in {"raw", "raw.dvc"}:
        moves[0] -= 1
        if moves[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)
    return move(source, target)
shutil.move = deadly
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("moves", [0, 1, 2, 3])
def test_a_kill_leaves_params_alone_and_does_not_block_the_retry(new, moves):
    new.run("tweetsift", "data", data_file(new / "a.csv"))
    before, second = state(new), data_file(new / "b.csv", ENGLISH[::-1])
    killed = new.attempt(sys.executable, "-c", KILLED_AT_A_MOVE, "data", second, moves)
    assert killed.returncode == -signal.SIGKILL
    assert (new / "params.yaml").read_bytes() == before[new / "params.yaml"]
    assert moves or state(new) == before
    new.run("tweetsift", "data", second)
    assert set(new.folder.rglob("[ab].csv")) == {new / "a.csv", second, new / "data/raw/b.csv"}
    assert "data/raw.dvc" not in new.stale()


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (TEXTS, "en"),
        (TEXTS[:90] + SPANISH * 5, "en"),
        (TEXTS[:50] + SPANISH * 25, "es"),
        (["消防队员仍在城北扑救山火 http://t.co/abc @user"], "zh"),
        (["لا تزال فرق الإطفاء تكافح الحريق شمال المدينة"], "ar"),
        (["!!", "12", "lol", "http://t.co/abcdefghijklmnopqrstuvwxyz"], "en"),
    ],
)
def test_the_language_of_texts(texts, language):
    assert language_of(pa.array(texts)) == language


def method(workspace):
    return load_params(workspace / "params.yaml").model_dump(exclude={"data"})


def test_another_language_switches_to_the_multilingual_recipe_and_english_back(new):
    shipped = method(new)
    assert "Switched" in new.run("tweetsift", "data", data_file(new / "es.csv", SPANISH))
    switched = method(new)
    new.run("tweetsift", "recipe", "multilingual")
    assert switched == method(new) != shipped
    assert "went back" in new.run("tweetsift", "data", data_file(new / "en.csv"))
    assert method(new) == shipped


def test_the_language_never_undoes_a_choice(new):
    spanish, english = data_file(new / "es.csv", SPANISH), data_file(new / "en.csv")
    new.set({"sequences.model": "data/encoders/mine", "vectorizer.min_df": 7})
    assert "Kept your own settings of sequences" in new.run("tweetsift", "data", spanish)
    params = load_params(new / "params.yaml")
    assert params.sequences.revision == shipped_settings()["sequences"]["revision"]
    assert (params.sequences.model, params.vectorizer.min_df) == ("data/encoders/mine", 7)
    assert params.encoders.keys() != shipped_settings()["encoders"].keys()
    for recipe, files in [("default", [spanish, english]), ("multilingual", [spanish, english])]:
        new.run("tweetsift", "recipe", recipe)
        chosen = method(new)
        for path in files:
            new.run("tweetsift", "data", path)
            assert method(new) == chosen


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "options", "expected"),
    [
        ("humaid/canada_wildfires_2016", [], "1,569 labelled rows"),
        ("tweeteval/irony", [], "Positive label: irony"),
        ("clinc150", [], "Not used: oos_test.csv"),
        ("goemotions", ["--label-separator", ","], "28 labels"),
        ("umsab/arabic", [], "multilingual recipe"),
    ],
)
def test_public_data_sets_as_they_come(new, real_data, folder, options, expected):
    printed = new.run("tweetsift", "data", real_data / folder, *options)
    assert expected in printed
    assert "test rows have labels" in printed
    assert len(load_params(new / "params.yaml").data.train) == 1
