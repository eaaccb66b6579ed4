"""Files of different kinds in one data set, and tweetsift's own files when they come back."""

import json
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from helpers import write_csv

from tweetsift import TweetsiftError
from tweetsift.core.labels import HOLDOUT
from tweetsift.core.task_kinds import OneLabel
from tweetsift.data.additions import write_additions
from tweetsift.data.dataset import load_dataset
from tweetsift.data.folds import deal_named_groups
from tweetsift.data.rows import Columns
from tweetsift.data.scored import read_labelled
from tweetsift.data.settings import Data, Split
from tweetsift.data.sheets import Sheet, compare_sheet
from tweetsift.evaluation.alignment import joint_task
from tweetsift.evaluation.files import LabelledFiles
from tweetsift.files.reading import Reading
from tweetsift.files.tables import open_table
from tweetsift.files.writing import write_file
from tweetsift.review.pool import draw_candidates, with_scored_texts
from tweetsift.workspace.params import load_params
from tweetsift.workspace.sources import Files, expand, sort_files

HEADER = ["id", "text", "label", "event"]
ROWS = [[n, f"text {n}", ["fire", "flood"][n % 2], f"e{n // 4}"] for n in range(12)]
TASK = OneLabel(["fire", "flood"], 0)


@pytest.fixture(autouse=True)
def _in_a_folder_with_training_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(Path("train.csv"), [HEADER, *ROWS])
    labels = [["fire"], ["flood"], ["fire", "flood"]] * 4
    write_lines("several.jsonl", [{"text": f"t {n}", "labels": x} for n, x in enumerate(labels)])


def write_lines(name, records):
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    Path(name).write_text("".join(lines), encoding="utf-8")


def settings(**given):
    return Data(**{"folder": ".", "test": None} | given)


def load(**given):
    return load_dataset(settings(**given), Split(), seed=1)


def changes(name, columns=None, **given):
    sheet = Sheet(Path(name), columns=columns or Columns())
    return compare_sheet(sheet, load(**given), settings(**given))


def sorted_names(*arguments):
    found = [source for argument in arguments for source in expand(argument, Path())]
    files = sort_files(found, Files([]))
    parts = [source.path for source in files.train], files.test
    return [["/".join(path.parts[-2:]) for path in part] for part in parts]


def test_a_folder_says_what_its_files_are_for_unless_it_holds_them_all():
    with zipfile.ZipFile("ds.zip", "w") as archive:
        for name in ["ds/train/a.csv", "ds/test/a.csv", "ds/test/b.csv", "ds/notes.csv"]:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).touch()
            archive.write(name)
    tests = ["test/a.csv", "test/b.csv"]
    assert sorted_names("ds/train", "ds/test") == [["train/a.csv"], tests]
    assert sorted_names("ds.zip") == [["train/a.csv"], tests]
    assert sorted_names("ds/test") == [tests, []]


def write_predictions(**kept):
    guesses = {"id": ["0", "a", "b"], "label": ["flood"] * 3, "p_fire": [0.4] * 3}
    texts = {"p_flood": [0.6] * 3, "text": ["text 0", "@ann it burns", "'tis wet"]}
    write_file(Path("out.csv"), [pa.table(guesses | texts | kept)])


def test_guesses_are_not_taken_for_the_labels_beside_them():
    write_predictions(input_label=["fire", "fire", "flood"])
    for attempt in (
        lambda: read_labelled(Path("out.csv"), TASK, {"label": "label"}),
        lambda: changes("out.csv"),
        lambda: load(train=["out.csv"]),
    ):
        with pytest.raises(TweetsiftError, match="--label-column input_label"):
            attempt()
    found = changes("out.csv", Columns(labels=["input_label"]))
    added = [(each.text, *each.labels) for each in found.additions]
    assert added == [("@ann it burns", "fire"), ("'tis wet", "flood")]
    assert load(test="out.csv").test_rows["labels"].to_pylist() == [["fire"], ["fire"], ["flood"]]


def test_guesses_alone_are_taken_with_a_note():
    write_predictions()
    assert "a model's guesses" in read_labelled(Path("out.csv"), TASK, {}).notes[0]
    assert not read_labelled(Path("out.csv"), TASK, {}, given=Columns(labels=["label"])).notes


def test_a_name_without_letters_does_not_make_a_header_of_other_rows():
    write_csv(Path("a.csv"), [["the hill is on fire"], ["🔥🔥"], ["water in the street"]])
    with open_table(Path("a.csv"), Reading(), ["text", "|"]) as table:
        assert len(next(table.batches({"text": 0}))["text"]) == 3


