"""Settle the answers of several annotators into one for each text."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from tweetsift.files.cells import LABEL_JOINER, as_label
from tweetsift.files.columns import listed
from tweetsift.files.source import Context
from tweetsift.files.tools.entry import Entry

# The labels in each label column.
type Answer = tuple[tuple[str, ...], ...]


@dataclass(slots=True)
class _Votes:
    answers: dict[str, Answer] = field(default_factory=dict)
    final: Answer | None = None
    # Why the task is left out, if nobody answers.
    skip: str = "not annotated"

    def add(self, entry: Entry, columns: list[str]) -> None:
        who = entry.annotator or ""
        labels = [set(as_label(entry.fields.get(c)).split(LABEL_JOINER)) - {""} for c in columns]
        if columns == [entry.adds_to] and who in self.answers:
            labels[0].update(self.answers[who][0])
        # An annotator who answers again has changed their mind.
        self.answers[who] = tuple(tuple(sorted(each)) for each in labels)
        self.final = self.answers[who] if entry.final else self.final

    def winners(self) -> list[Answer]:
        """The answers with the most votes, the earliest first. A label beats none in a tie."""
        if self.final:
            return [self.final]
        counts = Counter(self.answers.values())
        best = max((count, any(answer)) for answer, count in counts.items())
        return [answer for answer, count in counts.items() if (count, any(answer)) == best]


class Poll:
    """Holds each task's answers, but none of its text."""

    def __init__(self, entries: Iterable[Entry], columns: list[str], context: Context) -> None:
        self._columns, self._context = columns, context
        self._tasks: dict[Hashable, _Votes] = {}
        for task, entry in _by_task(entries):
            votes = self._tasks.setdefault(task, _Votes())
            if reason := self._reason_to_skip(entry):
                votes.skip = reason
            else:
                votes.add(entry, columns)

    def settled(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """The same entries again, as one for each task."""
        for task, entry in _by_task(entries):
            if (votes := self._tasks.pop(task, None)) is None:
                continue
            if votes.answers:
                labels = zip(self._columns, map(list, votes.winners()[0]), strict=True)
                yield Entry(entry.fields | dict(labels))
            else:
                yield Entry(entry.fields, votes.skip)

    def report(self) -> None:
        shared = [votes for votes in self._tasks.values() if len(votes.answers) > 1]
        if not shared:
            return
        names = dict.fromkeys(name for votes in shared for name in votes.answers)
        disputed = [votes for votes in shared if len(set(votes.answers.values())) > 1]
        ties = sum(len(votes.winners()) > 1 for votes in disputed)
        outcome = f"; the majority wins, or the first answer in a tie ({ties:,} tied)"
        self._context.note(
            f"the annotators ({listed(names)}) disagree on {len(disputed):,} of the "
            f"{len(shared):,} texts that they share{outcome if disputed else ''}; "
            "to take one annotator's labels, use --annotator"
        )

    def _reason_to_skip(self, entry: Entry) -> str | None:
        asked = self._context.reading.annotator
        if entry.annotator is None:
            return entry.skip or "not annotated"
        if asked not in {None, entry.annotator}:
            return f"not annotated by {asked}"
        if entry.adds_to and entry.fields.keys().isdisjoint(self._columns):
            return "about another label"
        return entry.skip


def _by_task(entries: Iterable[Entry]) -> Iterator[tuple[Hashable, Entry]]:
    for number, entry in enumerate(entries):
        yield (number,) if entry.task is None else entry.task, entry


def first_of_each_task(entries: Iterable[Entry]) -> Iterator[Entry]:
    seen: set[Hashable] = set()
    for entry in entries:
        if entry.task is None:
            yield entry
        elif entry.task not in seen:
            seen.add(entry.task)
            yield entry
