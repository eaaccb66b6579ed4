"""A trained bag-of-words model."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Scores
from tweetsift.core.members import Record
from tweetsift.core.task import Task
from tweetsift.families.bow.features import Features
from tweetsift.families.bow.ngrams import Counts, Vocabulary
from tweetsift.families.bow.scorers import Scorer
from tweetsift.families.common.member import Texts

FOLDER = "bow"
_COST_OF_COUNTING = 0.3


@dataclass(frozen=True)
class BowModel:
    # Arrow's and SciPy's kernels each use one core, and release the GIL.
    uses_one_core: ClassVar[bool] = True
    vocabulary: Vocabulary
    features: Features
    # Training tries several classifiers on the same features. A loaded model has one.
    scorers: dict[str, Scorer]

    @property
    def cost(self) -> float:
        return _COST_OF_COUNTING + sum(scorer.cost for scorer in self.scorers.values())

    def records(self) -> dict[str, Record]:
        return {
            name: Record(_COST_OF_COUNTING + scorer.cost, [FOLDER], contest=FOLDER, fast=True)
            for name, scorer in self.scorers.items()
        }

    def scores(self, texts: Texts) -> Floats:
        counts = self.vocabulary.count_by_word(texts.text)
        (scores,) = self.score_counts(counts, texts.keyword).values()
        return scores

    def score_counts(self, counts: Counts, keywords: pa.Array) -> Scores:
        inputs = self.features(counts, self.features.keywords(keywords))
        return {name: scorer(inputs) for name, scorer in self.scorers.items()}

    def save(self, folder: Path) -> None:
        with storage.whole_folder(folder / FOLDER) as own:
            self.vocabulary.save(own)
            self.features.save(own)
            kinds = {name: scorer.kind for name, scorer in self.scorers.items()}
            storage.write_json(own / "classifiers.json", kinds)
            for name, scorer in self.scorers.items():
                storage.write_arrays(own / f"{name}.safetensors", scorer.arrays)

    @classmethod
    def load(cls, folder: Path, name: str, task: Task) -> Self:
        own = folder / FOLDER
        kind = storage.read_json(own / "classifiers.json")[name]
        scorer = Scorer(kind, storage.read_arrays(own / f"{name}.safetensors"))
        return cls(Vocabulary.load(own), Features.load(own), {name: scorer})


MEMBER = BowModel
