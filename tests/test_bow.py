import numpy as np
import pyarrow as pa
import pytest
from helpers import CODES, ODD_TEXTS, TEXTS, labels_for
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.svm import SVC

from tweetsift.families.bow.classifiers import fit_classifier
from tweetsift.families.bow.features import Features, KeywordCoding, frequent_columns
from tweetsift.families.bow.model import BowModel
from tweetsift.families.bow.ngrams import Vocabulary
from tweetsift.families.bow.settings import Bow, Vectorizer
from tweetsift.families.bow.training import train_bow
from tweetsift.workspace.params import Params

ANALYZERS = {
    "word": {"tokenizer": str.split, "token_pattern": None},
    "char": {"analyzer": "char_wb"},
}
LOWER = [text.lower() for text in TEXTS]


def blank(count):
    return pa.array([""] * count)


def train(texts, labels, keywords=None, vectorizer=None, **bow):
    vocabulary = Vocabulary.learn(pa.array(texts[: len(labels)]), {"word": [1, 1]}, 1)
    params = Params(bow=Bow(search_C=False, **bow), vectorizer=vectorizer or Vectorizer())
    keywords = pa.array(keywords) if keywords else blank(len(texts))
    return train_bow(vocabulary, vocabulary.count(pa.array(texts)), keywords, labels, params)


@given(
    st.lists(st.text("ab é🔥\n", max_size=14), max_size=5),
    st.sampled_from(["word", "char"]),
    st.lists(st.integers(1, 6), min_size=2, max_size=2).map(sorted),
)
def test_counts_equal_scikit_learns(texts, kind, span):
    texts = ["a b ab ba é aab🔥b", *texts]
    theirs = CountVectorizer(ngram_range=tuple(span), lowercase=False, **ANALYZERS[kind]).fit(
        texts[:3]
    )
    ours = Vocabulary.learn(pa.array(texts[:3]), {kind: span}, min_df=1)
    assert ours.terms[kind].to_pylist() == list(theirs.get_feature_names_out())
    for part in (texts, texts[-1:]):
        assert (ours.count(pa.array(part))[kind] != theirs.transform(part)).nnz == 0


@pytest.mark.parametrize(("kind", "span"), [("word", [1, 2]), ("char", [3, 5])])
def test_tfidf_equals_scikit_learns(kind, span):
    seen, unseen = LOWER[:500], LOWER[500:] + ODD_TEXTS
    theirs = TfidfVectorizer(
        ngram_range=tuple(span), min_df=2, sublinear_tf=True, lowercase=False, **ANALYZERS[kind]
    )
    vocabulary = Vocabulary.learn(pa.array(seen), {kind: span}, min_df=2)
    counts = vocabulary.count(pa.array(seen))
    features = Features.learn(counts, blank(500), np.eye(2)[CODES[:500]], Vectorizer())
    ours = features(vocabulary.count(pa.array(unseen)), features.keywords(blank(len(unseen))))
    assert abs(ours - theirs.fit(seen).transform(unseen)).max() < 1e-5


def test_max_features_keeps_the_most_used_terms():
    texts = pa.array(["a b b c", "b c d", "b c a"])
    counts = Vocabulary.learn(texts, {"word": [1, 1]}, 1).count(texts)
    assert frequent_columns(counts, Vectorizer(max_features=2))["word"].tolist() == [1, 2]


def test_the_saved_rbf_machine_scores_as_scikit_learns():
    counts = Vocabulary.learn(pa.array(LOWER), {"word": [1, 1]}, 2).count(pa.array(LOWER))["word"]
    gamma = 800 / counts[:800].power(2).sum()
    theirs = SVC(gamma=gamma).fit(counts[:800].toarray(), CODES[:800])
    ours = fit_classifier(counts[:800], CODES[:800], Bow(classifier="rbf_svm"), seed=0)
    expected = theirs.decision_function(counts[800:].toarray())
    np.testing.assert_allclose(ours(counts[800:])[:, 1], expected, atol=5e-3)


@pytest.mark.parametrize("class_count", [2, 3])
def test_every_classifier_learns_and_is_the_same_once_saved(tmp_path, class_count):
    codes = np.arange(300) % class_count
    texts = [f"{text} clue{code}" for text, code in zip(LOWER, codes, strict=False)] + ODD_TEXTS
    model, members = train(texts, labels_for(codes), classifier="auto", trees=20)
    model.save(tmp_path)
    assert len(members) == 6
    for name, probabilities in members.items():
        assert np.mean(probabilities[:300].argmax(axis=1) == codes) > 0.8, name
        again = BowModel.load(tmp_path, name).predict_proba(pa.array(ODD_TEXTS), blank(6))
        np.testing.assert_allclose(again, probabilities[300:], atol=1e-6, equal_nan=False)


@pytest.mark.parametrize("coding", ["onehot", "target"])
def test_a_fold_is_untouched_by_its_own_labels_and_by_test_rows(coding):
    labels, keywords = labels_for(CODES[:400]), [f"k{n % 150}" for n in range(450)]
    held, settings = labels.folds == 0, Vectorizer(keyword=coding)
    before = train(LOWER[:450], labels, keywords, settings)[1]["logistic"][:400]
    labels = labels_for(CODES[:400].copy())
    labels.codes[held] = 1 - labels.codes[held]
    after = train(LOWER[:400] + LOWER[600:650], labels, keywords, settings)[1]["logistic"][:400]
    np.testing.assert_array_equal(before[held], after[held])
    assert not np.allclose(before[~held], after[~held])


@pytest.mark.parametrize("coding", ["onehot", "target"])
def test_missing_and_unseen_keywords_are_alike(coding):
    targets = np.eye(2)[[1, 1, 0, 1]]
    learned = KeywordCoding.learn(
        pa.array(["fire", "Fire ", "sun", ""]), targets, Vectorizer(keyword=coding)
    )
    missing, unseen, known = learned(pa.array(["", "flood", "FIRE"])).toarray()
    np.testing.assert_array_equal(missing, unseen)
    assert not np.allclose(missing, known)
