"""Files in the shapes that labelling tools and X write."""

import json
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from helpers import write_csv
from hypothesis import given
from hypothesis import strategies as st
from reading_helpers import read_table, written

from tweetsift import TweetsiftError
from tweetsift.files.tables import MAX_TEXT

EXPORTS = Path(__file__).parent / "fixtures/exports"
TEXTS = [row["text"] for row in json.loads((EXPORTS / "array.json").read_text())]
POST_IDS = [str(1600000000000000001 + 7 * number) for number in range(60)]
TWENTY_EACH = {"chat": 20, "fire": 20, "flood": 20}


@pytest.fixture
def read(tmp_path):
    def read(*records, **options):
        path = written(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    ("name", "classes", "skipped"),
    [
        ("array.json", TWENTY_EACH, {}),
        ("nested.jsonl", TWENTY_EACH, {}),
        ("id_in_index.parquet", TWENTY_EACH, {}),
        ("labelstudio.json", TWENTY_EACH | {"flood": 19}, {"skipped by the annotator": 1}),
        ("prodigy.jsonl", {"accept": 19, "reject": 39}, {"ignored by the annotator": 2}),
        ("spacy.jsonl", {"CHAT": 20, "FIRE": 20, "FLOOD": 20}, {}),
        ("doccano_single.jsonl", {"chat": 38, "fire": 38, "flood": 38, "": 6}, {}),
        ("fasttext.txt", {"chat": 40, "fire": 40, "flood": 40}, {}),
        ("missing_labels.csv", {"+1": 22, "1": 16, "-1": 16, "NA": 6}, {}),
        ("rare_class.csv", {"chat": 40, "fire": 40, "flood": 40, "landslide": 2, "quake": 1}, {}),
        (
            "symbols_numbers.csv",
            dict.fromkeys(["symbol", "number", "small_word", "sentence"], 10),
            {},
        ),
    ],
)
def test_labelled_exports(name, classes, skipped):
    result = read_table(EXPORTS / name)
    assert (result.classes, result.table.skipped) == (classes, skipped)
    assert not any("_watch" in text or "__label__" in text for text in result.texts)


@pytest.mark.parametrize(
    "name",
    ["nested.jsonl", "x_api_pages.jsonl", "x_api_stream.jsonl", "x_api_v1.jsonl", "tweets.js"],
)
def test_posts_have_their_exact_ids_and_full_texts(name):
    result = read_table(EXPORTS / name, labelled=False)
    assert (result.ids, result.texts) == (POST_IDS, TEXTS)


def test_lines_are_numbered_as_in_the_file():
    result = read_table(EXPORTS / "lines.txt", labelled=False)
    assert result.ids == list("1234567")
    assert result.texts == (EXPORTS / "lines.txt").read_text().split("\n")


def test_ids_in_an_index_are_kept_and_rounded_ones_refused():
    assert read_table(EXPORTS / "id_in_index.parquet").ids == list(map(str, range(5000, 5060)))
    with pytest.raises(TweetsiftError, match=r"spreadsheet has rounded .* as text"):
        read_table(EXPORTS / "long_ids.xlsx")


def test_a_very_long_text_is_cut():
    result = read_table(EXPORTS / "prodigy.jsonl")
    assert max(map(len, result.texts)) == MAX_TEXT
    assert "1 text was cut short" in result.notes


def test_the_spelling_of_labels_is_left_to_the_dataset():
    accents = read_table(EXPORTS / "accents.csv").labels
    assert set(Counter(unicodedata.normalize("NFC", label) for label in accents).values()) == {20}
    assert read_table(EXPORTS / "doccano_multi.csv").labels[0] == "chat#urgent"


def test_a_column_for_each_label_has_to_be_named():
    path = EXPORTS / "one_column_a_label.csv"
    with pytest.raises(TweetsiftError, match=r"flood, fire, urgent.*--label-column.*repeated"):
        read_table(path)
    names = {"label": "flood", "label 2": "fire", "label 3": "urgent"}
    assert read_table(path, names).rows[1][2:] == ["0", "1", "1"]


def test_two_annotators_give_one_row_for_each_text():
    path = EXPORTS / "labelstudio_two_annotators.csv"
    both, first, second = (read_table(path, annotator=who) for who in (None, "1", "2"))
    assert both.ids == read_table(path, labelled=False).ids == list(map(str, range(1, 121)))
    assert both.labels[0] == "chat+urgent"
    assert "disagree on 7 of the 120" in both.notes
    assert both.labels == first.labels
    assert sum(a != b for a, b in zip(first.labels, second.labels, strict=True)) == 7
    with pytest.raises(TweetsiftError, match=r"no annotator '3'.*can be 1, 2"):
        read_table(path, annotator="3")


