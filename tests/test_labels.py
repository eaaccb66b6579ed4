"""Classes, several labels a text, groups, and the labels of a file that is scored."""

import json
import shutil

import numpy as np
import pytest
from helpers import BOW_ONLY, write_csv
from imports import ROOT

from tweetsift import TweetsiftError
from tweetsift.core.task_kinds import OneLabel, SeveralLabels
from tweetsift.data.classes import positive_class
from tweetsift.data.dataset import load_dataset
from tweetsift.data.rows import Columns
from tweetsift.data.scored import read_labelled
from tweetsift.data.settings import Data, Split
from tweetsift.data.summary import describe

EXPORTS = ROOT / "tests/fixtures/exports"
FLAGS = ["flood", "fire", "urgent"]
THREE = {"chat": 20, "fire": 20, "flood": 20}


def load(path, split=None, **settings):
    data = Data(**{"folder": str(path.parent), "train": [path.name], "test": None} | settings)
    return load_dataset(data, split or Split(), seed=1)


def labelled(folder, *labels, name="train.csv", times=6):
    rows = [[f"text {n}", label] for n, label in enumerate(labels * times)]
    return write_csv(folder / name, [["text", "label"], *rows])


def sizes(dataset):
    return dict(zip(dataset.labels.task.classes, dataset.labels.truth.sum(axis=0), strict=True))


@pytest.mark.parametrize(
    ("name", "expected", "dropped"),
    [
        ("array.json", THREE, 0),
        ("nested.jsonl", THREE, 0),
        ("spacy.jsonl", {"CHAT": 20, "FIRE": 20, "FLOOD": 20}, 0),
        ("prodigy.jsonl", {"accept": 19, "reject": 39}, 2),
        ("fasttext.txt", {"chat": 40, "fire": 40, "flood": 40}, 0),
        ("missing_labels.csv", {"+1": 38, "-1": 16}, 6),
        ("accents.csv", {"café": 20, "incendio": 20, "inundación": 20}, 0),
    ],
)
def test_exports_with_one_label_a_text(name, expected, dropped):
    found = load(EXPORTS / name)
    assert isinstance(found.labels.task, OneLabel)
    assert (sizes(found), found.train.dropped.total()) == (expected, dropped)


@pytest.mark.parametrize(
    ("name", "rows", "classes", "dropped"),
    [
        ("labelstudio.json", 59, 3, 1),
        ("doccano_single.jsonl", 114, 3, 6),
        ("symbols_numbers.csv", 40, 4, 0),
    ],
)
def test_exports_in_which_every_class_reaches_every_fold(name, rows, classes, dropped):
    found = load(EXPORTS / name)
    assert isinstance(found.labels.task, OneLabel)
    assert (found.labels.truth.shape, found.train.dropped.total()) == ((rows, classes), dropped)
    assert all(found.labels.truth[held].any(axis=0).all() for _, held in found.labels.fold_splits())


@pytest.mark.parametrize(
    ("name", "settings", "classes"),
    [
        ("doccano_multi.csv", {"label_separator": "#"}, ["chat", "fire", "flood", "urgent"]),
        ("labelstudio_two_annotators.csv", {}, ["chat", "fire", "flood", "urgent"]),
        ("one_column_a_label.csv", {"label_column": FLAGS}, ["fire", "flood", "urgent"]),
    ],
)
def test_exports_with_several_labels_a_text(name, settings, classes):
    found = load(EXPORTS / name, **settings)
    assert found.labels.task == SeveralLabels(classes)
    assert found.labels.truth.sum(axis=1).max() == 2
    assert ("disagree" in describe(found)) == ("annotators" in name)
    # A model reads the same file the same way, from what it saved.
    saved = json.loads(json.dumps(found.columns.to_saved()))
    again = read_labelled(EXPORTS / name, found.labels.task, saved).table["labels"]
    written = found.labels.task.to_names(found.labels.truth)
    assert list(map(sorted, again.to_pylist())) == written.to_pylist()


@pytest.mark.parametrize(
    ("name", "advice"),
    [("doccano_multi.csv", "--label-separator '#'"), ("one_column_a_label.csv", "repeated")],
)
def test_exports_that_need_an_option_name_it(name, advice):
    with pytest.raises(TweetsiftError, match=advice):
        load(EXPORTS / name)


