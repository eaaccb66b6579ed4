import pytest
from imports import ROOT

from tweetsift import TweetsiftError
from tweetsift.workspace.params import load_params, read_yaml, shipped_settings
from tweetsift.workspace.recipes import apply_recipe, list_recipes

SHIPPED = (ROOT / "params.yaml").read_text(encoding="utf-8")


def load(tmp_path, old, new):
    assert old in SHIPPED
    (tmp_path / "params.yaml").write_text(SHIPPED.replace(old, new, 1), encoding="utf-8")
    return load_params(tmp_path / "params.yaml")


def test_the_committed_params_are_the_schemas_defaults(new):
    assert read_yaml(ROOT / "params.yaml") == shipped_settings()
    assert (new / "params.yaml").read_text(encoding="utf-8") == SHIPPED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_df:", "mindf:", r"unknown key vectorizer\.mindf; the valid keys are .*min_df"),
        ("prefix:", "prefx:", r"unknown key encoders\.e5\.prefx; .*prefix"),
        ("stem: none", "stem: porta", r"clean\.bow\.stem is 'porta'.*'porter' or 'snowball'"),
        ("folds: 5", "folds: 1", r"split\.folds is 1.*greater than or equal to 2"),
        ("html: true", "html: no", r"clean\.bow\.html is 'no'.*boolean"),
        ("word_ngrams: [1, 2]", "word_ngrams: [2, 1]", r"word_ngrams.*shortest length first"),
        ("tokens: subword", "tokens: word", r"sequences: embeddings: hub needs tokens: subword"),
        ("seed: 1", "seed: [1", r"line \d+: not valid YAML"),
    ],
)
def test_a_mistake_gets_one_line_with_the_key_and_the_choices(tmp_path, old, new, message):
    with pytest.raises(TweetsiftError, match=message) as raised:
        load(tmp_path, old, new)
    assert "\n" not in str(raised.value)


def test_numbers_are_read_as_dvc_reads_them(tmp_path):
    assert load(tmp_path, "C: 1.0", "C: 1e-3").bow.C == 0.001
    assert load(tmp_path, "positive_label: null", "positive_label: 0").data.positive_label == "0"


def test_a_recipe_keeps_comments_and_data_and_forgets_the_recipe_before(new, monkeypatch):
    monkeypatch.chdir(new.folder)
    new.set({"data.text_column": "tweet", "seed": 7})
    start = (new / "params.yaml").read_text()
    for name in ("default", "bilstm", "multilingual"):
        (new / "params.yaml").write_text(start)
        apply_recipe(name)
        direct = load_params()
        apply_recipe("glove-lstm")
        apply_recipe("svc-counts")
        apply_recipe(name)
        assert load_params() == direct
        assert (direct.data.text_column, direct.seed) == ("tweet", 7)
        assert "# logistic and the SVMs" in (new / "params.yaml").read_text()
    for name in set(list_recipes()) - {"multilingual", "best"}:
        (new / "params.yaml").write_text(start)
        apply_recipe(name)
        assert (new / "params.yaml").read_text().count("#") == start.count("#")


def test_recipes_there_and_back_leave_the_users_comments_where_they_were(new):
    text = SHIPPED.replace("\nencoder_head:", "\n# About heads\nencoder_head:")
    text = text.replace("  layers: [48]\n", "  layers: [48]\n  # Both ways\n")
    (new / "params.yaml").write_text(text.replace(" [48]", "\n  - 9"))
    for name in ("multilingual", "default"):
        new.run("tweetsift", "recipe", name)
    assert sorted((new / "params.yaml").read_text().splitlines()) == sorted(text.splitlines())
    assert "\n\n# About heads\nencoder_head:" in (new / "params.yaml").read_text()


def test_a_recipe_leaves_the_split_and_the_metric_alone(new):
    new.set({"split.holdout": 0.2, "ensemble.metric": "recall", "ensemble.min_precision": 0.7})
    (new / "recipes/mine.yaml").write_text("# Mine\nfamilies: [bow]\nsplit: {folds: 3}\n")
    assert "Left split as it is" in new.run("tweetsift", "recipe", "mine")
    params = load_params(new / "params.yaml")
    assert (params.split.holdout, params.split.folds) == (0.2, 5)
    assert (params.ensemble.metric, params.ensemble.min_precision) == ("recall", 0.7)
    assert params.enabled_families == ["bow"]


def test_an_unknown_recipe_lists_the_real_ones(new):
    assert "svc-counts" in new.refusal("tweetsift", "recipe", "svm")
