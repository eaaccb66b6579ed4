import bz2
import gzip
import json
import lzma
import tracemalloc
import zipfile
from unittest import mock

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import write_csv
from hypothesis import given
from hypothesis import strategies as st
from reading_helpers import read_table, written

from tweetsift import TweetsiftError
from tweetsift.files.cells import NO_LABEL_FITS
from tweetsift.files.reading import Reading
from tweetsift.files.tables import LABEL_JOINER, MAX_TEXT, open_table

HEADER = ["id", "text", "label"]
ROWS = [
    ["1234567890123456789", 'He said "run", twice; then left', "real"],
    ["007", "NA", "fake"],
    ["3", "two\nlines, naïve 🔥", "real"],
    ["4", "null", "fake"],
]


PACKERS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


def read(path, names=None, **options):
    return read_table(path, names, **options).rows


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("above", [[], [["My tweets"], []], [["Exported 3 May", "", ""]]])
def test_delimited_files_as_people_save_them(tmp_path, delimiter, newline, above):
    rows = [*above, [" ID", "Text ", "LABEL"], *ROWS[:2], [], ["", "", ""], *ROWS[2:]]
    path = write_csv(tmp_path / "a.csv", rows, delimiter=delimiter, lineterminator=newline)
    assert read(written(path, b"\xef\xbb\xbf" + path.read_bytes())) == ROWS


@pytest.mark.parametrize("packing", ["", ".zip", *PACKERS])
@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".json", ".parquet", ".pq", ".xlsx", ".xlsm"])
def test_every_format_gives_the_same_rows(tmp_path, suffix, packing):
    path, records = tmp_path / f"a{suffix}", [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    if suffix == ".csv":
        write_csv(path, [HEADER, *ROWS])
    elif suffix == ".jsonl":
        written(path, "\n".join(map(json.dumps, records)))
    elif suffix == ".json":
        written(path, json.dumps(records, indent=2))
    elif suffix in {".parquet", ".pq"}:
        pq.write_table(pa.Table.from_pylist(records), path)
    else:
        workbook(path, posts=[["A title"], [], HEADER, *ROWS], blank=[])
    packed = tmp_path / f"a{suffix}{packing}"
    if packing in PACKERS:
        written(packed, PACKERS[packing](path.read_bytes()))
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
        ("a.csv", "body,tweet,label\na,b,1\n", r"columns are body, tweet, label.*--text-column"),
        ("a.csv", "text,label\ncafé,1\n".encode("cp1252"), r"not utf-8 text.*--encoding"),
        ("a.csv", "text,label\na,1\n".encode("utf-16-le"), r"not utf-8 text.*--encoding"),
        ("a.csv", "\n\n", r"a\.csv is empty"),
        ("a.jsonl", '{"text": "a", "label": 1}\n[1]\n', r"row 2: not one JSON object"),
        ("a.json", '{"text": {"0": "a", "1": "b"}}', r"row 1: .*orient="),
        ("a.parquet", "text,label\n", r"a\.parquet is damaged"),
        ("a.csv.gz", gzip.compress(b"text,label\n" * 99)[:-12], r"a\.csv\.gz is damaged"),
        *[(f"a.csv{end}", "text,label\n" * 9, rf"a\.csv\{end} is damaged") for end in PACKERS],
        ("a.zip", "text,label\n", r"a\.zip is damaged"),
        ("a.parquet", b"PAR1" + b"\xff" * 40 + b"\x20\0\0\0PAR1", r"a\.parquet is damaged"),
        ("a.xls", "text,label\n", r"a\.xls is not a readable spreadsheet"),
        ("a.csv", gzip.compress(b"text,label\n"), r"a\.csv is not text but gzip"),
        ("a.7z", b"7z\xbc\xaf", r"a \.7z file is not read here; unpack"),
        ("a.tar.gz", gzip.compress(b"\0" * 512), r"a \.tar file is not read here; unpack"),
        ("a.spacy", b"x\x9c", r"a \.spacy file is not read here"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', r"row 2: .*the array is cut short"),
        ("a.json", '[{"text": "a"},\n\n{"text" "b"}]', r"row 3: not valid JSON"),
        ("a.json", "[]", r"a\.json is empty"),
        ("a.json", "[" * 100_000, r"nested at most 100 levels"),
        ("a.jsonl", '{"a":' * 101 + "1" + "}" * 101, r"row 1: JSON may be nested at most 100"),
        (
            "a.jsonl",
            '{"text": [{"a": 1}], "label": 1}\n' * 2,
            r"'text' holds objects.*--text-column",
        ),
        ("a.jsonl", '{"text": "a", "label": [[0, 1, "x"]]}', r"'label' holds objects"),
        ("a.csv", "text,label\na,{'name': 'x'}\n", r"'label' holds objects"),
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
        ("a.txt", "up\nReview\n\ntext", [("1", "up"), ("2", "Review"), ("3", ""), ("4", "text")]),
        (
            "a.txt",
            "Review, please\nno\nyes, it is",
            [("1", "Review, please"), ("2", "no"), ("3", "yes, it is")],
        ),
        ("a.txt", "id,text\n7,a fire\n", [("7", "a fire")]),
        ("a.txt", '{"id": 7, "text": "a"}\n{"id": 8, "text": "b"}', [("7", "a"), ("8", "b")]),
        ("a.jsonl", '[\n{"text": "a"}\n]', [("1", "a")]),
        ("a.json", '["a", "b"]', [("1", "a"), ("2", "b")]),
        ("a.json", '{"count": 1, "rows": [{"id": 7, "text": "a"}]}', [("7", "a")]),
        ("a.jsonl", '{"user": {"id": 1}, "post": {"id": 7, "body": "a"}}', [("7", "a")]),
        ("a.jsonl", '{"tweet": null}\n{"tweet": {"text": "a"}}', [("1", ""), ("2", "a")]),
    ],
)
def test_small_unlabelled_files_keep_each_text_whole(tmp_path, name, content, ids_and_texts):
    rows = read(written(tmp_path / name, content), labelled=False)
    assert list(map(tuple, rows)) == ids_and_texts


