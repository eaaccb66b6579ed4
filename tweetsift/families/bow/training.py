"""Count n-grams, and cross-validate bag-of-words models on them."""

import pyarrow as pa

from tweetsift.core.arrays import Ints, Scores
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.families.bow.classifiers import fit_candidates
from tweetsift.families.bow.features import Features, frequent_columns, inverse_document_frequency
from tweetsift.families.bow.keywords import learn_keywords
from tweetsift.families.bow.lesson import Lesson
from tweetsift.families.bow.model import BowModel
from tweetsift.families.bow.ngrams import Counts, Vocabulary
from tweetsift.families.bow.settings import Bow, Vectorizer
from tweetsift.families.common.crossval import cross_validate

# A model, and which columns of the stored counts it kept.
type Fitted = tuple[BowModel, dict[str, Ints]]


def train_bow(
    vocabulary: Vocabulary,
    counts: Counts,
    keywords: pa.Array,
    labels: Labels,
    vectorizer: Vectorizer,
    settings: Bow,
    seed: int,
) -> tuple[BowModel, Scores]:
    def fit(rows: Ints) -> Fitted:
        columns, idf = {}, {}
        for kind, block in counts.items():
            whole = block.take(rows).whole()
            columns[kind] = frequent_columns(whole, vectorizer.min_df, vectorizer.max_features)
            idf[kind] = inverse_document_frequency(whole)[columns[kind]]
        if not any(map(len, columns.values())):
            raise TweetsiftError(
                f"no n-gram is in {vectorizer.min_df} or more of a fold's texts; "
                "lower vectorizer.min_df, or drop less in clean.bow"
            )
        known = labels.take(rows)
        coding, coded = learn_keywords(keywords.take(rows), known, vectorizer)
        features = Features(vectorizer.weighting, idf, coding)
        inputs = features(_part(counts, rows, columns), coded)
        scorers = fit_candidates(Lesson.of(inputs, known, settings.balance), settings, seed)
        return BowModel(vocabulary.keep(columns), features, scorers), columns

    def score(fitted: Fitted, rows: Ints) -> Scores:
        model, columns = fitted
        return model.score_counts(_part(counts, rows, columns), keywords.take(rows))

    (model, _), scores = cross_validate(fit, score, labels)
    return model, scores


def _part(counts: Counts, rows: Ints, columns: dict[str, Ints]) -> Counts:
    return {kind: block.take(rows).keep(columns[kind]) for kind, block in counts.items()}
