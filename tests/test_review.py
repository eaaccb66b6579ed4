import csv
import io

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from helpers import CODES, SAMPLE, TEXTS, labels_for, write_csv
from python_calamine import CalamineWorkbook

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.core.task_kinds import OneLabel, SeveralLabels
from tweetsift.review.choosing import choose_next
from tweetsift.review.doubts import find_doubts
from tweetsift.review.pool import draw_candidates
from tweetsift.review.sheet import sheet_of, write_sheet

HEADER = ["id", "text", "label", "suggested"]
TASK = OneLabel(["no", "yes"])
LONG_ID = "1234567890123456789"
AWKWARD_TEXTS = [
    "=1+1",
    "@anna hi",
    "007",
    'two\r\nlines, "quoted"',
    " 🔥 café ",
    "bell\x07 _x0041_",
    "<r>&</r>",
    "http://t.co/abc",
]


def doubts_of(labels, probabilities):
    return find_doubts(Predictions(pa.table({}), labels, {"final": probabilities}, {}))


def guesses(codes, skill):
    """A model's probabilities. `skill` is what each class's own rows add to its score."""
    labels = labels_for(codes)
    noise = np.random.default_rng(0).normal(size=labels.truth.shape)
    return labels.task.link(np.log(labels.truth.mean(axis=0)) + labels.truth * skill + noise)


def several(truth):
    rows = np.arange(len(truth))
    return Labels(SeveralLabels(list("abcd")[: truth.shape[1]]), truth, rows, rows, rows % 3)


