from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from helpers import CODES, ODD_TEXTS, TEXTS, labels_for
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from tweetsift.core.task_kinds import SeveralLabels
from tweetsift.families.bow.classifiers import fit_candidates
from tweetsift.families.bow.features import Features, frequent_columns, inverse_document_frequency
from tweetsift.families.bow.keys import KeyIndex
from tweetsift.families.bow.keywords import learn_keywords
from tweetsift.families.bow.lesson import Lesson
from tweetsift.families.bow.matrices import Block, Inputs
from tweetsift.families.bow.model import BowModel
from tweetsift.families.bow.ngrams import Vocabulary, load_counts, write_counts
from tweetsift.families.bow.settings import Bow, BowCleaning, Vectorizer
from tweetsift.families.bow.training import train_bow
from tweetsift.families.common.member import Texts
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.steps import Steps

ANALYZERS = {
    "word": {"tokenizer": str.split, "token_pattern": None},
    "char": {"analyzer": "char_wb"},
}
LOWER = [text.lower() for text in TEXTS]


def train(texts, labels, keywords=None, vectorizer=None, lengths=None, **bow):
    texts = pa.array(texts)
    vocabulary = Vocabulary.learn(texts, lengths or {"word": [1, 1]}, 1)
    keywords = pa.array(keywords or [""] * len(texts))
    counts, settings = vocabulary.count_by_word(texts), Bow(**{"search_C": False} | bow)
    return train_bow(vocabulary, counts, keywords, labels, vectorizer or Vectorizer(), settings, 1)


def weigher(seen, lengths, weighting):
    vocabulary = Vocabulary.learn(pa.array(seen), lengths, min_df=2)
    counts = vocabulary.count(pa.array(seen))
    idf = {kind: inverse_document_frequency(matrix) for kind, matrix in counts.items()}

    def weigh(texts):
        no_keywords = Block(sparse.csr_array((len(texts), 0), dtype=np.float32))
        return Features(weighting, idf, None)(
            vocabulary.count_by_word(pa.array(texts)), no_keywords
        )

    return weigh


def with_clues(truth):
    return [
        " ".join([text, *(f"clue{code}" for code in np.flatnonzero(marks))])
        for text, marks in zip(LOWER, truth, strict=False)
    ]


def several_labels(truth):
    task = SeveralLabels([str(code) for code in range(truth.shape[1])])
    return replace(labels_for(np.arange(len(truth)) % 2), task=task, truth=truth)