def test_a_named_encoding_is_used(tmp_path):
    path = written(tmp_path / "a.csv", "text,label\ncafé,1\n".encode("utf-16"))
    assert read(path, encoding="utf-16") == [["1", "café", "1"]]


@pytest.mark.parametrize(
    ("name", "content", "options", "rows"),
    [
        ("a.txt", "text~label\na, b~x\n", {"delimiter": "~"}, [["1", "a, b", "x"]]),
        ("a.csv", "text\tlabel\na\tx\n", {"delimiter": r"\t"}, [["1", "a", "x"]]),
        ("a.csv", '{"text": "a", "label": "x"}', {"format": "jsonl"}, [["1", "a", "x"]]),
        (
            "a",
            "LOC:city Where is it?\n",
            {"format": "label-first"},
            [["1", "Where is it?", "LOC:city"]],
        ),
        ("a.csv", "text,x\nb,y\n", {"header": False}, [["1", "text", "x"], ["2", "b", "y"]]),
        ("a.csv", "what was said to us,2\nb,y\n", {"header": True}, [["1", "b", "y"]]),
    ],
)
def test_the_user_can_overrule_each_guess(tmp_path, name, content, options, rows):
    names = {"text": "1", "label": "2"} if "header" in options else None
    assert read(written(tmp_path / name, content), names, **options) == rows


def test_lines_can_have_a_header_and_be_asked_for_in_any_file(tmp_path):
    path = written(tmp_path / "a.csv", "tweet\na,b\n")
    assert read(path, labelled=False, format="lines", header=True) == [["2", "a,b"]]


@pytest.mark.parametrize("options", [{"delimiter": "::"}, {"delimiter": '"'}, {"format": "xml"}])
def test_an_impossible_option_is_refused(options):
    with pytest.raises(TweetsiftError, match=r"cannot be a delimiter|is not a format"):
        Reading(**options)


def test_what_was_found_out_is_told(tmp_path):
    path = write_csv(tmp_path / "a.txt", [["Title"], HEADER, *ROWS], delimiter=";")
    chosen = read_table(path).table.chosen
    assert chosen == Reading(format="csv", delimiter=";", header=True)
    assert read(path, **vars(chosen)) == ROWS


def test_a_sheet_is_chosen_by_name_or_number(tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], posts=[HEADER, *ROWS])
    assert read(path, sheet="Posts") == read(path, sheet="2") == ROWS
    for sheet in (None, "3"):
        with pytest.raises(TweetsiftError, match="one of notes, posts with --sheet"):
            read(path, sheet=sheet)


def test_an_opendocument_spreadsheet_is_read(tmp_path):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in [HEADER, *ROWS[:2]]
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="posts">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(tmp_path / "a.ods") == ROWS[:2]


def test_exact_names_win_over_look_alikes(tmp_path):
    path = written(tmp_path / "a.csv", "tweet,text,clean_text,category,label\na,b,c,d,e\n")
    assert read(path) == [["1", "b", "e"]]


def test_other_roles_are_used_only_when_named(tmp_path):
    with open_table(written(tmp_path / "a.csv", "text,group\na,b\n"), Reading()) as table:
        assert table.layout.choose({"text": None, "group": None}) == {"text": 0}
        assert table.layout.choose({"text": None, "group": "group"}) == {"text": 0, "group": 1}


