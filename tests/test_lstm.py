import gzip
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from helpers import CODES, ODD_TEXTS, TEXTS, labels_for

from tweetsift import TweetsiftError
from tweetsift.core.arrays import softmax
from tweetsift.families.lstm.embeddings import coverage, glove_table
from tweetsift.families.lstm.model import LstmModel
from tweetsift.families.lstm.network import Trainer
from tweetsift.families.lstm.sequences import Sequencer
from tweetsift.families.lstm.settings import Lstm, Sequences
from tweetsift.families.lstm.training import LstmTraining
from tweetsift.workspace.params import Params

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
    tokens = np.array([[2, 3, 4, 8], [5, 6, 0, 0], [1, 0, 0, 0]], np.int32)
    trainer = Trainer(settings, table.shape, 3, seed=0)
    trainer.restart(table)
    for _ in range(5):
        trainer.step(tokens, np.arange(3))
    padded = np.pad(tokens, [(0, 0), (0, 30)])
    expected = softmax(trainer.logits(tokens))
    np.testing.assert_allclose(softmax(trainer.logits(padded)), expected, atol=1e-6)
    model = LstmModel(None, settings, table, [trainer.weights() | {"rows": np.arange(9)}])
    np.testing.assert_allclose(model.score(padded), expected, atol=1e-5)


def test_sequences_are_cut_padded_and_never_empty():
    sequencer = Sequencer.learn(pa.array(["b a c"]), "word", length=3)
    assert sequencer(pa.array(["a zz c b", "", "b"])).tolist() == [[2, 1, 4], [1, 0, 0], [3, 0, 0]]
    assert Sequencer.learn(pa.array(["hé"]), "char", 9)(pa.array(["éxh"])).tolist() == [[3, 1, 2]]


def training(codes, **lstm):
    texts = pa.array([text.lower() for text in TEXTS] + ODD_TEXTS)
    sequencer = Sequencer.learn(texts[: len(TEXTS)], "word", 30)
    sequences = Sequences(tokens="word", embeddings="random", dimensions=16, vocabulary_size=900)
    params = Params(sequences=sequences, lstm=Lstm(layers=[8], train_embeddings=True, **lstm))
    return LstmTraining(sequencer, sequencer(texts), None, labels_for(codes), params)


def test_it_learns_its_own_vectors_and_is_the_same_once_saved(tmp_path):
    model, members = training(CODES, learning_rate=0.02, learning_rate_decay=1.0, epochs=4).run()
    assert np.mean(members["lstm"][: len(CODES)].argmax(axis=1) == CODES) > 0.72
    model.save(tmp_path)
    again = LstmModel.load(tmp_path).predict_proba(pa.array(ODD_TEXTS), None)
    np.testing.assert_allclose(again, members["lstm"][len(CODES) :], atol=1e-6, equal_nan=False)


def test_it_stops_early_when_it_only_memorises():
    noise = np.random.default_rng(0).permutation(CODES)
    run = training(noise, learning_rate=0.03, learning_rate_decay=1.0, epochs=30)
    run.fit(np.arange(len(noise)))
    assert len(run.curves[0]) < 10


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