@pytest.mark.parametrize(
    "labels",
    [("a|b", "b|c"), ("4,27", "4", "3"), ("a; b", "a", "c"), ("a b", "a", "b"), ("a+b", "a", "b")],
)
def test_joined_labels_are_combined_classes_only_when_the_user_says_so(tmp_path, labels):
    path = labelled(tmp_path, *labels)
    with pytest.raises(TweetsiftError, match="looks like several labels"):
        load(path)
    assert load(path, label_separator="none").labels.task.classes == sorted(labels)


@pytest.mark.parametrize(
    "labels",
    [("C", "C#", "C++"), ("good", "very good"), ("Sci/Tech", "World"), ("food, water", "shelter")],
)
def test_a_class_may_have_punctuation_in_its_name(tmp_path, labels):
    assert load(labelled(tmp_path, *labels)).labels.task.classes == list(labels)


def test_a_text_may_have_no_label(tmp_path):
    found = load(labelled(tmp_path, "a|b", "A", "", "b | b"), label_separator="|")
    assert found.labels.truth[:4].tolist() == [[1, 1], [1, 0], [0, 0], [0, 1]]


def test_blank_flags_beside_zeros_mean_unlabelled_and_other_values_are_refused(tmp_path):
    flags = [[1, 0], [0, "TRUE"], [0, 0], ["", ""]] * 5
    rows = [["text", "a", "b"], *([f"text {n}", *each] for n, each in enumerate(flags))]
    found = load(write_csv(tmp_path / "a.csv", rows), label_column=["a", "b"])
    assert (len(found.labels), found.train.dropped) == (15, {"no label": 5})
    with pytest.raises(TweetsiftError, match="the column 'b' holds 'maybe'"):
        load(write_csv(tmp_path / "a.csv", [*rows, ["x", 1, "maybe"]]), label_column=["a", "b"])


def test_lists_of_flags_are_not_taken_for_the_labels_0_and_1(tmp_path):
    with pytest.raises(TweetsiftError, match="lists of 0 and 1"):
        load(labelled(tmp_path, "[0, 1, 0]", "[1, 0, 1]"))


def test_width_makes_no_class_and_na_is_one_only_among_words(tmp_path):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "EU")
    assert sizes(load(labelled(tmp_path, "EU", "EU", wide, "NA"))) == {"EU": 18, "NA": 6}
    assert sizes(load(labelled(tmp_path, "0", "1", "NA", "nan"))) == {"0": 6, "1": 6}


@pytest.mark.parametrize(
    "pair",
    [
        "+1 -1",
        "1 0",
        "1 2",
        "true False",
        "Yes no",
        "Y N",
        "positive negative",
        "irony non_irony",
        "negative not_negative",
        "is_spam not_spam",
        "relevant irrelevant",
        "on-topic off-topic",
        "OFF NOT",
        "spam ham",
        "fire other",
    ],
)
def test_the_positive_label_is_the_one_that_people_mean_even_when_commoner(pair):
    positive, negative = pair.split()
    rows = [(positive,), (positive,), (negative,)]
    assert positive_class([positive, negative], rows, None) == 0
    assert positive_class([negative, positive], rows, None) == 1
    assert positive_class([positive, negative], rows, negative) == 1


def test_rare_classes_train_and_are_all_named(new):
    printed = new.run("tweetsift", "data", EXPORTS / "rare_class.csv")
    assert "score well: landslide (2), quake (1)" in printed
    new.set(BOW_ONLY | {"bow.search_C": False})
    new.repro("ensemble")
    assert "quake" in new.run("tweetsift", "predict", EXPORTS / "lines.txt").splitlines()[0]


def test_the_limits_on_classes(tmp_path, monkeypatch):
    names = [f"class{n}" for n in range(1001)]
    assert len(load(labelled(tmp_path, *names[1:], times=2)).small_classes) == 1000
    with pytest.raises(TweetsiftError, match="1,001 different labels, and at most 1,000"):
        load(labelled(tmp_path, *names, times=2))
    monkeypatch.setattr("tweetsift.data.classes.MAX_SCORES", 20)
    with pytest.raises(TweetsiftError, match=r"12 rows times 2 classes .* at most 10 rows"):
        load(labelled(tmp_path, "a", "b"))


def grouped(folder, groups):
    # Each group has a different commonest class.
    rows = [[f"text {n}", "abc"[(n % groups + (n % 7 == 0)) % 3], n % groups] for n in range(600)]
    return write_csv(folder / "train.csv", [["text", "label", "event"], *rows])