def write_export(path):
    def annotation(n, user):
        answers = {"topic": ["fire", "flood"][(n + (user > 1)) % 2], "mood": "abc"[n % 3]}
        result = [{"from_name": q, "value": {"choices": [a]}} for q, a in answers.items()]
        return {"completed_by": user, "result": result}

    tasks = [
        {"id": n, "data": {"text": f"t {n}"}, "annotations": [annotation(n, u) for u in (1, 2, 3)]}
        for n in range(12)
    ]
    path.write_text(json.dumps(tasks))


def test_the_question_can_be_changed_and_must_agree_with_the_label_column(new):
    write_export(new / "a.json")
    new.run("tweetsift", "data", "a.json")
    assert "a: 4, b: 4, c: 4" in new.run("tweetsift", "data", "--question", "mood")
    both = "--question", "mood", "--label-column", "topic"
    assert "disagree" in new.refusal("tweetsift", "data", *both)
    new.run("tweetsift", "data", "a.json", "--label-column", "mood")
    assert load_params(new / "params.yaml").data.question is None


@pytest.mark.parametrize("choice", [{"annotator": "1"}, {"question": "mood"}])
def test_an_added_export_is_read_for_the_saved_question_and_annotator(choice):
    write_export(Path("a.json"))
    assert changes("a.json", train=["a.json"], **choice).skipped == {"already labelled so": 12}
    write_csv(Path("blank.csv"), [["text", "label"], ["t 0", ""]])
    assert not changes("blank.csv", train=["a.json"], **choice).notes


def test_label_first_takes_a_word_only_from_files_that_start_with_labels():
    Path("q.train").write_text("".join(f"{label} {text}\n" for _, text, label, _ in ROWS))
    Path("q.test").write_text("fire it burns\n")
    Path("pool.train").write_text("Flood waters rise\nHelp\n")
    found = load(train=["q.train"], test="q.test", unlabelled=["pool.train"], format="label-first")
    assert found.unlabelled.values["text"] == ["Flood waters rise", "Help"]
    assert (found.test.values["text"], found.test.values["label"]) == (["it burns"], ["fire"])


def test_the_encoding_of_a_table_is_not_applied_to_json():
    write_lines("a.jsonl", [{"text": "café"}])
    Path("b.csv").write_bytes("text\ninundación\n".encode("cp1252"))
    found = load(unlabelled=["a.jsonl", "b.csv"], encoding="cp1252")
    assert found.unlabelled.values["text"] == ["café", "inundación"]


def test_a_sheet_and_a_format_reach_the_files_that_they_are_for(new):
    book = openpyxl.Workbook()
    for page in (book.active, book.create_sheet("b")):
        page["A1"], page["A2"] = "text", f"from {page.title}"
    book.save(new / "t.xlsx")
    (new / "pool.txt").write_text("text,label\none,two\n")
    train = write_csv(new / "train.csv", [HEADER, *ROWS])
    new.run("tweetsift", "data", train, "--test", "t.xlsx", "--sheet", "b")
    new.run("tweetsift", "data", "--unlabelled", "pool.txt", "--format", "lines")
    saved = load_params(new / "params.yaml").data.model_dump()
    found = load(**saved | {"folder": str(new / "data/raw")})
    assert found.test.values["text"] == ["from b"]
    assert found.unlabelled.values["text"] == ["text,label", "one,two"]


def test_copies_of_test_texts_are_not_offered_and_are_counted_when_added():
    write_csv(Path("test.csv"), [["text", "label"], ["it burns", "fire"]])
    write_csv(Path("more.csv"), [["text", "label"], ["RT @a: It burns!", "fire"], ["wet", "flood"]])
    found = load(test="test.csv", unlabelled=["more.csv"])
    seen = with_scored_texts(pa.array(["text 0"]), found.test_rows)
    assert draw_candidates(found.unlabelled.to_table(), seen, 5)["text"].to_pylist() == ["wet"]
    assert "1 added rows are copies of test" in changes("more.csv", test="test.csv").notes[0]


