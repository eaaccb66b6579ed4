"""A trained bag-of-words model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Members, softmax
from tweetsift.families.bow.features import Features
from tweetsift.families.bow.ngrams import Counts, Vocabulary
from tweetsift.families.bow.scorers import Scorer


@dataclass(frozen=True)
class BowModel:
    vocabulary: Vocabulary
    features: Features
    scorers: dict[str, Scorer]

    def score(self, counts: Counts, keywords: pa.Array) -> Members:
        inputs = self.features(counts, self.features.keywords(keywords))
        return {name: softmax(scorer(inputs)) for name, scorer in self.scorers.items()}

    def predict_proba(self, texts: pa.Array, keywords: pa.Array) -> Floats:
        (probabilities,) = self.score(self.vocabulary.count(texts), keywords).values()
        return probabilities

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        self.features.save(folder)
        kinds = {name: scorer.kind for name, scorer in self.scorers.items()}
        storage.write_json(folder / "classifiers.json", kinds)
        for name, scorer in self.scorers.items():
            storage.write_arrays(folder / f"{name}.safetensors", scorer.arrays)

    @classmethod
    def load(cls, folder: Path, classifier: str) -> Self:
        kind = storage.read_json(folder / "classifiers.json")[classifier]
        scorer = Scorer(kind, storage.read_arrays(folder / f"{classifier}.safetensors"))
        return cls(Vocabulary.load(folder), Features.load(folder), {classifier: scorer})