def annotation(user, final=False, **answers):
    result = [
        {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": choices}}
        for name, choices in answers.items()
    ]
    return {"completed_by": user, "ground_truth": final, "result": result}


def task(number, *annotations):
    return {"id": number, "data": {"text": f"text {number}"}, "annotations": annotations}


def test_label_studio_offers_its_other_questions(read):
    tasks = task(1, annotation(1, topic=["fire"], tone=["calm", "sad"])), task(2)
    result = read(*tasks)
    assert (result.labels, result.table.skipped) == (["fire"], {"not annotated": 1})
    assert result.table.chosen.question == "topic"
    assert "to take tone instead, use --question" in result.notes
    assert read(*tasks, question="tone").labels == ["calm+sad"]
    assert read(*tasks, labelled=False).ids == ["1", "2"]
    with pytest.raises(TweetsiftError, match=r"no question 'mood'.*can be topic, tone"):
        read(*tasks, question="mood")


def test_ground_truth_beats_the_majority_which_beats_the_first(read):
    a, b = {"topic": ["a"]}, {"topic": ["b"]}
    result = read(
        task(1, annotation(1, **a), annotation(2, **b), annotation({"email": "c@d"}, **b)),
        task(2, annotation(1, **a), annotation(2, **a), annotation(3, final=True, **b)),
        task(3, annotation(1), annotation(2, **b)),
        task(4, annotation(1, topic=["b", "a"]), annotation(2, topic=["a", "b"])),
    )
    assert result.labels == ["b", "b", "b", "a+b"]
    assert "(1, 2, c@d, 3) disagree on 3 of the 4" in result.notes


@pytest.mark.parametrize(
    ("value", "label"),
    [({"taxonomy": [["a", "b"], ["c"]]}, "a > b+c"), ({"rating": 4}, "4")],
)
def test_label_studio_taxonomies_and_ratings_but_not_spans(read, value, label):
    span = {"from_name": "place", "value": {"start": 0, "end": 2, "choices": ["x"]}}
    results = [span, {"from_name": "label", "value": value}]
    assert read(task(1, {"result": results})).labels == [label]
    flat = {"id": 1, "annotator": 1, "annotation_id": 1, "text": "a", "label": json.dumps([value])}
    assert read(flat).labels == [label]


def test_label_studio_flat_exports_with_any_names(read, tmp_path):
    header = ["id", "annotator", "annotation_id", "lead_time", "Nachricht", "Thema"]
    rows = [
        [n, user, 10 * n + user, 3.5, f"the text number {n}", "ab"[n % 2]]
        for user in (1, 2)
        for n in range(1, 7)
    ]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    records[0]["Thema"] = {"choices": ["b"]}
    as_json = read(*records, {"id": 7, "Nachricht": "not yet seen"})
    as_csv = read_table(
        write_csv(tmp_path / "a.csv", [map(str.title, header), *rows, [7, "", "", "", "a", ""]])
    )
    for result in (as_json, as_csv):
        assert (result.labels, result.table.skipped) == (list("bababa"), {"not annotated": 1})
    assert len(read_table(tmp_path / "a.csv", {"label": "Thema"}, format="plain").rows) == 13


def test_older_doccano(read):
    assert read({"id": 1, "data": "a", "label": ["x", "y"]}).texts == ["a"]
    given = [{"label": 4, "user": 1}, {"label": 5, "user": 1}, {"label": 4, "user": 2}]
    record = {"id": 1, "text": "a", "annotations": given, "meta": {}, "annotation_approver": None}
    assert (read(record).labels, read(record, annotator="2").labels) == (["4+5"], ["4"])


def answered(text, answer, user="s-ann", **fields):
    return {
        "text": text,
        "_input_hash": ord(text),
        "_annotator_id": user,
        "answer": answer,
    } | fields


def test_prodigy_choices(read):
    options = {"options": [{"id": "A", "text": "A"}, {"id": "B", "text": "B"}]}
    result = read(
        answered("a", "accept", accept=["A", "B"], **options),
        answered("b", "reject", accept=["A"], **options),
        answered("c", "ignore", accept=[], **options),
        answered("c", "accept", "s-bo", accept=["B"], **options),
    )
    assert (result.texts, result.labels) == (["a", "c"], ["A+B", "B"])
    assert result.table.skipped == {"rejected by the annotator": 1}


def test_prodigy_yes_and_no_to_several_labels(read):
    records = (
        answered("a", "accept", label="FIRE"),
        answered("b", "reject", label="FIRE"),
        answered("c", "accept", label="FLOOD"),
        answered("a", "accept", label="FLOOD"),
    )
    assert read(*records).labels == ["FIRE+FLOOD", "", "FLOOD"]
    result = read(*records, question="FIRE")
    assert (result.texts, result.labels) == (["a", "b"], ["accept", "reject"])


def test_spacy_in_its_other_shapes(read):
    assert read(["a", {"cats": {"X": True, "Y": 0.9, "Z": 0}}]).labels == ["X+Y"]
    assert read(*({"text": "a", "cats": {"X": n}} for n in (1, 0))).labels == ["X", "not X"]
    paragraph = {"raw": "a", "cats": [{"label": "X", "value": 1}, {"label": "Y", "value": 0}]}
    assert read({"id": 0, "paragraphs": [paragraph]}).rows == [["1", "a", "X"]]


def test_fasttext_labels_may_be_several_and_anywhere(tmp_path):
    path = written(tmp_path / "a.train", "__label__x __label__y a b\nc  d __label__z\ne\n")
    result = read_table(path)
    assert (result.texts, result.labels) == (["a b", "c  d", "e"], ["x+y", "z", ""])
    assert read_table(written(path, "a\n__label__x b\n")).labels == ["", "x"]


CUT, FULL = "RT @bo: a lo…", "RT @bo: a long post"
V1 = {"id": 7.0, "id_str": "7"}
SOURCE = {"id": "6", "text": "a long…", "note_tweet": {"text": "a long post"}}
REPOST = {"id": "7", "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "6"}]}


@pytest.mark.parametrize(
    "record",
    [
        V1 | {"full_text": FULL},
        V1 | {"full_text": CUT, "retweeted_status": {"full_text": "a long post"}},
        V1 | {"text": CUT, "retweeted_status": {"extended_tweet": {"full_text": "a long post"}}},
        V1 | {"text": FULL, "quoted_status": {"text": "another"}},
        {"statuses": [V1 | {"text": FULL}], "search_metadata": {}},
        [V1 | {"text": FULL}],
        {"tweet": V1 | {"text": CUT, "extended_tweet": {"full_text": FULL}}, "label": "x"},
        {"data": {"id": "7", "text": CUT, "note_tweet": {"text": FULL}}},
        {"data": [REPOST], "includes": {"tweets": [SOURCE]}, "__twarc": {"version": "2"}},
        REPOST | {"referenced_tweets": [SOURCE | {"type": "retweeted"}]},
        REPOST | {"text": FULL},
        {"like": {"tweetId": "7", "fullText": FULL}},
        {"noteTweet": {"noteTweetId": "7", "core": {"text": FULL}}},
    ],
)
def test_x_gives_the_full_text_and_skips_notices(read, record):
    notices = {"limit": {"track": 3}}, {"meta": {"result_count": 0}}, {"errors": [{"title": "a"}]}
    result = read(notices[0], record, *notices[1:], labelled=False)
    assert (result.rows, result.table.skipped) == ([["7", FULL]], {"not a post": 3})


def test_only_the_posts_of_a_zipped_archive_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.write(EXPORTS / "tweets.js", "data/tweets.js")
        archive.writestr("data/direct-messages.js", "window.YTD.direct_messages.part0 = []")
    assert read_table(tmp_path / "archive.zip", labelled=False).ids == POST_IDS


FIELDS = """text label id data annotations result value choices taxonomy from_name completed_by
annotator annotation_id answer accept _input_hash cats paragraphs tweet id_str note_tweet includes
users referenced_tweets retweeted_status like tweetId annotation_approver matching_rules"""
KEYS = st.sampled_from(FIELDS.split())
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 0.5, "accept", "a b c"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
SHAPES = [
    task(1, annotation(1, topic=["a"])),
    answered("a", "accept", label="X"),
    {"id": 1, "annotator": 1, "annotation_id": 1, "text": "a", "label": "x"},
    {"text": "a", "cats": {"X": 1}},
    {"data": [REPOST], "label": "x"},
    V1 | {"text": "a", "label": "x"},
]


@given(
    st.lists(
        st.tuples(st.sampled_from(SHAPES), st.dictionaries(KEYS, VALUES, max_size=3)), max_size=3
    )
)
def test_odd_records_give_plain_text_or_a_message(tmp_path_factory, changed):
    records = [shape | changes for shape, changes in changed]
    path = written(tmp_path_factory.getbasetemp() / "odd.json", json.dumps(records))
    try:
        result = read_table(path)
    except TweetsiftError as error:
        assert path.name in str(error)
    else:
        assert not set("{[") & set("".join(cell for row in result.rows for cell in row))
