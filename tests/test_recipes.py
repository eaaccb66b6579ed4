import numpy as np
import pytest
from helpers import TEXTS
from imports import ROOT

from tweetsift.workspace.params import read_yaml

DOWNLOADING = {"default", "multilingual", "best"}
RECIPES = {path.stem for path in (ROOT / "recipes").glob("*.yaml")} - DOWNLOADING


def write_glove(path):
    """Random vectors, but for one dimension that knows a few words of disaster."""
    random = np.random.default_rng(0)
    telling = {"dead", "killed", "kill", "evacuate", "evacuated", "injured", "police", "rescue"}
    words = sorted({word for text in TEXTS for word in text.lower().split() if word.isalpha()})
    vectors = random.normal(0, 0.2, (len(words), 8)).round(3)
    vectors[:, 0] = [3 * (word in telling) for word in words]
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, vectors, strict=True)]
    path.write_text("\n".join(lines), encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("recipe", sorted(RECIPES))
def test_each_recipe_runs_with_no_download_and_predicts_what_it_submitted(new, recipe, monkeypatch):
    monkeypatch.delattr("tweetsift.pretrained.hub.locate")
    write_glove(new / "data/glove/vectors.txt")
    new.run("tweetsift", "recipe", recipe)
    # So few steps need a higher rate than the recipes' own.
    new.set({"split.folds": 2, "lstm.epochs": 4, "lstm.learning_rate": 0.01})
    new.repro()
    assert list(new.scores) == [*read_yaml(new / f"recipes/{recipe}.yaml")["families"], "final"]
    assert new.scores["final"]["roc_auc"] > (0.55 if "lstm" in recipe else 0.8)
    predicted = new.run("tweetsift", "predict", "data/sample/test.csv").splitlines()[1:]
    submitted = (new / "data/submission.csv").read_text().splitlines()[1:]
    assert [line.rsplit(",", 2)[0] for line in predicted] == submitted
