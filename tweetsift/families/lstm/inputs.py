"""The LSTM's inputs, made without labels: each text's token numbers, and pretrained vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Ints
from tweetsift.families.lstm import embeddings
from tweetsift.families.lstm.sequences import Sequencer
from tweetsift.families.lstm.settings import Sequences
from tweetsift.pretrained import hub


@dataclass(frozen=True)
class Inputs:
    sequencer: Sequencer
    sequences: Ints
    # None when the LSTM learns its own vectors.
    table: Floats | None

    @classmethod
    def make(cls, texts: pa.Array, settings: Sequences) -> Self:
        table = None
        if settings.tokens == "subword":
            source = hub.locate(settings.model, settings.revision, "sequences")
            sequencer = Sequencer.pretrained(source.file("tokenizer.json"), settings.length)
            if settings.embeddings == "hub":
                table = embeddings.hub_table(source, settings.dimensions)
        else:
            sequencer = Sequencer.learn(texts, settings.tokens, settings.length)
        if settings.embeddings == "glove":
            table = embeddings.glove_table(sequencer.vocabulary.to_pylist(), settings)
        return cls(sequencer, sequencer(texts), table)

    def glove_coverage(self, settings: Sequences) -> dict[str, float] | None:
        if self.table is None or settings.embeddings != "glove":
            return None
        return embeddings.coverage(self.table, self.sequences)

    def save(self, folder: Path) -> None:
        self.sequencer.save(folder)
        storage.write_matrices(folder / "sequences.parquet", {"tokens": self.sequences})
        pretrained = {} if self.table is None else {"table": self.table}
        storage.write_arrays(folder / "pretrained.safetensors", pretrained)

    @classmethod
    def load(cls, folder: Path) -> Self:
        sequences = storage.read_matrices(folder / "sequences.parquet")["tokens"]
        table = storage.read_arrays(folder / "pretrained.safetensors").get("table")
        return cls(Sequencer.load(folder), sequences, table)
