import gzip
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import write_csv
from hypothesis import given
from hypothesis import strategies as st

from tweetsift import TweetsiftError
from tweetsift.files.tables import open_table

HEADER = ["id", "text", "label"]
ROWS = [
    ["1234567890123456789", 'He said "run", twice; then left', "real"],
    ["007", "NA", "fake"],
    ["3", "two\nlines, naïve 🔥", "real"],
    ["4", "null", "fake"],
]


def read(path, encoding="utf-8", **names):
    wanted = dict.fromkeys(["text", "id", "label"]) | names
    with open_table(path, encoding, wanted.values()) as table:
        batches = list(table.batches(table.layout.choose(wanted)))
    return [list(row) for b in batches for row in zip(b["id"], b["text"], b["label"], strict=True)]


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("above", [[], [["My tweets"], []], [["Exported 3 May", "", ""]]])
def test_delimited_files_as_people_save_them(tmp_path, delimiter, newline, above):
    rows = [*above, [" ID", "Text ", "LABEL"], *ROWS[:2], [], ["", "", ""], *ROWS[2:]]
    path = write_csv(tmp_path / "a.csv", rows, delimiter=delimiter, lineterminator=newline)
    assert read(written(path, b"\xef\xbb\xbf" + path.read_bytes())) == ROWS


@pytest.mark.parametrize("packing", ["", ".gz", ".zip"])
@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".xlsx"])
def test_every_format_gives_the_same_rows(tmp_path, suffix, packing):
    path, records = tmp_path / f"a{suffix}", [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    if suffix == ".csv":
        write_csv(path, [HEADER, *ROWS])
    elif suffix == ".jsonl":
        written(path, "\n".join(map(json.dumps, records)))
    elif suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    else:
        book = openpyxl.Workbook()
        for row in [["A title"], [], HEADER, *ROWS]:
            book.active.append(row)
        book.save(path)
    packed = tmp_path / f"a{suffix}{packing}"
    if packing == ".gz":
        written(packed, gzip.compress(path.read_bytes()))
    elif packing == ".zip":
        with zipfile.ZipFile(packed, "w") as archive:
            archive.write(path, path.name)
            archive.writestr(f"__MACOSX/._{path.name}", "")
    assert read(packed) == ROWS


def test_tabs_with_no_header_and_bare_quotes_lose_no_row(tmp_path):
    texts = ['"Are you in yet', "call me right now", 'yes we are here"', "win a prize now"] * 2
    lines = [f"{'spam' if n % 3 else 'ham'}\t{text} {n}"[:-2] for n, text in enumerate(texts)]
    rows = read(written(tmp_path / "messages", "\n".join(lines)))
    assert [row[1] for row in rows] == texts
    assert [row[0] for row in rows] == list("12345678")


def test_long_numbers_and_half_emoji_in_json(tmp_path):
    lines = '{"text": "a", "label": 1}\n{"id": 1234567890123456789, "text": "\\ud83d", "label": 0}'
    assert [row[0] for row in read(written(tmp_path / "a.jsonl", lines))] == [
        "",
        "1234567890123456789",
    ]


def test_unusual_names_are_found_by_what_they_hold(tmp_path):
    rows = [[f"message number {n} here", "ab"[n % 2]] for n in range(20)]
    path = write_csv(tmp_path / "a.csv", [["Nachricht", "Art"], *rows])
    assert [row[1:] for row in read(path)] == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,label\na,1\nb,c,0\nd,1\n", r"a\.csv, row 3: 3 cells in a table of 2"),
        ("a.csv", 'text,label\n"a\nb",1\nc\nd,1\n', r"a\.csv, row 4: 1 cells"),
        ("a.csv", 'text,label\na,1\nz,1\n"b,0\nc,1\n', r"row 4: a quoted cell does not end"),
        ("a.csv", "text,tweet,label\na,b,1\n", r"columns are text, tweet, label.*--text-column"),
        ("a.csv", "text,label\ncafé,1\n".encode("cp1252"), r"not utf-8 text.*--encoding"),
        ("a.csv", "text,label\na,1\n".encode("utf-16-le"), r"not utf-8 text.*--encoding"),
        ("a.csv", f"text,label\n{'a' * 100_001},1\n", r"row 2: a text may have at most 100,000"),
        ("a.csv", "\n\n", r"a\.csv is empty"),
        ("a.jsonl", '{"text": "a", "label": 1}\n[1]\n', r"row 2: not one JSON object"),
        ("a.json", '{"text": {"0": "a", "1": "b"}}', r"row 1: .*orient="),
        ("a.parquet", "text,label\n", r"a\.parquet is damaged"),
        ("a.csv.gz", gzip.compress(b"text,label\n" * 99)[:-12], r"a\.csv\.gz is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_row_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(TweetsiftError, match=message):
        read(written(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "content", "ids_and_texts"),
    [
        ("a.csv", "Tweets,\nid,text\n7,a fire\n", [("7", "a fire")]),
        ("a.csv", "Disaster tweets, March\nid,text\n7,a fire\n", [("7", "a fire")]),
        ("a.csv", "Tweets\ntweet\na fire\n", [("1", "a fire")]),
        (
            "a.csv",
            ",words\n0,a big fire\n1,a big wave\n",
            [("1", "a big fire"), ("2", "a big wave")],
        ),
        ("a.csv", "text\na &amp; b\nc; d, e\n", [("1", "a &amp; b"), ("2", "c; d, e")]),
        (
            "a.txt",
            'fire, they say\n"run", he said',
            [("1", "fire, they say"), ("2", '"run", he said')],
        ),
        ("a.csv", 'text\na\n""\n\nb\n', [("1", "a"), ("2", ""), ("3", "b")]),
        ("a.jsonl", '{"text": null}\n\n{"text": "b"}', [("1", ""), ("2", "b")]),
        ("a.tsv", 'Export\nid\ttext\n1\t"a\n2\tb"\n', [("1", '"a'), ("2", 'b"')]),
    ],
)
def test_small_unlabelled_files_keep_each_text_whole(tmp_path, name, content, ids_and_texts):
    with open_table(written(tmp_path / name, content), "utf-8") as table:
        (batch,) = table.batches(table.layout.choose({"text": None, "id": None}))
    assert list(zip(batch["id"], batch["text"], strict=True)) == ids_and_texts


def test_a_named_encoding_is_used(tmp_path):
    path = written(tmp_path / "a.csv", "text,label\ncafé,1\n".encode("utf-16"))
    assert read(path, "utf-16") == [["1", "café", "1"]]


cells = st.text(
    st.one_of(st.sampled_from(',;\t|"\n\r '), st.characters(codec="utf-8", min_codepoint=1))
)


@given(st.lists(cells, min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, texts, delimiter):
    # Spaces after a delimiter are layout, as in `id, text, label`.
    rows = [[f"0{number}", text.lstrip(" "), "x"] for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "property.csv"
    assert read(write_csv(path, [HEADER, *rows], delimiter=delimiter)) == rows


@given(
    st.binary(max_size=200) | cells.map(str.encode),
    st.sampled_from([".csv", ".txt", ".jsonl", ".xlsx"]),
)
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, content, suffix):
    path = written(tmp_path_factory.getbasetemp() / f"property{suffix}", content)
    try:
        rows = read(path)
    except TweetsiftError as error:
        assert path.name in str(error)
    else:
        assert len(rows) <= len(content)
