"""Where `tweetsift predict` reads from and writes to."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from tweetsift.core.errors import TweetsiftError
from tweetsift.files import writing
from tweetsift.files.reading import Reading
from tweetsift.files.tables import is_readable
from tweetsift.prediction.choices import ModelChoices
from tweetsift.prediction.folders import score_folder
from tweetsift.prediction.scoring import Options, Scoring, tell_counts

_STREAMED_OUTPUTS = {"csv", "jsonl"}


def predict(arguments: Namespace) -> None:
    columns = {role: getattr(arguments, f"{role}_column") for role in ("text", "id", "keyword")}
    model, reading = ModelChoices.of(arguments), Reading.of(arguments)
    options = Options(model, reading, columns, arguments.explain, arguments.keep)
    source = None if arguments.file in {None, "-"} else Path(arguments.file)
    output = None if arguments.output in {None, "-", "/dev/stdout"} else Path(arguments.output)
    if source and source.is_dir():
        if output is None:
            raise TweetsiftError(f"{source} is a folder, so --output must name a new folder")
        if arguments.output_format:
            raise TweetsiftError("a folder's results are Parquet; leave out --output-format")
        tell_counts(score_folder(source, output, options, arguments.ray), model)
    elif arguments.ray:
        raise TweetsiftError("--ray scores a folder of Parquet files; give one in place of FILE")
    else:
        options = _with_formats(options, source, output, arguments.output_format)
        _predict_rows(arguments.text, source, output, options)


def _predict_rows(
    texts: list[str] | None, source: Path | None, output: Path | None, options: Options
) -> None:
    if texts and any(options.columns.values()):
        raise TweetsiftError("--text has no columns; leave out the options that name one")
    if output and output.is_file() and not texts:
        read = source.stat() if source else os.fstat(sys.stdin.fileno())
        if os.path.samestat(read, output.stat()):
            raise TweetsiftError(f"{output} is the input; write the predictions to another file")

    # A stream may outlast the model's files, and the rest are better served by a quick start.
    streamed = not texts and (source is None or _is_pipe(source))
    scoring = Scoring(options, long_lived=streamed)
    if texts:
        # Under LC_ALL=C, Python can hand over a UTF-8 argument as escaped bytes.
        typed = (text.encode(errors="surrogateescape") for text in texts)
        results = scoring.of_texts([text.decode(errors="replace") for text in typed])
    else:
        results = scoring.of_file(source) if source and not streamed else scoring.of_pipe(source)

    if output is None:
        writing.WRITERS[options.output](results, sys.stdout.buffer)
    elif _is_pipe(output):
        with output.open("wb") as pipe:
            writing.WRITERS[options.output](results, pipe)
    else:
        writing.write_file(output, results)
    tell_counts(scoring.counts, options.model)


def _with_formats(
    options: Options, source: Path | None, output: Path | None, asked: str | None
) -> Options:
    """--format serves both input and output, except where a name or --output-format speaks."""
    if output and output.is_dir():
        raise TweetsiftError(f"{output} is a folder; --output must name a file")
    if output and (output.suffix.lower() in writing.SUFFIXES or not _is_pipe(output)):
        named = writing.format_of(output)
        if asked not in {None, named}:
            raise TweetsiftError(f"the name {output} does not suit --output-format {asked}")
        return replace(options, output=named)
    if asked:
        return replace(options, output=asked)
    shared = options.reading.format
    if shared not in _STREAMED_OUTPUTS:
        return replace(options, output="terminal" if not output and sys.stdout.isatty() else "csv")
    if source and is_readable(source):
        options = replace(options, reading=replace(options.reading, format=None))
    return replace(options, output=str(shared))


def _is_pipe(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()
