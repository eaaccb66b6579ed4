import json
import socket

import numpy as np
import pyarrow as pa
import pytest
from helpers import TEXTS, TINY, labels_for, make_tiny_encoder
from imports import ROOT

from tweetsift import TweetsiftError
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.settings import Encoder, EncoderHead
from tweetsift.families.encoder.training import train_heads

REFERENCES = json.loads((ROOT / "tests/reference_vectors.json").read_text())


@pytest.mark.parametrize("case", REFERENCES, ids=lambda case: case["settings"]["model"])
def test_vectors_match_those_of_transformers(case, tmp_path):
    expected, vectors = np.array(case["vectors"]), {}
    for precision in ("float32", "int8"):
        (tmp_path / precision).mkdir()
        try:
            export_encoder(
                "x", Encoder(**case["settings"], precision=precision), tmp_path / precision
            )
        except TweetsiftError as error:
            if "cannot reach" not in str(error):
                raise
            pytest.skip(str(error))
        encoder = FrozenEncoder(tmp_path / precision)
        vectors[precision] = encoder.encode(pa.array(case["texts"]))[:, :: case["every"]]
    np.testing.assert_allclose(vectors["float32"], expected, atol=2e-3)
    assert np.corrcoef(vectors["int8"].ravel(), expected.ravel())[0, 1] > 0.99

    alone = [encoder.encode(pa.array([text]))[0] for text in TEXTS[:10]]
    np.testing.assert_allclose(encoder.encode(pa.array(TEXTS[:200]))[:10], alone, atol=2e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (TINY | {"layers": [3]}, "encoders.x.layers: .* has layers 1 to 2"),
        ({"model": "data/encoders/absent"}, "there is no folder"),
        ({"model": "data"}, "where DVC sees it change"),
        ({"model": "some/model"}, "encoders.x.revision: pin some/model"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, settings, message):
    monkeypatch.chdir(tmp_path)
    make_tiny_encoder(tmp_path / TINY["model"])
    with pytest.raises(TweetsiftError, match=message):
        export_encoder("x", Encoder(**settings), tmp_path)


def test_an_unreachable_hub_names_the_setting_that_runs_without_it(new, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        env = hub | {"HF_HUB_CACHE": str(tmp_path / "empty"), "NO_PROXY": "127.0.0.1"}
        assert "recipe offline" in new.refusal("python", "-m", "stages.embed", "e5", env=env)
        new.run("tweetsift", "recipe", "offline")
        new.run("dvc", "repro", env=env)
    assert set(new.scores) == {"bow", "lstm", "final"}


def test_the_head_learns_what_no_line_can_separate():
    vectors = np.random.default_rng(0).normal(size=(900, 3)).astype(np.float16)
    codes = (vectors[:, 0] * vectors[:, 1] > 0).astype(int)
    members = train_heads({"x": vectors}, labels_for(codes), EncoderHead(landmarks=100), seed=0)[1]
    assert np.mean(members["x"].argmax(axis=1) == codes) > 0.9
