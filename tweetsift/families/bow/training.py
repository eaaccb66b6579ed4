"""Count n-grams, and cross-validate bag-of-words models on them."""

import pyarrow as pa

from tweetsift.core.arrays import Ints, Scores
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.families.bow.classifiers import candidates, fit_classifier
from tweetsift.families.bow.features import Features, frequent_columns
from tweetsift.families.bow.keywords import learn_keywords
from tweetsift.families.bow.model import BowModel
from tweetsift.families.bow.ngrams import Counts, Vocabulary
from tweetsift.families.bow.settings import Bow, Vectorizer
from tweetsift.families.common.crossval import cross_validate

# A model, and which columns of the stored counts it kept.
Fitted = tuple[BowModel, dict[str, Ints]]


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
        seen, known = {kind: matrix[rows] for kind, matrix in counts.items()}, labels.take(rows)
        columns = frequent_columns(seen, vectorizer.min_df, vectorizer.max_features)
        if not any(map(len, columns.values())):
            raise TweetsiftError(
                f"no n-gram is in {vectorizer.min_df} or more of a fold's texts; "
                "lower vectorizer.min_df, or drop less in clean.bow"
            )
        seen = {kind: matrix[:, columns[kind]] for kind, matrix in seen.items()}
        coding, coded = learn_keywords(keywords.take(rows), known, vectorizer)
        features = Features.learn(seen, vectorizer.weighting, coding)
        inputs, targets = features(seen, coded), known.truth[:, labels.task.free_columns]
        scorers = {
            name: fit_classifier(inputs, targets, candidate, seed)
            for name, candidate in candidates(settings).items()
        }
        return BowModel(vocabulary.keep(columns), features, scorers), columns

    def score(fitted: Fitted, rows: Ints) -> Scores:
        model, columns = fitted
        kept = {kind: matrix[rows][:, columns[kind]] for kind, matrix in counts.items()}
        return model.score_counts(kept, keywords.take(rows))

    (model, _), scores = cross_validate(fit, score, labels)
    return model, scores
