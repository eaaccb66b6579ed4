"""A checkout runs its own library, so its stages depend on the library's folders."""

import json
import shutil

import pytest
from helpers import BOW_ONLY, Workspace
from imports import ROOT, modules_of_stage

from tweetsift.workspace.params import read_yaml

STAGES = {name: s.get("do", s) for name, s in read_yaml(ROOT / "dvc.yaml")["stages"].items()}

TOY_FAMILY = {
    "tweetsift/families/toy/settings.py": """
from tweetsift.core.settings import Section
from tweetsift.families.common.family import Family

class Toy(Section):
    enabled: bool = False
    letter: str = "e"

FAMILY = Family({"toy": Toy}, switch="toy")
""",
    "tweetsift/families/toy/model.py": """
from dataclasses import asdict, dataclass
import numpy as np
from tweetsift.core import storage

@dataclass
class LetterCounter:
    uses_one_core = False
    cost = 100.0
    letter: str
    usual_counts: list

    def count(self, texts):
        return np.array([text.count(self.letter) for text in texts.text.to_pylist()])

    def scores(self, texts):
        return -((self.count(texts)[:, None] - self.usual_counts) ** 2)

    def save(self, folder):
        storage.write_json(folder / "toy.json", asdict(self))

    @classmethod
    def load(cls, folder, name, task):
        return cls(**storage.read_json(folder / "toy.json"))

MEMBER = LetterCounter
""",
    "stages/train_toy.py": """
from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.members import Record, enlist
from tweetsift.families.common.crossval import cross_validate
from tweetsift.families.common.member import Texts
from tweetsift.families.toy.model import LetterCounter
from tweetsift.workspace.stage import run_stage

def main(params):
    texts = Texts.without_keywords(storage.read_column(paths.cleaned("toy"), "text"))
    labels, counts = Labels.load(paths.LABELS), LetterCounter(params.toy.letter, []).count(texts)

    def fit(rows):
        truth = labels.truth[rows]
        return LetterCounter(params.toy.letter, (counts[rows] @ truth / truth.sum(0)).tolist())

    def score(model, rows):
        return {"count": model.scores(texts.take(rows))}

    model, scores = cross_validate(fit, score, labels)
    model.save(paths.MODELS)
    enlist("toy", {"count": Record(model.cost, ["toy.json"])}, scores)

run_stage(main)
""",
}
TOY_STAGE = """stages:
  train_toy:
    cmd: python -m stages.train_toy
    params: [toy]
    deps: [data/work/cleaned/toy.parquet, data/work/labels.parquet]
    outs: [models/toy.json, data/work/members/toy.parquet]
"""


@pytest.fixture(scope="module")
def _checkout(_new, tmp_path_factory):
    checkout = _new.copy_to(tmp_path_factory.mktemp("checkout") / "checkout")
    (checkout / "tweetsift.lock").unlink()
    shutil.copytree(ROOT / "tweetsift", checkout / "tweetsift")
    for name in ("dvc.yaml", "pyproject.toml"):
        shutil.copyfile(ROOT / name, checkout / name)
    checkout.set(BOW_ONLY | {"split.folds": 2, "bow.search_C": False})
    checkout.repro()
    checkout.commit()
    return checkout


@pytest.fixture
def checkout(_checkout, tmp_path):
    return _checkout.copy_to(tmp_path / "checkout")


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_lists_the_code_that_it_imports_and_no_other_folder(stage):
    listed = [dep for dep in STAGES[stage]["deps"] if dep.startswith(("tweetsift", "stages"))]
    imported = modules_of_stage(stage)
    assert not [file for file in imported if not file.startswith(tuple(listed))]
    assert not [dep for dep in listed if not any(file.startswith(dep) for file in imported)]


@pytest.mark.parametrize(
    ("module", "stale"),
    [
        ("families/lstm/network.py", {"featurize", "train_lstm", "submit"}),
        ("ensemble/stacking.py", {"ensemble", "submit"}),
        ("cli/predict.py", set()),
    ],
)
def test_editing_a_module_makes_its_stages_stale(checkout, module, stale):
    with (checkout / "tweetsift" / module).open("a") as file:
        file.write("# edited\n")
    assert checkout.stale() == stale


def test_a_new_family_is_one_folder_its_stage_and_its_settings(checkout):
    for name, code in TOY_FAMILY.items():
        (checkout / name).parent.mkdir(exist_ok=True)
        (checkout / name).write_text(code)
    pipeline = checkout / "dvc.yaml"
    pipeline.write_text(pipeline.read_text().replace("stages:\n", TOY_STAGE, 1))
    checkout.set({"toy": {"enabled": True, "letter": "!"}, "ensemble.cascade": False})
    for stage in ("clean", "train_toy", "ensemble", "submit", "evaluate"):
        checkout.run("python", "-m", f"stages.{stage}")
    assert list(checkout.scores) == ["bow", "toy", "final"]
    assert checkout.scores["toy"]["roc_auc"] > 0.52
    assert "toy/count" in checkout.json("models/model.json")["members"]
    assert "train_toy" in checkout.stale()

    checkout.run("python", "-m", "tweetsift", "recipe", "ridge-tfidf")
    assert read_yaml(checkout / "params.yaml")["toy"]["enabled"] is False
    assert "lacks" in Workspace(checkout.folder).refusal("tweetsift", "predict", "--text=fire")


@pytest.mark.slow
def test_a_queued_experiment_runs_its_snapshot_of_the_library(checkout):
    checkout.run("dvc", "exp", "run", "--queue", "--name", "queued", "-S", "bow.C=30")
    module = checkout / "tweetsift/families/bow/training.py"
    original = module.read_text()
    module.write_text("raise SystemExit('the live checkout ran')\n")
    checkout.run("dvc", "exp", "run", "--run-all")
    module.write_text(original)
    result = json.loads(checkout.run("tweetsift", "compare", "main", "queued", "--json"))
    assert result["params"] == {"bow.C": [1.0, 30]}