def read_sheet(path):
    if path.suffix == ".xlsx":
        return (
            CalamineWorkbook.from_path(path)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def save_sheet(path, ids, texts, task=TASK):
    marks = np.tile(np.arange(len(task.classes)) < 1, (len(ids), 1))
    write_sheet(path, sheet_of(pa.table({"id": ids, "text": texts}), task, suggested=marks), task)
    return path


def fill(path, labels):
    """Type a label for some ids, and save as a spreadsheet would."""
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for key, _, label, *_ in book.active.iter_rows(min_row=2):
            label.value = labels.get(key.value)
        book.save(path)
    else:
        header, *rows = read_sheet(path)
        for row in rows:
            row[2] = labels.get(row[0].removeprefix("'"), "")
            row[0] = f"{float(row[0]):G}" if row[0].isdigit() else row[0]
        write_csv(path, [header, *rows])


def test_flipped_labels_come_first_with_their_true_class():
    codes = np.arange(1000) % 4
    flipped = np.arange(0, 1000, 21)
    given = codes.copy()
    given[flipped] = (codes[flipped] + 1 + flipped % 3) % 4
    doubts = doubts_of(labels_for(given), guesses(codes, 5))
    found = np.isin(doubts.rows, flipped)
    assert found[: len(flipped)].mean() > 0.9
    assert doubts.likely_wrong == pytest.approx(len(flipped), rel=0.2)
    assert (doubts.suggested.argmax(axis=1) == codes[doubts.rows])[found].mean() > 0.95


@pytest.mark.parametrize("flips", [0, 90])
def test_a_rare_class_that_the_model_cannot_see_is_not_called_wrong(flips):
    codes = np.repeat([0, 1, 2], [1000, 940, 60])
    given = codes.copy()
    given[:flips] = 1
    doubts = doubts_of(labels_for(given), guesses(codes, np.array([3, 3, 2.5])))
    assert np.sum(codes[doubts.rows] == 2) > 30, "the model should get most of them wrong"
    assert np.sum(codes[doubts.rows[: doubts.likely_wrong]] == 2) <= 6


def test_copies_that_disagree_are_doubted_even_when_the_model_is_unsure():
    codes, repeats = np.arange(200) % 2, np.arange(200)
    probabilities = np.where(labels_for(codes).truth, 0.95, 0.05)
    # Two outvote a third though the model leans its way, and the model settles a tie.
    repeats[[0, 1, 2]], probabilities[[0, 1, 2]] = 0, [0.4, 0.6]
    repeats[[4, 5]], probabilities[[4, 5]] = 4, [0.45, 0.55]
    doubts = doubts_of(labels_for(codes, repeats), probabilities)
    assert (sorted(doubts.rows), doubts.likely_wrong) == ([1, 4], 2)
    assert dict(zip(doubts.rows, doubts.suggested.argmax(axis=1), strict=True)) == {1: 0, 4: 1}


def test_with_several_labels_an_extra_and_a_missing_one_are_both_found():
    truth = np.random.default_rng(0).random((300, 4)) < 0.3
    truth[:3] = [True, False, False, False]
    probabilities, given = np.where(truth, 0.995, 0.005), truth.copy()
    given[0, 1], given[1, 0], probabilities[2, 3] = True, False, 0.6
    doubts = doubts_of(several(given), probabilities)
    assert (sorted(doubts.rows[:2]), doubts.rows[2:].tolist()) == ([0, 1], [2])
    assert doubts.likely_wrong == 2
    assert (doubts.suggested[:2] == truth[:2]).all()


@pytest.mark.parametrize("known", [labels_for(CODES), several(np.eye(2, dtype=bool))])
def test_unsure_texts_are_chosen(known):
    second = np.where(np.arange(120) % 3, 0.01, 0.5)
    chosen = choose_next(pa.array(TEXTS[:120]), np.column_stack([1 - second, second]), known, 20)
    assert len(set(chosen)) == 20
    assert (second[chosen] == 0.5).all()


def test_choices_are_varied():
    topics = ["the river burst its banks", "smoke above northern hills", "東京で大きな地震が発生"]
    texts = [f"{topics[0]} {n}" for n in range(12)] + [f"{topics[1 + n % 2]} {n}" for n in range(6)]
    second = np.array([0.5] * 12 + [0.4] * 6 + [0.0] * 60)
    probabilities, known = np.column_stack([1 - second, second]), labels_for(np.arange(20) % 2)
    chosen = choose_next(pa.array(texts + TEXTS[:60]), probabilities, known, 3)
    assert {texts[row].rpartition(" ")[0] for row in chosen} == set(topics)


def test_texts_that_may_be_of_a_rare_class_come_first():
    probabilities = np.tile([[0.5, 0.5, 0], [0.5, 0.5, 0], [0.6, 0, 0.4]], (40, 1))
    known = labels_for(np.repeat([0, 1, 2], [100, 100, 3]))
    assert (choose_next(pa.array(TEXTS[:120]), probabilities, known, 10) % 3 == 2).all()


def test_asking_for_more_than_there_are_gives_each_text_once():
    texts = pa.array(["@anna", "http://t.co/abc", *TEXTS[:118]])
    chosen = choose_next(texts, np.tile([1.0, 0.0], (120, 1)), labels_for(CODES), 500)
    assert sorted(chosen) == list(range(120))


def test_candidates_are_new_distinct_and_fit_a_cell():
    retweets = [f"The bridge is closed! http://t.co/{n}" for n in range(500)]
    pool = pa.table({"text": [*retweets, "FIRE downtown", " ", "x" * 40_000, "calm", "rain"]})
    drawn = draw_candidates(pool, pa.array(["fire downtown"]), 4)["text"].to_pylist()
    assert sorted(text[:10] for text in drawn) == ["The bridge", "calm", "rain"]


def test_a_large_pool_gives_nearly_the_same_sample_each_round():
    first = draw_candidates(pa.table({"text": TEXTS}), pa.array(["none"]), 50)["text"].to_pylist()
    second = draw_candidates(pa.table({"text": TEXTS[::-1]}), pa.array(first[:10]), 50)
    assert len(first) == len(second) == 50
    assert second["text"].to_pylist()[:40] == first[10:]


def test_xlsx_holds_every_id_and_text_as_it_is(tmp_path):
    ids = [LONG_ID[:-1] + str(n) for n in range(len(AWKWARD_TEXTS))]
    path = save_sheet(tmp_path / "sheet.xlsx", ids, AWKWARD_TEXTS)
    rows = [[key, text, "", "no"] for key, text in zip(ids, AWKWARD_TEXTS, strict=True)]
    assert read_sheet(path) == [HEADER, *rows]


def test_the_drop_down_offers_a_thousand_classes(tmp_path):
    task = OneLabel(["=A1", "a, b", *(f"class {n}" for n in range(998))])
    book = openpyxl.load_workbook(save_sheet(tmp_path / "a.xlsx", ["1", "2"], ["a", "b"], task))
    (rule,) = book.active.data_validations.dataValidation
    assert (rule.type, str(rule.sqref)) == ("list", "C2:C3")
    name, cells = rule.formula1.split("!")
    offered = [(cell.value, cell.data_type) for (cell,) in book[name][cells]]
    assert offered == [(each, "s") for each in task.classes]
    assert book[name].sheet_state == "hidden"


def test_csv_guards_only_what_a_spreadsheet_would_change(tmp_path):
    changed = [LONG_ID, "007", "1e5", "12E-3", "1.50", "3-4", "10:30 pm", "TRUE", "Sept2", "=1+1"]
    kept = ["7", "0", "12345678901", "pool.csv:3", "3fa85f64", "3 dead", "market 5", "🔥 café"]
    path = save_sheet(tmp_path / "sheet.csv", changed + kept, changed + kept)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfid,text,label,suggested\n")
    expected = [f"'{cell}" for cell in changed] + kept
    assert read_sheet(path)[1:] == [[cell, cell, "", "no"] for cell in expected]


def test_several_labels_share_a_cell(tmp_path):
    labels = several(np.array([[True, False, True], [False, False, False]]))
    rows = pa.table({"id": ["1", "2"], "text": ["a", "b"]})
    sheet = sheet_of(rows, labels.task, suggested=labels.truth)
    write_sheet(tmp_path / "sheet.xlsx", sheet, labels.task)
    assert [row[3] for row in read_sheet(tmp_path / "sheet.xlsx")[1:]] == ["a|c", "none"]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_only_an_unfilled_sheet_is_replaced(tmp_path, name):
    save_sheet(tmp_path / name, ["1"], ["old"])
    path = save_sheet(tmp_path / name, ["1", "2"], ["new", "newer"])
    assert read_sheet(path)[1][1] == "new"
    fill(path, {"2": "yes"})
    for content in (path.read_bytes(), b"id,text\n1,hello\n", b"\xff\xfe\x00"):
        path.write_bytes(content)
        with pytest.raises(TweetsiftError, match="would be lost"):
            save_sheet(path, ["3"], ["newest"])
        assert path.read_bytes() == content


def test_review_says_what_it_needs(trained_bow):
    def refusal(*arguments):
        return trained_bow.refusal("tweetsift", "review", *arguments)

    assert ".csv or .xlsx" in refusal("--next", 5, "--output", "sheet.json")
    assert "goes with --next" in refusal("--doubtful", 5, "--candidates", 10)
    assert trained_bow.attempt("tweetsift", "review", "--next", 0).returncode == 2
    assert "--unlabelled" in refusal("--next", 5)
    trained_bow.set({"seed": 7})
    assert "stale" in refusal("--next", 5)
    assert "stale" in refusal("--doubtful", 5)
    assert not (trained_bow / "review.csv").exists()


def test_a_round_of_labelling_through_csv(trained_bow):
    new = {f"{LONG_ID[:-1]}{n}": text.strip() for n, text in enumerate(AWKWARD_TEXTS)}
    pool = write_csv(trained_bow / "pool.csv", [("id", "text"), *new.items(), ("8", TEXTS[0])])
    trained_bow.run("tweetsift", "data", "--unlabelled", pool)
    trained_bow.repro("ensemble")
    trained_bow.run("tweetsift", "review", "--next", 20)
    header, *rows = read_sheet(trained_bow / "review.csv")
    assert (header, len(rows)) == (HEADER, len(new))
    assert all(row[2] == "" and row[3] in {"0", "1"} for row in rows)

    left_blank, _ = new.popitem()
    fill(trained_bow / "review.csv", dict.fromkeys(new, "1"))
    trained_bow.run("tweetsift", "data", "--add", "review.csv")
    trained_bow.repro("ensemble")
    added = storage.read_table(trained_bow / paths.TEXTS)[len(SAMPLE) :].to_pylist()
    assert {row["id"]: row["text"] for row in added} == new
    assert "would be lost" in trained_bow.refusal("tweetsift", "review", "--next", 20)
    trained_bow.run("tweetsift", "review", "--next", 20, "--output", "second.xlsx")
    assert [row[0] for row in read_sheet(trained_bow / "second.xlsx")[1:]] == [left_blank]


def test_wrong_labels_are_corrected_through_xlsx_even_outside_the_holdout(trained_bow):
    flipped = {str(10**18 + row): str(CODES[row]) for row in range(0, len(TEXTS), 25)}
    rows = [(10**18 + n, text, CODES[n] ^ (n % 25 == 0)) for n, text in enumerate(TEXTS)]
    source = write_csv(trained_bow / "noisy.csv", [HEADER[:3], *rows])
    trained_bow.run("tweetsift", "data", source)
    trained_bow.set({"split.holdout": 0.2})
    trained_bow.repro("ensemble")
    trained_bow.run("tweetsift", "review", "--doubtful", 40, "--output", "check.xlsx")
    header, *sheet = read_sheet(trained_bow / "check.xlsx")
    assert (header, len(sheet)) == ([*HEADER, "current"], 40)
    assert all(label == "" and suggested != current for _, _, label, suggested, current in sheet)
    found = {row[0] for row in sheet} & set(flipped)
    held_out = storage.read_column(trained_bow / paths.PREDICTIONS, "id").to_pylist()
    # Forty rows drawn at random would hold one or two.
    assert len(found - set(held_out)) >= 7

    fill(trained_bow / "check.xlsx", flipped)
    assert f"Changed {len(found)} " in trained_bow.run("tweetsift", "data", "--add", "check.xlsx")
