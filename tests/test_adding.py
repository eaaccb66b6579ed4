"""`tweetsift data --add`"""

from contextlib import chdir

import openpyxl
import pytest
from helpers import SAMPLE, write_csv

from tweetsift.data.dataset import load_dataset
from tweetsift.workspace.params import load_params

SHEET = ["id", "text", "label", "suggested"]
POOL = [
    ["1", "=cmd|smoke over the hill", "smoke"],
    ["007", "water  in the_x000D_\nstreet", "water"],
    ["3", "nice lunch", ""],
]


def dataset(workspace):
    with chdir(workspace.folder):
        params = load_params()
        return load_dataset(params.data, params.split, params.seed)


def rows_of(workspace):
    found = dataset(workspace)
    labels = found.labels.task.to_names(found.labels.truth).to_pylist()
    return list(zip(*found.texts.to_pydict().values(), labels, strict=True))


def add(workspace, rows, *options, header=SHEET):
    sheet = write_csv(workspace / "sheet.csv", [header, *rows])
    return workspace.run("tweetsift", "data", "--add", sheet, *options)


def saved(workspace):
    files = [
        workspace / "params.yaml",
        workspace / "data/raw.dvc",
        *workspace.folder.glob("data/raw/*"),
    ]
    return {path.name: path.read_bytes() for path in files}


def start(workspace, labels, *options):
    rows = [[n, f"text {n}", label, n % 3] for n, label in enumerate(labels * 6, 1)]
    train = write_csv(workspace / "train.csv", [["id", "text", "label", "event"], *rows])
    pool = write_csv(workspace / "pool.csv", [["id", "text", "keyword"], *POOL])
    workspace.run("tweetsift", "data", train, "--unlabelled", pool, *options)
    return workspace


@pytest.fixture
def started(new):
    return start(new, ["fire", "flood"])


def test_a_sheet_adds_and_corrects_once_and_edits_no_original(started):
    before = saved(started)
    sheet = [
        ["1", "'=cmd|smoke over the hill", "Fire ", "flood"],
        ["'007", "water in the\r\nstreet", "flood", "flood"],
        ["3", "nice lunch", "", "fire"],
        ["2", "text 2", "fire", "fire"],
        ["4", "text 4", "flood", "fire"],
    ]
    printed = add(started, sheet)
    assert "Added 2 rows (fire: 1, flood: 1)" in printed
    assert "2 from flood to fire" in printed
    assert "(no label)" in printed
    rows = rows_of(started)
    assert rows[:2] == [("1", "text 1", "", "fire"), ("2", "text 2", "", "fire")]
    assert rows[12:] == [(*POOL[0], "fire"), (*POOL[1], "flood")]
    assert dataset(started).unlabelled.values["text"] == ["nice lunch"]

    after = saved(started)
    changed = {name for name in after if after[name] != before.get(name)}
    assert changed == {"params.yaml", "raw.dvc", "added-1.jsonl"}
    assert "data/raw.dvc" not in started.stale()
    assert "Nothing to add or change" in add(started, sheet)
    assert saved(started) == after


def test_a_workbook_and_files_without_ids(started):
    book = openpyxl.Workbook()
    for row in [SHEET, ["3", "nice lunch", "fire", "flood"], ["007", POOL[1][1], None, "fire"]]:
        book.active.append(row)
    book.save(started / "sheet.xlsx")
    write_csv(started / "more.csv", [["tweet"], ["rain again"], ["text 1"]])
    command = "tweetsift", "data", "--add", "sheet.xlsx", "--add", "flood=more.csv"
    started.run(*command)
    rows = rows_of(started)
    assert rows[0] == ("1", "text 1", "", "flood")
    assert rows[12:] == [("3", "nice lunch", "", "fire"), ("more.csv:1", "rain again", "", "flood")]
    assert started.run(*command).count("Nothing to add") == 2


