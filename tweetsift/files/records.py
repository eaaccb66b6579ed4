"""Records with named fields, as in JSON, whose columns are all the names that they use."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from tweetsift.core.errors import TweetsiftError
from tweetsift.files.cells import as_glimpse
from tweetsift.files.columns import few_values, listed
from tweetsift.files.source import SAMPLE_ROWS, Chunk, Context, Request, Source
from tweetsift.files.tools.entry import Entry
from tweetsift.files.tools.label_studio import BOOKKEEPING
from tweetsift.files.votes import Poll, first_of_each_task

MAX_COLUMNS = 4000
MAX_NESTED_COLUMNS = 2000


class Records(Source):
    """`entries` starts from the top each time that it is called. A stream's is called once."""

    def __init__(self, entries: Callable[[], Iterator[Entry]], context: Context) -> None:
        self.context, self._entries = context, entries
        self._questions: dict[str, str] = {}
        self._annotators: dict[str, None] = {}
        self._combined: str | None = None
        if context.streamed:
            rest = entries()
            head = list(islice(self._usable(rest, labelled=False), 1))
            self._entries = lambda: chain(head, rest)
            self.names = self._survey(head)
            self.expected = ["keyword"] if head and "keyword" not in self.names else []
            self.names += self.expected
        else:
            # Writers leave out empty fields, so a column may first appear in any record.
            self.names = self._survey(entries())
            if not self.names:
                raise TweetsiftError(f"{context.path} is empty")
            rows = (entry for entry in first_of_each_task(entries()) if entry.fields)
            head = list(islice(rows, SAMPLE_ROWS))
        self.annotated = bool(self._annotators)
        hidden = BOOKKEEPING if self.annotated else set()
        self.sample = [
            ["" if name in hidden else as_glimpse(entry.fields.get(name)) for name in self.names]
            for entry in head
        ]
        self._asked = context.reading.question
        self.label = self._label_column()

    def chunks(self, request: Request) -> Iterator[Chunk]:
        if not self.names:
            return iter(())
        if self.context.streamed:
            entries = self._with_text(self._entries(), request.text)
        elif request.labels and self.annotated:
            entries = self._settled([self.names[place] for place in request.labels])
        else:
            entries = first_of_each_task(self._entries())
        names = [self.names[place] for place in request.places]
        usable = self._usable(entries, labelled=bool(request.labels))
        rows = (map(entry.fields.get, names) for entry in usable)
        return self._in_chunks(rows, range(len(names)), request.size)

    def _settled(self, columns: list[str]) -> Iterator[Entry]:
        if columns != [self.label]:
            if self._asked is not None:
                raise TweetsiftError(
                    f"{self.context.path}: --question {self._asked!r} and --label-column "
                    f"{listed(columns)} disagree; give only one (data.question and "
                    "data.label_column in params.yaml)"
                )
            self.context.choose(question=None)
        self._offer_choices(columns)
        poll = Poll(self._entries(), columns, self.context)
        poll.report()
        return poll.settled(self._entries())

    def _with_text(self, entries: Iterable[Entry], place: int | None) -> Iterator[Entry]:
        """In a stream, a record of another shape than the first is reported and passed over."""
        name = None if place is None else self.names[place]
        for entry in entries:
            if name and entry.fields and isinstance(entry.fields.get(name, []), list | dict):
                self.context.bad_row(entry.line, f"no text in {name!r}")
            else:
                yield entry

    def _usable(self, entries: Iterable[Entry], labelled: bool) -> Iterator[Entry]:
        for entry in entries:
            if entry.skip is None or (entry.fields and not labelled):
                yield entry
            elif entry.fields:
                self.context.leave_out(entry.skip)
            else:
                self.context.skipped[entry.skip] += 1

    def _survey(self, entries: Iterable[Entry]) -> list[str]:
        # Whether each field has had a value.
        filled: dict[str, bool] = {}
        for entry in entries:
            for name, value in entry.fields.items():
                if not filled.get(name) and (name in filled or self._has_room(name, len(filled))):
                    filled[name] = value is not None
            if entry.annotator is not None:
                self._annotators[entry.annotator] = None
            if entry.questions:
                self._questions |= entry.questions
                self._combined = entry.adds_to or self._combined
        # An object that is null in some records is not a column beside its own fields.
        parents = {name.rpartition(".")[0] for name in filled}
        return [name for name in filled if filled[name] or name not in parents]

    def _has_room(self, name: str, columns: int) -> bool:
        """An object may have data for its keys, and those must not crowd out the real columns."""
        if columns >= MAX_COLUMNS and "." not in name:
            raise TweetsiftError(f"{self.context.path} has more than {columns:,} different fields")
        return columns < MAX_NESTED_COLUMNS or "." not in name

    def _label_column(self) -> str | None:
        questions, asked = self._questions, self._asked
        if asked is not None and self.annotated:
            known = questions or {name: name for name in self.names if name not in BOOKKEEPING}
            if asked not in known:
                raise self._unknown("question", asked, known)
            return known[asked]
        if self._combined and len(questions) > 1:
            return self._combined
        first = next(iter(questions), None)
        if first is not None and self.annotated:
            self.context.choose(question=first)
        return None if first is None else questions[first]

    def _offer_choices(self, columns: list[str]) -> None:
        annotator = self.context.reading.annotator
        if annotator is not None and annotator not in self._annotators:
            raise self._unknown("annotator", annotator, self._annotators)
        # A flat export does not say which of its columns are questions.
        questions = self._questions or {
            name: name for place, name in enumerate(self.names) if few_values(self.sample, place)
        }
        others = [question for question, column in questions.items() if column not in columns]
        if others and self._asked is None:
            self.context.note(
                f"the labels are those of {listed(columns)}; to take {listed(others)} instead, "
                "use --question"
            )

    def _unknown(self, kind: str, asked: str, known: Iterable[str]) -> TweetsiftError:
        return TweetsiftError(
            f"{self.context.path} has no {kind} {asked!r}; --{kind} (data.{kind} in params.yaml) "
            f"can be {listed(filter(None, known)) or 'left out'}"
        )