@given(
    st.lists(st.text("ab é🔥\n\0\xa0", max_size=14), max_size=5),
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
    ours = weigher(seen, {kind: span}, "tfidf")(unseen).whole
    assert abs(ours - theirs.fit(seen).transform(unseen)).max() < 1e-5


def test_tfidf_by_word_differs_only_when_words_share_ngrams():
    texts = ["fire fire city", "firefire", "", "zzzz", "fire fires"]
    plain, by_word = (
        weigher(LOWER, Vectorizer().lengths, weighting)(texts).whole.toarray()
        for weighting in ("tfidf", "tfidf_by_word")
    )
    np.testing.assert_allclose(by_word[:-1], plain[:-1], atol=1e-6)
    assert 0.01 < abs(by_word[-1] - plain[-1]).max() < 0.3


def test_keys_with_the_same_leading_bits_are_told_apart():
    index = KeyIndex(np.array([9, 2**63, 3, 5], np.uint64))
    known, places = index.find(np.array([5, 4, 2**63 + 1, 9, 0, 2**63, 3], np.uint64))
    assert (known.tolist(), places.tolist()) == ([0, 3, 5, 6], [3, 0, 1, 2])


def test_stored_counts_are_the_same_once_loaded(tmp_path):
    texts = pa.array(LOWER[:50] + ODD_TEXTS)
    write_counts(tmp_path, texts, Vectorizer().lengths, min_df=2)
    vocabulary = Vocabulary.load(tmp_path)
    loaded = load_counts(tmp_path, vocabulary)
    for kind, counts in vocabulary.count(texts).items():
        assert counts.nnz
        assert (loaded[kind].whole() != counts).nnz == 0


@pytest.mark.parametrize(
    ("text", "term"), [("बाढ़ आई।", "बाढ़"), ("حَريق، هنا", "حَري"), ("这里发生了洪水。", "洪水")]
)
def test_short_ngrams_of_cleaned_text_hold_the_words_of_other_scripts(text, term):
    cleaned = Cleaner(Steps(**dict(BowCleaning())))(pa.array([text]))
    assert term in Vocabulary.learn(cleaned, {"char": [1, 4]}, 1).terms["char"].to_pylist()


def test_max_features_keeps_the_most_used_terms():
    texts = pa.array(["a b b c", "b c d", "b c a"])
    counts = Vocabulary.learn(texts, {"word": [1, 1]}, 1).count(texts)
    assert frequent_columns(counts["word"], min_df=2, max_features=2).tolist() == [1, 2]


def test_the_saved_rbf_machine_scores_as_scikit_learns():
    counts = Vocabulary.learn(pa.array(LOWER), {"word": [1, 1]}, 2).count(pa.array(LOWER))["word"]
    gamma = 400 / counts[:400].power(2).sum()
    theirs = SVC(gamma=gamma).fit(counts[:400].toarray(), CODES[:400])
    lesson = Lesson.of(Inputs([Block(counts[:400])]), labels_for(CODES[:400]), balance=0)
    (ours,) = fit_candidates(lesson, Bow(classifier="rbf_svm", search_C=False), seed=0).values()
    expected = theirs.decision_function(counts[800:].toarray())
    np.testing.assert_allclose(ours(Inputs([Block(counts[800:])]))[:, 1], expected, atol=5e-3)


@pytest.mark.parametrize("weighting", ["tfidf_by_word", "counts"])
@pytest.mark.parametrize("class_count", [2, 3])
def test_logistic_regression_agrees_with_scikit_learns_for_each_c(class_count, weighting):
    codes = np.minimum(CODES[:300] * (1 + np.arange(300) % 2), class_count - 1)
    inputs = weigher(LOWER[:300], Vectorizer().lengths, weighting)(LOWER[:300])
    lesson = Lesson.of(inputs, labels_for(codes), balance=0.5)
    with_bias = sparse.hstack([inputs.whole, np.ones((300, 1))], format="csr")
    fitted = fit_candidates(lesson, Bow(), seed=0)
    assert len(fitted) > 1
    for name, scorer in fitted.items():
        theirs = LogisticRegression(
            alpha=1 / float(name.split("=")[1]), fit_intercept=False, tol=1e-6
        )
        expected = theirs.fit(with_bias, codes, lesson.row_weights).predict_proba(with_bias)
        np.testing.assert_allclose(lesson.task.link(scorer(inputs)), expected, atol=0.03)


@pytest.mark.parametrize(
    "labels",
    [
        labels_for(np.arange(150) % 2),
        labels_for(np.arange(150) % 3),
        several_labels(np.arange(150)[:, None] % [2, 3] == 0),
    ],
    ids=["two classes", "three classes", "several labels"],
)
def test_every_classifier_learns_and_is_the_same_once_saved(tmp_path, labels):
    texts, task = with_clues(labels.truth), labels.task
    model, members = train(
        texts,
        labels,
        lengths={"word": [1, 1], "char": [5, 5]},
        classifier="auto",
        trees=20,
        C=5,
        vectorizer=Vectorizer(min_df=8),
    )
    model.save(tmp_path)
    assert len(members) == 6
    odd = Texts.without_keywords(pa.array(ODD_TEXTS + texts[:3]))
    for name, scores in members.items():
        assert np.mean(task.decide(task.link(scores)) == labels.truth) > 0.85, name
        expected = replace(model, scorers={name: model.scorers[name]}).scores(odd)
        loaded = BowModel.load(tmp_path, name, task)
        alone = [loaded.scores(odd.take([row]))[0] for row in range(len(odd))]
        np.testing.assert_allclose(alone, expected, atol=1e-5, equal_nan=False)


@pytest.mark.parametrize("keyword", ["onehot", "target"])
@pytest.mark.parametrize(
    "labels",
    [
        labels_for(np.array([2, *np.arange(19) % 2])),
        labels_for(np.array([1] + [0] * 19)),
        several_labels(np.arange(20)[:, None] % [1, 2, 20] == 0),
    ],
    ids=["three classes", "two classes", "several labels"],
)
def test_twenty_rows_train_with_a_class_absent_from_a_fold(labels, keyword):
    keywords, vectorizer = ["a", "b", "", "c"] * 5, Vectorizer(keyword=keyword)
    _, members = train(LOWER[:20], labels, keywords, vectorizer, classifier="auto", trees=2)
    for name, scores in members.items():
        assert np.isfinite(scores).all(), name
        # The first row is the only one of the last class, which its fold therefore never saw.
        assert labels.task.link(scores)[0, -1] < 0.5, name


def test_balance_raises_a_rare_class():
    labels = labels_for((np.arange(200) % 10 == 0).astype(int))
    plain, balanced = (train(LOWER[:200], labels, balance=each)[1]["logistic"] for each in (0, 1))
    assert (balanced[:, 1] - plain[:, 1]).mean() > 0.5


@pytest.mark.parametrize("coding", ["onehot", "target"])
def test_a_fold_is_untouched_by_its_own_labels(coding):
    labels, keywords = labels_for(CODES[:400]), [f"k{n % 150}" for n in range(400)]
    held, settings = labels.folds == 0, Vectorizer(keyword=coding)
    before = train(LOWER[:400], labels, keywords, settings)[1]["logistic"]
    flipped = replace(labels, truth=labels.truth ^ held[:, None])
    after = train(LOWER[:400], flipped, keywords, settings)[1]["logistic"]
    np.testing.assert_array_equal(before[held], after[held])
    assert not np.allclose(before[~held], after[~held])


@pytest.mark.parametrize("coding", ["onehot", "target"])
def test_missing_and_unseen_keywords_are_alike(coding):
    keywords, labels = pa.array(["fire", "Fire ", "sun", ""]), labels_for(np.array([1, 1, 0, 1]))
    learned, _ = learn_keywords(keywords, labels, Vectorizer(keyword=coding))
    missing, unseen, known = learned(pa.array(["", "flood", "FIRE"])).whole().toarray()
    np.testing.assert_array_equal(missing, unseen)
    assert not np.allclose(missing, known)