@pytest.mark.parametrize(("groups", "folds"), [(2, 2), (3, 3), (7, 5), (120, 5)])
def test_folds_hold_out_whole_groups(tmp_path, groups, folds):
    labels = load(grouped(tmp_path, groups), group_column="event").labels
    assert labels.group_names == list(map(str, range(groups)))
    assert len(labels.fold_splits()) == folds
    assert len(set(zip(labels.groups, labels.folds, strict=True))) == groups


def test_a_holdout_is_whole_groups_too(tmp_path):
    labels = load(grouped(tmp_path, 3), Split(holdout=0.2), group_column="event").labels
    assert (len(labels.holdout_rows), len(set(labels.groups[labels.holdout_rows]))) == (200, 1)


def test_a_class_that_only_one_group_has_is_named(tmp_path):
    with grouped(tmp_path, 3).open("a") as file:
        file.write("first,d,0\nsecond,d,0\n")
    assert "never finds: d\n" in describe(load(tmp_path / "train.csv", group_column="event"))


def test_one_group_is_refused(tmp_path):
    with pytest.raises(TweetsiftError, match="too few"):
        load(grouped(tmp_path, 1), group_column="event")


def test_each_file_as_a_group_and_a_shared_text_teaches_neither(tmp_path):
    for name, extra in [("fire", "shared"), ("flood", "shared"), ("quake", "alone")]:
        rows = [[f"{name} {n}", "ab"[n % 2]] for n in range(4)] + [[extra, "a"]]
        write_csv(tmp_path / f"{name}.csv", [["text", "label"], *rows])
    train = ["fire.csv", "flood.csv", "quake.csv"]
    labels = load(tmp_path / "fire.csv", train=train, group_by_file=True).labels
    assert labels.group_names == ["fire", "flood", "quake"]
    assert sorted(len(learnt) for learnt, _ in labels.fold_splits()) == [9, 9, 10]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [["text", "label"], ["a", " FIRE"], ["b", "Hail"], ["c", ""], ["", "flood"]],
            [["fire"], ["Hail"], None, ["flood"]],
        ),
        ([["text", "target"], ["a", "fire"]], [["fire"]]),
        ([["text", "place"], *[["a", "fire"]] * 4], [None] * 4),
        ([["text", "label"], ["a", "-1"], ["b", "-1"]], [None, None]),
    ],
)
def test_a_test_files_labels(tmp_path, rows, expected):
    write_csv(tmp_path / "test.csv", rows)
    found = load(labelled(tmp_path, "fire", "flood"), test="test.csv")
    assert found.test_rows["labels"].to_pylist() == expected


def test_tasks_that_nobody_has_annotated_are_still_test_rows(tmp_path):
    tasks = json.loads((EXPORTS / "labelstudio.json").read_bytes())
    (tmp_path / "test.json").write_text(json.dumps([t | {"annotations": []} for t in tasks]))
    shutil.copy(EXPORTS / "labelstudio.json", tmp_path)
    found = load(tmp_path / "labelstudio.json", test="test.json")
    assert found.test_rows["labels"].to_pylist() == [None] * 60


def test_the_test_file_shapes_nothing(new):
    train = labelled(new.folder, "fire", "flood")
    written = []
    for labels in [("fire",), ("FIRE", "Flood", "hail", "fire|flood")]:
        new.run("tweetsift", "data", train, "--test", labelled(new.folder, *labels, name="t.csv"))
        assert new.repro("ingest") == {"ingest"}
        names = "texts.parquet", "labels.parquet", "columns.json", "test.parquet"
        written.append([(new / "data/work" / name).read_bytes() for name in names])
    assert np.equal(*np.array(written, dtype=object)).tolist() == [True, True, True, False]


def test_any_labelled_file_is_read_in_the_tasks_terms(tmp_path):
    task, trained = SeveralLabels(["fire", "urgent"]), {"text": "body", "label": "tags"}
    rows = [["text", "label", "mine"], ["a b", "Fire|urgent", "fire"], ["c d", "", "hail"]]
    path = write_csv(tmp_path / "a.csv", rows)

    def labels(**options):
        return read_labelled(path, task, trained, **options).table["labels"].to_pylist()

    assert labels() == [["fire", "urgent"], []]
    assert labels(given=Columns(labels=["mine"])) == [["fire"], ["hail"]]
    assert labels(label="URGENT") == [["urgent"], ["urgent"]]
    with pytest.raises(TweetsiftError, match="has no labelled rows"):
        read_labelled(labelled(tmp_path, ""), task, trained)
