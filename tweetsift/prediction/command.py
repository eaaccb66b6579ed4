"""Where `tweetsift predict` reads from and writes to."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from tweetsift.core.errors import TweetsiftError
from tweetsift.files import writing
from tweetsift.files.formats import Lines
from tweetsift.files.reading import Reading
from tweetsift.files.tables import BATCH_ROWS, Batch
from tweetsift.prediction.folders import score_folder
from tweetsift.prediction.scoring import Options, Scoring, numbered


def predict(arguments: Namespace) -> None:
    columns = {role: getattr(arguments, f"{role}_column") for role in ("text", "id", "keyword")}
    options = Options(
        arguments.model.absolute(),
        arguments.fast,
        arguments.max_loss,
        arguments.explain,
        Reading.of(arguments),
        columns,
    )
    source = None if arguments.file in {None, "-"} else Path(arguments.file)
    output: Path | None = arguments.output
    if source and source.is_dir():
        if output is None:
            raise TweetsiftError(f"{source} is a folder, so --output must name a new folder")
        score_folder(source, output, options, arguments.ray)
        return
    if arguments.ray:
        raise TweetsiftError("--ray scores a folder of Parquet files; give one in place of FILE")
    if output:
        _check_output(output, source, from_stdin=not (source or arguments.text))

    scoring = Scoring(options)
    if source:
        batches = scoring.read(source)
    elif arguments.text:
        # Under LC_ALL=C, Python can hand over a UTF-8 argument as escaped bytes.
        typed = (text.encode(errors="surrogateescape") for text in arguments.text)
        batches = numbered(text.decode(errors="replace") for text in typed)
    else:
        batches = _standard_input(arguments.encoding)
    if output:
        writing.write_file(output, scoring.score(batches))
    elif sys.stdout.isatty():
        writing.write_for_terminal(scoring.score(batches, with_text=True), sys.stdout.buffer)
    else:
        writing.write_csv(scoring.score(batches), sys.stdout.buffer)


def _check_output(output: Path, source: Path | None, from_stdin: bool) -> None:
    writing.writer_for(output)
    if not output.exists():
        return
    if output.is_dir():
        raise TweetsiftError(f"{output} is a folder; --output must name a file")
    read = os.fstat(sys.stdin.fileno()) if from_stdin else source and source.stat()
    if read and os.path.samestat(read, output.stat()):
        raise TweetsiftError(f"{output} is the input; write the predictions to another file")


def _standard_input(encoding: str) -> Iterator[Batch]:
    typed = sys.stdin.isatty()
    if typed:
        print("Type one text to a line, and Ctrl-D to finish.", file=sys.stderr)
    lines = Lines(sys.stdin.buffer, encoding, Path("standard input")).onwards()
    return numbered((line.rstrip("\r\n") for line in lines), 1 if typed else BATCH_ROWS)
