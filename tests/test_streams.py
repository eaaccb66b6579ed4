import csv
import io
import json
import os
import sys
import threading

import pytest

from tweetsift import Classifier
from tweetsift.prediction.streams import as_arrived

PREDICT = "tweetsift", "predict", "--fast"


@pytest.fixture
def piped(finished, tmp_path, monkeypatch):
    """Run the command in this process, with this text on its standard input."""

    def run(text, *options):
        (tmp_path / "stdin").write_text(text, encoding="utf-8")
        with (tmp_path / "stdin").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            return finished.attempt(*PREDICT, *options)

    return run


def column(name, output):
    return [row[name] for row in csv.DictReader(io.StringIO(output))]


def test_each_line_is_answered_while_the_pipe_is_open_even_after_a_bad_one(finished):
    expected = Classifier.load(finished / "models", fast=True).predict_proba(["forest fire"])[0, 1]
    record = json.dumps({"id": 2**63 + 1, "text": "forest fire", "user": {"name": "sunny"}})
    with finished.start(*PREDICT, "--format", "jsonl", "--keep") as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        for lines in ([record], ["{broken", record, "{broken"], [record]):
            print(*lines, sep="\n", file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert (answer["id"], answer["user.name"]) == (str(2**63 + 1), "sunny")
            assert answer["p_1"] == pytest.approx(expected, abs=1e-5)
        rest, errors = process.communicate()
        watchdog.cancel()
    assert (process.returncode, rest) == (0, "")
    assert [line.split(":")[0] for line in errors.splitlines()] == [
        "standard input, row 2",
        "standard input, row 4",
        "Skipped in standard input",
    ]


def test_named_pipes_carry_a_live_stream_in_and_out(finished, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out.jsonl"
    os.mkfifo(source)
    os.mkfifo(target)
    with (
        finished.start(*PREDICT, source, "--output", target) as process,
        target.open() as answers,
        source.open("w") as questions,
    ):
        print('id,text\na,"two\nlines"', file=questions, flush=True)
        assert json.loads(answers.readline())["id"] == "a"
    assert process.returncode == 0
    assert target.is_fifo()


def test_plentiful_rows_come_in_full_groups_and_reading_stays_a_group_ahead():
    first_taken, ahead, read = threading.Event(), threading.Event(), []

    def items():
        yield 0
        first_taken.wait()
        for number in range(1, 100):
            read.append(number)
            if number == 10:
                ahead.set()
            yield number
        raise OSError("the pipe broke")

    groups = as_arrived(items(), 10)
    assert next(groups) == [0]
    first_taken.set()
    assert ahead.wait(60)
    assert len(read) == 10
    found = next(groups)
    assert len(found) >= 9
    with pytest.raises(OSError, match="the pipe broke"):
        for group in groups:
            found += group
    assert found == list(range(1, 100))


def test_json_is_never_silently_taken_for_text(piped):
    record = '{"id": "a", "body": "forest fire"}\n'
    done = piped(record, "--text-column", "body")
    assert (column("id", done.stdout), "as JSON Lines" in done.stderr) == (["a"], True)
    assert "taken for text" in piped("plain words\n" + record).stderr
    assert "JSON array" in piped(f"[\n{record}]").stderr
    done = piped(record, "--format", "lines")
    assert (column("id", done.stdout), done.stderr) == (["1"], "")


def test_a_named_column_is_used_or_refused(piped):
    table = "id,text,other\na,sunny day,forest fire\n"
    named = piped(table, "--text-column", "other").stdout
    assert column("p_1", named) == column("p_1", piped("forest fire").stdout)
    assert "--format csv" in piped(table).stderr
    for options in ([], ["--format", "lines"], ["--text", "fire"]):
        done = piped("forest fire\nsunny day\n", "--text-column", "body", *options)
        assert (done.returncode, done.stdout) == (1, "")


def test_a_bad_csv_row_is_skipped_but_a_stream_of_nothing_else_fails(piped):
    done = piped('id,text\na,fire\nb,one,too many\nc,"never closed\nd,sun\n', "--format", "csv")
    assert (done.returncode, column("id", done.stdout)) == (0, ["a", "d"])
    assert "row 3" in done.stderr
    assert "row 4" in done.stderr
    assert piped("not JSON\n", "--format", "jsonl").returncode == 1


def test_the_output_can_have_another_format_than_the_input(piped):
    answer = json.loads(piped("fire\n", "--output-format", "jsonl", "--keep").stdout)
    assert list(answer) == ["id", "label", "p_0", "p_1", "text"]
    done = piped('{"text": "fire"}\n', "--format", "jsonl", "--output-format", "csv")
    assert column("label", done.stdout) == [answer["label"]]
    assert "does not suit" in piped("", "--output-format", "csv", "--output", "a.jsonl").stderr