@pytest.mark.parametrize("separator", [None, "none", "#"])
def test_a_sheet_of_several_labels_means_the_same_to_add_and_evaluate(separator):
    rows = [["a", "fire|flood", "fire"], ["b", "None", "fire"], ["c", "", "fire"]]
    path = write_csv(Path("sheet.csv"), [["text", "label", "suggested"], *rows])
    data = {"train": ["several.jsonl"], "label_separator": separator}
    found = load(**data)
    scored = read_labelled(path, found.labels.task, found.columns.to_saved())
    assert scored.table["labels"].to_pylist() == [["fire", "flood"], [], None]
    assert [each.labels for each in changes(path, **data).added] == [("fire", "flood"), ()]


@pytest.mark.parametrize("empty_lists", [0, 1])
def test_null_is_unlabelled_and_an_empty_list_is_no_label(empty_lists):
    records = [{"text": "a", "labels": None}, *[{"text": "b", "labels": []}] * empty_lists]
    write_lines("more.jsonl", records)
    found = load(train=["several.jsonl", "more.jsonl"])
    assert (len(found.labels), found.train.dropped) == (12 + empty_lists, {"no label": 1})


def test_a_file_to_score_needs_some_of_the_labels_and_one_a_text():
    with pytest.raises(TweetsiftError, match="has none of the model's labels"):
        LabelledFiles(["hail=train.csv"]).read(TASK, {})
    with pytest.raises(TweetsiftError, match=r"several\.jsonl: the model gives each text one"):
        LabelledFiles(["several.jsonl"]).read(TASK, {})
    found = load(test="several.jsonl")
    assert found.test_rows["labels"].to_pylist()[:3] == [["fire"], ["flood"], None]
    assert "several.jsonl: 4 rows have several labels" in found.test.notes[0]


def test_only_two_positive_labels_can_differ():
    three = OneLabel(["fire", "flood", "hail"], None)
    assert joint_task(replace(three, positive=0), three) == three
    with pytest.raises(TweetsiftError, match="different positive labels"):
        joint_task(TASK, replace(TASK, positive=1))


def test_rows_added_before_the_groups_wait_for_their_sheet():
    write_csv(Path("sheet.csv"), [HEADER, [50, "new", "fire", "e1"], [0, "text 0", "flood", "e0"]])
    write_additions(Path("1.jsonl"), changes("sheet.csv").additions)
    grouped = {"group_column": "event", "added": ["1.jsonl"]}
    found = load(**grouped)
    assert (len(found.labels), found.train.dropped.total(), found.labels.strata[0]) == (12, 1, 1)
    write_additions(Path("2.jsonl"), changes("sheet.csv", **grouped).additions)
    found = load(**grouped | {"added": ["1.jsonl", "2.jsonl"]})
    assert (found.labels.group_names, found.train.dropped) == (["e0", "e1", "e2"], {})
    assert found.labels.folds[12] == found.labels.folds[4]


def test_a_file_of_additions_can_be_added_again_whole():
    rows = [[n, text, "fire|flood" if n % 3 else label, event] for n, text, label, event in ROWS]
    write_csv(Path("train.csv"), [HEADER, *rows])
    write_csv(Path("sheet.csv"), [HEADER, [50, "a", "none", "e1"], [51, "b", "fire", "e9"]])
    data = {"group_column": "event", "label_separator": "|"}
    added = changes("sheet.csv", **data).added
    assert [(each.labels, each.group) for each in added] == [((), "e1"), (("fire",), "e9")]
    write_additions(Path("1.jsonl"), added)
    assert changes("1.jsonl", **data).added == added


def test_a_file_that_dvc_would_not_watch_is_refused():
    Path("data").mkdir()
    for name in ("../train.csv", str(Path("train.csv").resolve())):
        with pytest.raises(TweetsiftError, match=r"outside data\.folder"):
            load(folder="data", train=[name])
        assert len(load(folder="", train=[name.removeprefix("../")]).labels) == 12


@pytest.mark.parametrize(
    ("sizes", "held"),
    [([3000, 200, 200], 200), ([600, 210, 150, 40], 190), ([3000] + [10] * 100, 800)],
)
def test_a_holdout_of_uneven_groups_comes_near_its_share_on_every_seed(sizes, held):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    for seed in range(8):
        folds = deal_named_groups(np.zeros_like(groups), groups, Split(holdout=0.2), seed)
        assert Counter(folds)[HOLDOUT] == pytest.approx(held, rel=0.1)
        assert len(set(folds)) >= 3


def test_two_groups_are_too_few_for_a_holdout():
    with pytest.raises(TweetsiftError, match=r"split\.holdout"):
        deal_named_groups(np.zeros(10, int), np.arange(10) % 2, Split(holdout=0.2), 1)
