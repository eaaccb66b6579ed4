"""Learn how to code each text's keyword."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import TargetEncoder

from tweetsift.core.labels import Labels
from tweetsift.families.bow.features import KeywordCoding, keyword_places, tidy_keywords
from tweetsift.families.bow.matrices import Block
from tweetsift.families.bow.settings import Vectorizer

# A keyword with this many rows is trusted as much as the overall class balance.
_SMOOTHING = 20.0
_ENCODING_FOLDS = 5
# Beside unit-length TF-IDF rows, a keyword at full weight would be leant on, and new text has none.
_ONE_HOT_WEIGHT = {"tfidf": 0.3, "tfidf_by_word": 0.3, "counts": 1.0, "binary": 1.0}


def learn_keywords(
    keywords: pa.Array, labels: Labels, settings: Vectorizer
) -> tuple[KeywordCoding, Block]:
    """The coding for new rows, and the codes of these ones."""
    names = pc.unique(tidy_keywords(keywords)).sort()
    names = names.filter(pc.not_equal(names, ""))[: 0 if settings.keyword == "none" else None]
    folds = min(_ENCODING_FOLDS, len(np.unique(labels.repeats)))
    if settings.keyword != "target" or folds < 2 or not len(names):
        one_hot = sparse.eye_array(len(names) + 1, len(names), dtype=np.float32, format="csr")
        coding = KeywordCoding(names, one_hot * _ONE_HOT_WEIGHT[settings.weighting])
        return coding, coding(keywords)

    # A missing keyword is outside the categories, so it gets the overall class balance.
    places, every = keyword_places(keywords, names)[:, None], np.arange(len(names) + 1)[:, None]
    splits = list(GroupKFold(folds).split(places, groups=labels.repeats))
    encoder = TargetEncoder([every[:-1, 0]], "continuous", _SMOOTHING, cv=splits)
    seen, unseen = [], []
    for target in labels.truth.T.astype(float):
        # A training row is coded from other texts' labels, as a new row will be.
        seen.append(encoder.fit_transform(places, target))
        unseen.append(encoder.transform(every))
    coded, rows = (sparse.csr_array(np.hstack(each), dtype=np.float32) for each in (seen, unseen))
    return KeywordCoding(names, rows), Block(coded)
