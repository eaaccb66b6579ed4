import gzip
import zipfile
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from helpers import CODES, ODD_TEXTS, TEXTS, labels_for

from tweetsift import TweetsiftError
from tweetsift.core.task_kinds import OneLabel, SeveralLabels
from tweetsift.families.common.member import Texts
from tweetsift.families.common.tensorflow import keras, tf
from tweetsift.families.lstm.embeddings import coverage, glove_table
from tweetsift.families.lstm.epochs import epochs_for
from tweetsift.families.lstm.inputs import Inputs
from tweetsift.families.lstm.model import LstmModel
from tweetsift.families.lstm.network import FusedLstm, Trainer
from tweetsift.families.lstm.sequences import Sequencer
from tweetsift.families.lstm.settings import Lstm, Sequences
from tweetsift.families.lstm.training import LstmTraining

GLOVE = "fire 1 2\n. . . 9 9\nthe 3 4\nunused 5 6\n"


@pytest.mark.parametrize(
    "settings",
    [
        Lstm(layers=[5], pooling="max"),
        Lstm(layers=[5, 4], pooling="last", dense=[6, 3]),
        Lstm(layers=[4, 4], pooling="mean", bidirectional=False),
    ],
)
def test_padding_changes_nothing_and_numpy_agrees_with_keras(settings):
    table = np.random.default_rng(0).normal(size=(9, 6)).astype(np.float32)
    tokens = np.array([[5, 6, 0, 0], [2, 3, 4, 8], [1, 0, 0, 0]], np.int32)
    task = OneLabel(["a", "b", "c"])
    trainer = Trainer(settings, table.shape, task, seed=0)
    trainer.restart(table)
    for _ in range(5):
        trainer.step(tokens, np.eye(3, dtype=bool), np.ones(3), 0.01)
    padded = np.pad(tokens, [(0, 0), (0, 30)])
    expected = task.link(trainer.logits(tokens))
    np.testing.assert_allclose(task.link(trainer.logits(padded)), expected, atol=1e-6)
    networks = [trainer.weights() | {"rows": np.arange(9)}]
    model = LstmModel(None, task, settings.pooling, table, networks)
    np.testing.assert_allclose(task.link(model.score_sequences(padded)), expected, atol=1e-5)


def test_the_fused_layer_has_the_outputs_and_gradients_of_keras_lstm():
    inputs = tf.constant(np.random.default_rng(0).normal(size=(2, 5, 3)), tf.float32)
    theirs, ours = keras.layers.LSTM(4, return_sequences=True), FusedLstm(4, True, "backward")
    theirs.build(inputs.shape)
    ours.build(inputs.shape)
    ours.set_weights(theirs.get_weights())
    with tf.GradientTape(persistent=True) as tape:
        expected, found = theirs(inputs[:, ::-1])[:, ::-1], ours(inputs, np.array([5, 5]))
    np.testing.assert_allclose(found, expected, atol=1e-6)
    slopes = tape.gradient(found, ours.weights), tape.gradient(expected, theirs.weights)
    for slope, expected_slope in zip(*slopes, strict=True):
        np.testing.assert_allclose(slope, expected_slope, atol=1e-5)


def test_sequences_are_cut_padded_and_never_empty():
    sequencer = Sequencer.learn(pa.array(["b a c"]), "word", length=3)
    assert sequencer(pa.array(["a zz c b", "", "b"])).tolist() == [[2, 1, 4], [1, 0, 0], [3, 0, 0]]
    assert Sequencer.learn(pa.array(["hé"]), "char", 9)(pa.array(["éxh"])).tolist() == [[3, 1, 2]]


def training(labels, texts=TEXTS, **lstm):
    sequences = Sequences(
        tokens="word", length=30, embeddings="random", dimensions=16, vocabulary_size=900
    )
    inputs = Inputs.make(pa.array([text.lower() for text in texts[: len(labels)]]), sequences)
    settings = Lstm(layers=[8], learning_rate=0.03, learning_rate_decay=1.0, **lstm)
    return LstmTraining(inputs, labels, sequences, settings, seed=1)


def test_random_vectors_are_always_learned_and_it_is_the_same_once_saved(tmp_path):
    run = training(labels_for(CODES), train_embeddings=False, epochs=3)
    model, members, curves = run.run()
    assert np.mean(members["lstm"].argmax(axis=1) == CODES) > 0.72
    assert abs(model.table).max() > 2 * abs(run.table).max()
    assert len(curves) == 3

    model.save(tmp_path)
    again = LstmModel.load(tmp_path, "lstm", model.task)
    # These are enough for several batches.
    texts = Texts.without_keywords(pa.array(ODD_TEXTS + TEXTS * 2))
    some = np.append(np.arange(len(ODD_TEXTS)), np.arange(0, len(texts), 100))
    alone = [again.scores(texts.take([row]))[0] for row in some]
    np.testing.assert_allclose(alone, model.scores(texts)[some], atol=1e-5, equal_nan=False)


def test_it_learns_several_labels_a_text():
    truth = np.arange(300)[:, None] % [2, 3] == 0
    texts = [f"{'fire' * int(a)} near {n % 7} {'flood' * int(b)}" for n, (a, b) in enumerate(truth)]
    task = SeveralLabels(["fire", "flood"])
    labels = replace(labels_for(CODES[:300]), task=task, truth=truth)
    scores = training(labels, texts, epochs=8).run()[1]["lstm"]
    assert task.right(task.decide(task.link(scores)), truth).mean() > 0.9


def test_twenty_rows_train_with_a_class_absent_from_a_fold():
    labels = labels_for(np.array([2, *np.arange(19) % 2]))
    scores = training(labels).run()[1]["lstm"]
    assert np.isfinite(scores).all()
    assert scores[0].argmin() == 2


def test_it_stops_early_when_it_only_memorises():
    run = training(labels_for(np.random.default_rng(0).permutation(CODES)), epochs=30)
    _, curve = run.fit(np.arange(len(CODES)))
    assert len(curve) < 10


def test_the_number_of_cores_changes_no_score(monkeypatch):
    found = []
    for cores in (1, 3):
        monkeypatch.setattr(pa, "cpu_count", lambda cores=cores: cores)
        found.append(training(labels_for(CODES[:200]), epochs=2).run()[1]["lstm"])
    np.testing.assert_array_equal(*found)


def test_more_rows_get_fewer_epochs():
    assert [epochs_for(rows) for rows in (20, 8000, 1_000_000)] == [5, 4, 2]


@pytest.mark.parametrize("name", ["g.txt", "g.txt.gz", "g.zip"])
def test_glove_in_each_form(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "data/glove" / name
    path.parent.mkdir(parents=True)
    if name == "g.zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("glove.6B.12d.txt", "fire" + " 0" * 12)
            archive.writestr("glove.6B.2d.txt", GLOVE)
    else:
        path.write_bytes(gzip.compress(GLOVE.encode()) if name.endswith("gz") else GLOVE.encode())
    table = glove_table([".", "The", "fire", "zzz"], Sequences(dimensions=2))
    assert table[2:].tolist() == [[0, 0], [3, 4], [1, 2], [0, 0]]
    assert coverage(table, np.array([[3, 4, 4, 5, 0]])) == {"words": 0.5, "tokens": 0.75}


def test_missing_glove_says_where_to_put_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TweetsiftError, match="file in data/glove/"):
        glove_table(["fire"], Sequences())
