"""Cross-validate bag-of-words models."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from tweetsift.core.arrays import Floats, Ints, Members
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.schema import Params, Vectorizer
from tweetsift.data.labels import Labels
from tweetsift.families.bow.classifiers import candidates, fit_classifier
from tweetsift.families.bow.features import Features, KeywordCoding, frequent_columns
from tweetsift.families.bow.model import BowModel
from tweetsift.families.bow.ngrams import Counts, Vocabulary
from tweetsift.families.crossval import cross_validate

# A model, and which columns of the stored counts it kept.
Fitted = tuple[BowModel, dict[str, Ints]]

_ENCODING_FOLDS = 5


def train_bow(
    vocabulary: Vocabulary, counts: Counts, keywords: pa.Array, labels: Labels, params: Params
) -> tuple[BowModel, Members]:
    settings = params.vectorizer

    def fit(rows: Ints) -> Fitted:
        seen = {kind: matrix[rows] for kind, matrix in counts.items()}
        columns = frequent_columns(seen, settings)
        if not any(map(len, columns.values())):
            raise TweetsiftError(
                f"no n-gram is in {settings.min_df} or more of a fold's texts; "
                "lower vectorizer.min_df, or drop less in clean.bow"
            )
        seen = {kind: matrix[:, columns[kind]] for kind, matrix in seen.items()}
        codes, words = labels.codes[rows], keywords.take(rows)
        targets = np.eye(len(labels.classes))[codes]
        features = Features.learn(seen, words, targets, settings)
        if settings.keyword == "target":
            inputs = features(seen, _cross_fitted(words, targets, labels.groups[rows], settings))
        else:
            inputs = features(seen, features.keywords(words))
        scorers = {
            name: fit_classifier(inputs, codes, candidate, params.seed)
            for name, candidate in candidates(params.bow).items()
        }
        return BowModel(vocabulary.keep(columns), features, scorers), columns

    def predict(fitted: Fitted, rows: Ints) -> Members:
        model, columns = fitted
        kept = {kind: matrix[rows][:, columns[kind]] for kind, matrix in counts.items()}
        return model.score(kept, keywords.take(rows))

    (model, _), members = cross_validate(fit, predict, labels, len(keywords))
    return model, members


def _cross_fitted(
    keywords: pa.Array, targets: Floats, groups: Ints, settings: Vectorizer
) -> sparse.csr_array:
    """Encode each training row's keyword from other groups' labels, as a new row's will be."""
    parts = np.unique(groups, return_inverse=True)[1] % _ENCODING_FOLDS
    coded = np.empty(targets.shape, np.float32)
    for part in np.unique(parts):
        inside = parts == part
        coding = KeywordCoding.learn(keywords.filter(~inside), targets[~inside], settings)
        coded[inside] = coding(keywords.filter(inside)).toarray()
    return sparse.csr_array(coded)
