"""Models that 0.1 saved must open and agree in every later release."""

import shutil

import numpy as np
import pytest
from imports import ROOT

from tweetsift import Classifier, TweetsiftError
from tweetsift.core import storage
from tweetsift.core.members import describe_files
from tweetsift.workspace.params import flatten, load_params, read_yaml

FIXTURES = ROOT / "tests/fixtures/format1"
# The encoder of "linear" is int8, which a processor with VNNI rounds differently.
TOLERANCES = {"linear": 5e-3, "kernel": 1e-5, "trees": 1e-4, "bayes": 1e-5}


@pytest.mark.parametrize("mode", ["final", "fast"])
@pytest.mark.parametrize("name", TOLERANCES)
def test_it_gives_the_probabilities_that_0_1_gave(name, mode):
    expected = storage.read_json(FIXTURES / f"{name}.json")
    classifier = Classifier.load(FIXTURES / name, fast=mode == "fast")
    asked = expected["texts"], expected["keywords"]
    np.testing.assert_allclose(
        classifier.predict_proba(*asked), expected[mode]["probabilities"], atol=TOLERANCES[name]
    )
    assert classifier.predict(*asked).tolist() == expected[mode]["labels"]


def test_a_max_loss_of_0_asks_every_member():
    texts = storage.read_json(FIXTURES / "trees.json")["texts"]
    usual, whole = (Classifier.load(FIXTURES / "trees", max_loss=x) for x in (None, 0))
    last = usual.answer(texts).tiers == 2
    assert 0 < last.sum() < len(texts)
    same = np.isclose(usual.predict_proba(texts), whole.predict_proba(texts), atol=1e-5).all(axis=1)
    assert same.tolist() == last.tolist()


def test_one_trained_with_edited_cleaning_code_is_refused(tmp_path):
    folder = shutil.copytree(FIXTURES / "bayes", tmp_path / "models")
    cleaning, manifest = (storage.read_json(folder / n) for n in ("cleaning.json", "model.json"))
    storage.write_json(folder / "cleaning.json", cleaning | {"code": "0" * 64})
    manifest["files"] |= describe_files(folder, ["cleaning.json"])
    storage.write_json(folder / "model.json", manifest)
    with pytest.raises(TweetsiftError, match="other text-cleaning code"):
        Classifier.load(folder)


def test_its_settings_are_read_as_they_are():
    written = dict(flatten(read_yaml(FIXTURES / "params.yaml")))
    read = dict(flatten(load_params(FIXTURES / "params.yaml").model_dump()))
    assert {key: read[key] for key in written} == written