def test_an_over_long_text_is_cut_and_counted(tmp_path):
    result = read_table(written(tmp_path / "a.csv", f"text,label\n{'a' * 100_001},1\nb,0\n"))
    assert [len(row[1]) for row in result.rows] == [MAX_TEXT, 1]
    assert "1 text was cut short" in result.notes


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_an_endless_record_is_refused(tmp_path, name):
    with pytest.raises(TweetsiftError, match="at most 10,000,000 characters"):
        read(written(tmp_path / name, '[{"text": "' + "a" * 12_000_000))


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ('["a", "caf\\u00e9"]', ["a", "café"]),
        ("['a', \"b's\"]", ["a", "b's"]),
        ("['a' 'b']", ["a", "b"]),
        ("[1, 27]", ["1", "27"]),
        ('{"choices": ["a", "b"]}', ["a", "b"]),
        ("[]", []),
        ("[spam]", ["[spam]"]),
    ],
)
def test_a_list_that_was_printed_into_a_cell_is_its_labels(tmp_path, cell, labels):
    path = write_csv(tmp_path / "a.csv", [["text", "label"], ["a", cell]])
    assert read(path) == [["1", "a", LABEL_JOINER.join(labels) or NO_LABEL_FITS]]


def test_parquet_with_structs_lists_and_odd_unused_values(tmp_path):
    columns = {
        "when": pa.array([2**62, 0], pa.timestamp("us")),
        "raw": pa.array([b"\xff", b""]).view(pa.string()),
        "post": [{"id": 2**62 + 1, "text": "a", "user": {"id": 1}}, None],
        "labels": [["x", "y"], []],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == [
        [str(2**62 + 1), "a", f"x{LABEL_JOINER}y"],
        ["", "", NO_LABEL_FITS],
    ]


def test_a_pandas_index_that_no_longer_fits_the_rows_is_not_used(tmp_path):
    frame = pd.DataFrame({"text": ["a", "b"]}, pd.RangeIndex(50, 52, name="id"))
    pq.write_table(pa.Table.from_pandas(frame).slice(1), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", labelled=False) == [["1", "b"]]


def test_rounded_numbers_matter_only_as_ids(tmp_path):
    rows = [["id", "text", "label", "author"], [7, "a", 1.0, 1.23456789012345e18]]
    assert read(workbook(tmp_path / "a.xlsx", posts=rows)) == [["7", "a", "1"]]
    result = read_table(written(tmp_path / "a.csv", "id,text,label\n5.70306E+17,a,x\n"))
    assert "ids such as 5.70306E+17 were rounded" in result.notes


def test_keys_that_are_data_do_not_crowd_out_the_columns(tmp_path):
    record = {"likes": dict.fromkeys(range(5000), 1), "text": "a", "label": "x"}
    assert read(written(tmp_path / "a.jsonl", json.dumps(record))) == [["1", "a", "x"]]
    with pytest.raises(TweetsiftError, match="more than 4,000 different fields"):
        read(written(tmp_path / "a.jsonl", json.dumps(record["likes"])))


def test_every_column_can_be_kept(tmp_path):
    pq.write_table(pa.table({"text": ["a"], "n": [3], "tags": [["x"]]}), tmp_path / "a.parquet")
    written(tmp_path / "a.csv", "text,n,n\na,3,4\n")
    for name, typed, kept in [
        ("a.parquet", False, {"text": "a", "n": "3", "tags": '["x"]'}),
        ("a.parquet", True, {"text": "a", "n": 3, "tags": ["x"]}),
        ("a.csv", True, {"text": "a", "n": "3", "n_3": "4"}),
    ]:
        with open_table(tmp_path / name, Reading()) as table:
            ((batch, columns),) = table.batches_with_columns({"text": 0}, typed=typed)
        assert (batch["text"], columns.to_pylist()) == (["a"], [kept])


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
    st.lists(cells, min_size=1, max_size=6),
    st.sampled_from([None, 0, 2]),
    st.booleans(),
    st.integers(2, 40),
)
def test_a_json_array_is_read_back_wherever_its_blocks_end(
    tmp_path_factory, texts, indent, escaped, block
):
    rows = [[str(2**63 + number), text.replace("\0", ""), "x"] for number, text in enumerate(texts)]
    records = [
        {"id": int(id_), "post": {"text": text, "at": [-1.5e-9, None, False]}, "label": [label]}
        for id_, text, label in rows
    ]
    content = json.dumps(records, indent=indent, ensure_ascii=escaped)
    path = written(tmp_path_factory.getbasetemp() / "property.json", content)
    with mock.patch("tweetsift.files.json_values.BLOCK", block):
        assert read(path) == rows


def test_a_json_array_is_not_held_whole(tmp_path):
    record = {"text": "a" * 5000}
    path = written(tmp_path / "a.json", json.dumps([record] * 6000))
    tracemalloc.start()
    with open_table(path, Reading()) as table:
        rows = sum(len(batch["text"]) for batch in table.batches({"text": 0}, size=100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 6000
    assert peak < path.stat().st_size / 2


@given(
    st.binary(max_size=200) | cells.map(str.encode),
    st.sampled_from([".csv", ".txt", ".jsonl", ".json", ".xlsx", ".parquet", ".zst", ".zip"]),
)
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, content, suffix):
    path = written(tmp_path_factory.getbasetemp() / f"property{suffix}", content)
    try:
        rows = read(path)
    except TweetsiftError as error:
        assert path.name in str(error)
    else:
        assert len(rows) <= len(content)
