import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_helpers import rows_of

from tweetsift import TweetsiftError
from tweetsift.files.reading import STREAM_FORMATS, Reading
from tweetsift.files.tables import open_stream


class Pipe(io.RawIOBase):
    """Gives one piece for each read, as a slow writer would."""

    def __init__(self, pieces):
        self.pieces = list(pieces)

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = self.pieces.pop(0) if self.pieces else b""
        buffer[: len(piece)] = piece
        return len(piece)


def stream(content, form, on_bad_row=None, **options):
    file = io.BufferedReader(content if isinstance(content, Pipe) else io.BytesIO(content))
    return open_stream(file, "input", Reading(format=form, **options), on_bad_row=on_bad_row)


@pytest.mark.parametrize(
    ("form", "header", "line"),
    [
        (None, b"", b"a fire\n"),
        ("jsonl", b"", b'{"data": {"id": "7", "text": "a fire"}}\r\n'),
        ("csv", b"n;text\n", b'1;"a fire"\r\n'),
        ("csv", b"", b"1,a fire\n"),
        ("tsv", b"n\ttext\n", b"1\ta fire\n"),
    ],
)
def test_a_row_is_given_before_the_next_is_read(form, header, line):
    pipe = Pipe([header + line, line, line])
    table = stream(pipe, form)
    batches = table.batches(
        table.layout.choose({"text": None if header or form != "csv" else "2"}), size=1
    )
    assert [(batch["text"], len(pipe.pieces)) for batch in batches] == [
        (["a fire"], left) for left in (2, 1, 0)
    ]


@pytest.mark.parametrize(
    ("form", "content", "problem"),
    [
        ("lines", b"a\n\xff\nb\n", "row 2: not utf-8 text"),
        ("jsonl", b'{"text": "a"}\n{"text": \n{"text": "b"}', "row 2: not one JSON object"),
        ("jsonl", b'{"text": "a"}\n42\n{"text": "b"}', "row 2: not one JSON object"),
        ("jsonl", b'{"text": "a"}\n{"other": 1}\n{"text": "b"}', "row 2: no text in 'text'"),
        ("jsonl", b'{"text": "a"}\n{"text": {"a": 1}}\n{"text": "b"}', "row 2: no text in"),
        ("jsonl", b'{"text": "a"}\n{"text": [{}]}\n{"text": "b"}', "row 2: no text in"),
        ("csv", b"text,n\na,1\nx,y,z\nb,1\n", "row 3: 3 cells"),
        ("csv", b'text,n\na,1\n"x,2\nb,1\n', "row 3: a quoted cell does not end"),
    ],
)
def test_a_bad_line_is_reported_and_keeps_its_number(form, content, problem):
    reports = []
    table = stream(content, form, reports.append)
    assert rows_of(table, labelled=False) == [["1", "a"], ["3", "b"]]
    assert len(reports) == table.skipped["unreadable row"] == 1
    assert problem in reports[0]
    with pytest.raises(TweetsiftError, match="input"):
        rows_of(stream(content, form), labelled=False)


def test_the_caller_can_decide_where_batches_end():
    def one_then_the_rest(rows, size):
        return iter([[next(rows)], list(rows)])

    table = open_stream(io.BytesIO(b"a\nb\nc"), "input", Reading(), group=one_then_the_rest)
    assert [batch["id"] for batch in table.batches({"text": 0})] == [["1"], ["2", "3"]]


def test_quoted_line_breaks_bare_quotes_and_no_header():
    assert rows_of(stream(b'text,n\n"a\nb",1\n', "csv"), labelled=False) == [["1", "a\nb"]]
    table = stream(b'"Run" he said\t7\n', "tsv", header=False)
    assert rows_of(table, {"text": "1", "id": "2"}, labelled=False) == [["7", '"Run" he said']]


def test_a_keyword_may_first_come_in_a_later_record():
    table = stream(b'{"text": "a"}\n{"text": "b", "keyword": "fire"}', "jsonl")
    assert [row[2] for row in rows_of(table, {"keyword": None}, labelled=False)] == ["", "fire"]
    assert table.column_names == ["text"]


@pytest.mark.parametrize("form", STREAM_FORMATS)
def test_an_empty_stream_has_no_rows(form):
    assert rows_of(stream(b"", form), labelled=False) == []


PIECES = [b"\n", b"\r", b'"', b",", b"\t", b"\xff", b"\0", b"a b", b'{"text": "a"}', b"[", b"{}"]


@given(st.lists(st.sampled_from(PIECES)).map(b"".join), st.sampled_from(["lines", "jsonl", "csv"]))
def test_nothing_after_the_first_row_stops_a_stream(noise, form):
    head, line = {"jsonl": (b"", b'{"text": "ok"}\n'), "csv": (b"text,n\n", b"ok,1\n")}.get(
        form, (b"", b"ok\n")
    )
    rows = rows_of(stream(head + line + noise + b"\n" + line, form, print), labelled=False)
    assert rows[0][1] == rows[-1][1] == "ok"
