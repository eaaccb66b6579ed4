import json
import tempfile
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from helpers import TEXTS, TINY, labels_for, make_tiny_encoder
from imports import ROOT

from tweetsift import TweetsiftError
from tweetsift.core.task_kinds import OneLabel
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder import frozen
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.hints import HintTexts
from tweetsift.families.encoder.kernel_training import Hints, train_kernel_heads
from tweetsift.families.encoder.neighbours import Neighbours
from tweetsift.families.encoder.settings import Encoder, EncoderHead, TokenHeads
from tweetsift.families.encoder.token_file import TokenFile
from tweetsift.families.encoder.token_head import TokenHead
from tweetsift.families.encoder.token_training import TokenTraining
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.steps import Steps

REFERENCES = json.loads((ROOT / "tests/reference_vectors.json").read_text())


def texts_of(strings):
    return Texts.without_keywords(pa.array(strings))


def exported(folder, **settings):
    folder.mkdir()
    export_encoder("x", Encoder(**settings), folder)
    return FrozenEncoder(folder)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_tiny_encoder(tmp_path / TINY["model"])
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("case", REFERENCES, ids=lambda case: case["settings"]["model"])
def test_vectors_match_those_of_transformers(case, tmp_path):
    expected, vectors = np.array(case["vectors"]), {}
    for precision, token_layers in {"float32": [], "int8": [2]}.items():
        settings = case["settings"] | {"precision": precision, "token_layers": token_layers}
        try:
            encoder = exported(tmp_path / precision, **settings)
        except TweetsiftError as error:
            if "cannot reach" not in str(error):
                raise
            pytest.skip(str(error))
        vectors[precision] = encoder.means(texts_of(case["texts"]))[:, :: case["every"]]
    np.testing.assert_allclose(vectors["float32"], expected, atol=2e-3)
    assert np.corrcoef(vectors["int8"].ravel(), expected.ravel())[0, 1] > 0.99

    alone = [encoder.means(texts_of([text]))[0] for text in TEXTS[:10]]
    np.testing.assert_allclose(encoder.means(texts_of(TEXTS[:200]))[:10], alone, atol=2e-3)


def test_an_encoder_resumes_from_the_layer_where_it_stopped(here):
    whole = exported(here / "whole", **TINY | {"token_layers": [], "precision": "float32"})
    encoder, texts = exported(here / "parts", **TINY, precision="float32"), texts_of(TEXTS[:20])
    with patch.object(frozen, "_run", wraps=frozen._run) as run:
        tokens = encoder.tokens(texts, 1)
        means = encoder.means(texts.take(np.arange(5)))
    assert [len(call.args[1]) for call in run.call_args_list] == [20, 5]
    np.testing.assert_allclose(means, whole.means(texts_of(TEXTS[:5])), atol=3e-3)
    np.testing.assert_allclose(tokens[0].mean(axis=0), means[0, :32], atol=3e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (TINY | {"layers": [3]}, "encoders.x.layers: .* has layers 1 to 2"),
        (TINY | {"token_layers": [3]}, "encoders.x.token_layers: .* has layers 1 to 2"),
        ({"model": "data/encoders/absent"}, "there is no folder"),
        ({"model": "data"}, "where DVC sees it change"),
        ({"model": "some/model"}, "encoders.x.revision: pin some/model"),
    ],
)
def test_a_bad_setting_is_named(here, settings, message):
    with pytest.raises(TweetsiftError, match=message):
        exported(here / "out", **settings)


def test_an_encoder_is_left_out_above_its_rows(trained):
    trained.set({"encoders": {"tiny": TINY, "dear": TINY | {"max_rows": 1000}}})
    trained.repro("ensemble")
    assert "Left dear out" in trained.printed
    assert not [name for name in trained.json("models/model.json")["members"] if "dear" in name]


def accuracies(vectors, codes, hints):
    scores = train_kernel_heads("x", vectors, labels_for(codes), hints, EncoderHead(), seed=0)[1]
    return {name: np.mean(each.argmax(axis=1) == codes) for name, each in scores.items()}


def test_the_kernel_head_learns_what_no_line_can_separate():
    vectors = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float16)
    assert accuracies(vectors, (vectors[:, 0] * vectors[:, 1] > 0).astype(int), Hints())["x"] > 0.9


def test_names_and_unlabelled_texts_each_help_with_few_labels():
    random = np.random.default_rng(0)
    centres, codes = random.normal(size=(20, 200)), np.arange(1060) % 20
    vectors = (centres[codes] + 3 * random.normal(size=(1060, 200))).astype(np.float16)
    names = centres + 1.5 * random.normal(size=centres.shape)
    found = accuracies(vectors[:60], codes[:60], Hints(names.astype(np.float16), vectors[60:]))
    assert found["x with names"] > found["x"] + 0.1
    assert found["x self-trained"] > found["x"] + 0.1


def test_self_training_tells_a_fold_nothing_of_its_own_labels():
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(60, 8)), labels_for(np.arange(60) % 3)
    hints, held = Hints(vectors[:3], vectors), labels.folds == 0
    before = train_kernel_heads("x", vectors, labels, hints, EncoderHead(), seed=0)[1]
    labels.truth[held] = np.roll(labels.truth[held], 1, axis=1)
    after = train_kernel_heads("x", vectors, labels, hints, EncoderHead(), seed=0)[1]
    assert len(before) == 4
    for name, scores in before.items():
        np.testing.assert_array_equal(scores[held], after[name][held])
        assert not np.allclose(scores[~held], after[name][~held])


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (["lost_card", "TopUp"], ["lost card", "top up"]),
        (["0", "1"], []),
        (["火", "水"], ["火", "水"]),
    ],
)
def test_class_names_are_used_where_they_are_words(classes, names):
    labels = labels_for(np.arange(6) % 2)
    labels = type(labels)(OneLabel(classes), labels.truth, *[labels.folds] * 3)
    hints = HintTexts.gather(labels, pa.array([], pa.string()), Cleaner(Steps()), seed=0)
    assert hints.class_names.to_pylist() == names


def test_a_token_head_finds_the_one_token_that_decides():
    random, codes = np.random.default_rng(0), np.arange(600) % 2
    texts = [random.normal(size=(random.integers(20, 40), 8)).astype(np.float16) for _ in codes]
    for tokens in texts[1::2]:
        tokens[random.integers(len(tokens)), :2] = 4, -4
    for tokens in texts:
        tokens -= tokens.mean(axis=0)
    with tempfile.TemporaryFile() as file:
        tokens, settings = TokenFile(file), TokenHeads(units=16, learning_rate=0.03, epochs=6)
        tokens.extend(texts)
        head, scores = TokenTraining(tokens, 1, labels_for(codes), settings, seed=0).run("x")
    assert np.mean(scores["x"].argmax(axis=1) == codes) > 0.9
    again = TokenHead.from_arrays(head.arrays())
    np.testing.assert_allclose(again.scores(texts[:1])[0], head.scores(texts)[0], atol=1e-4)


def test_familiarity_passes_95_percent_of_like_texts_and_catches_others():
    random = np.random.default_rng(0)
    topics = random.normal(size=(11, 30))
    like, other = (
        topics[codes] + random.normal(0, 0.5, (2000, 30)) for codes in (np.arange(2000) % 10, 10)
    )
    gauge = Neighbours.learn(like[:1000], np.arange(1000), seed=0)
    assert np.mean(gauge.scores(like[1000:]) >= 0.05) == pytest.approx(0.95, abs=0.025)
    assert np.mean(gauge.scores(other) < 0.05) > 0.99