def test_an_unknown_label_is_questioned(started):
    before, rows = saved(started), [["8", "a", "flod", ""], ["9", "b", "hail", ""]]
    sheet = write_csv(started / "sheet.csv", [SHEET, *rows])
    refusal = started.refusal("tweetsift", "data", "--add", sheet)
    assert "'flod' (did you mean 'flood'?), 'hail'" in refusal
    assert "--new-label" in refusal
    write_csv(sheet, [SHEET, ["8", "a", "fire|flood", ""]])
    assert "several labels" in started.refusal("tweetsift", "data", "--add", sheet)
    assert saved(started) == before
    assert "hail (1)" in add(started, rows[1:], "--new-label", "hail")


def test_several_labels_a_text(new):
    start(new, ["fire#urgent", "flood", "fire"], "--label-separator", "#")
    sheet = [["3", "nice lunch", "None", ""], ["2", "text 2", "urgent|flood", ""]]
    add(new, [*sheet, ["1", "text 1", "", "flood"], ["3", "text 3", "none", ""]])
    labels = [row[-1] for row in rows_of(new)]
    assert labels[:3] + labels[18:] == [["fire", "urgent"], ["flood", "urgent"], [], []]


@pytest.mark.parametrize("holdout", [None, 0.2])
def test_rows_keep_their_folds_as_the_data_grows(new, holdout):
    rows = [[row["text"], row["target"]] for row in SAMPLE[::3]]
    new.set({"split.holdout": holdout})
    new.run("tweetsift", "data", write_csv(new / "a.csv", [["text", "label"], *rows[::3]]))
    folds = dataset(new).labels.folds.tolist()
    for part in (rows[1::3], rows[2::3]):
        flipped = [[text, 1 - int(label)] for text, label in part[:5] + rows[:15:3]]
        retweet = [f"RT @x: {rows[3][0]}", rows[3][1]]
        add(new, [*part, retweet], header=["text", "label"])
        add(new, flipped, header=["text", "label"])
        labels = dataset(new).labels
        assert len(labels) > len(folds) + 90
        assert labels.folds[: len(folds)].tolist() == folds
        folds = labels.folds.tolist()
    assert len(set(zip(labels.repeats, folds, strict=True))) == len(set(labels.repeats))
    shares = [folds.count(fold) / len(folds) for fold in range(5)]
    assert shares == pytest.approx([(1 - (holdout or 0)) / 5] * 5, abs=0.02)


def test_added_rows_join_their_group_or_start_one(new):
    start(new, ["fire", "flood"], "--group-column", "event")
    add(new, [["new text", "fire", 1], ["other", "flood", 9]], header=["text", "label", "event"])
    labels = dataset(new).labels
    assert labels.group_names == ["1", "2", "0", "9"]
    assert labels.folds[12] == labels.folds[0]
    assert labels.folds[13] not in labels.folds[:13]


def test_additions_outlast_a_change_of_the_other_files_and_are_never_lost(started):
    add(started, [["3", "nice lunch", "fire", ""]])
    started.run("tweetsift", "data", "train.csv", "--test", "pool.csv")
    assert len(rows_of(started)) == 13
    with (started / "train.csv").open("a") as file:
        file.write("99,one more,flood,0\n")
    assert "--add data/raw/added-1.jsonl" in started.run("tweetsift", "data", "train.csv")
    assert rows_of(started)[-1][1] == "one more"
    started.run("tweetsift", "data", "--add", "data/raw/added-1.jsonl")
    assert rows_of(started)[-1] == ("3", "nice lunch", "", "fire")


def test_additions_are_not_applied_to_another_column_of_labels(started):
    add(started, [["3", "nice lunch", "fire", ""]])
    assert "not used" in started.run("tweetsift", "data", "--label-column", "event")
    assert dataset(started).labels.task.classes == ["0", "1", "2"]


def test_adding_to_the_sample_leaves_the_sample_alone(new):
    before = (new / "data/sample/train.csv").read_bytes()
    add(new, [["x", "a brand new text", "1", ""]])
    assert (new / "data/sample/train.csv").read_bytes() == before
    assert rows_of(new)[-1] == ("x", "a brand new text", "", "1")
