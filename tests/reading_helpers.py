"""Write a small file, and read it back as rows of id, text and label."""

from collections import Counter
from dataclasses import dataclass

from tweetsift.files.reading import Reading
from tweetsift.files.tables import LABEL_JOINER, Table, open_table


@dataclass
class Result:
    table: Table
    rows: list[list[str]]

    @property
    def ids(self):
        return [row[0] for row in self.rows]

    @property
    def texts(self):
        return [row[1] for row in self.rows]

    @property
    def labels(self):
        return [row[2].strip(LABEL_JOINER).replace(LABEL_JOINER, "+") for row in self.rows]

    @property
    def classes(self):
        return Counter(self.labels)

    @property
    def notes(self):
        return "\n".join(self.table.notes)


def rows_of(table, names=None, labelled=True):
    roles = ["id", "text", "label"] if labelled else ["id", "text"]
    wanted = dict.fromkeys(roles) | (names or {})
    batches = table.batches(table.layout.choose(wanted))
    return [list(row) for batch in batches for row in zip(*map(batch.get, wanted), strict=True)]


def read_table(path, names=None, labelled=True, **options):
    with open_table(path, Reading(**options), (names or {}).values()) as table:
        return Result(table, rows_of(table, names, labelled))


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
