"""Encoders that need the finetune extra give the vectors that transformers gives."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from helpers import QUICK, TEXTS
from tiny_models import make_tiny_model

from tweetsift import TweetsiftError
from tweetsift.core import storage
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.settings import Encoder
from tweetsift.pretrained import hub
from tweetsift.pretrained.subwords import Subwords
from tweetsift.workspace.params import load_params

pytestmark = pytest.mark.slow

FOLDER, SAVED = Path("data/encoders/model"), Path("saved")
EXAMPLES = [*TEXTS[:6], "", "fire", "Ünïcode 🔥 can't  stop", "fire in the city " * 40]
LENGTH = 48


@pytest.fixture(autouse=True)
def transformers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pytest.importorskip("transformers")


def exported(**settings):
    settings = {"model": str(FOLDER), "precision": "float32", "length": LENGTH} | settings
    with storage.whole_folder(SAVED) as folder:
        export_encoder("x", Encoder(**settings), folder)
    return FrozenEncoder(SAVED)


def as_texts(texts):
    return Texts.without_keywords(pa.array(texts))


def states_in_transformers(folder):
    """For each of EXAMPLES, an array of layers by tokens by width."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    network = AutoModel.from_pretrained(folder, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoded = tokenizer(EXAMPLES, truncation=True, max_length=LENGTH)["input_ids"]
    with torch.no_grad():
        outputs = [network(torch.tensor([each]), output_hidden_states=True) for each in encoded]
    return [np.concatenate(output.hidden_states) for output in outputs]


def assert_means_match(encoder, states, layers):
    expected = [each[layers].mean(axis=1).ravel() for each in states]
    np.testing.assert_allclose(encoder.means(as_texts(EXAMPLES)), expected, atol=2e-3, rtol=2e-3)


def save_as_checkpoint(tensors):
    import torch

    (FOLDER / "model.safetensors").unlink()
    torch.save(tensors, FOLDER / "pytorch_model.bin")


def remove_tokenizer():
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (FOLDER / name).unlink()


def assert_typed_tokens_stay_text():
    typed = Subwords(SAVED / "tokenizer.json", LENGTH).encode(
        ["<s>", "a </s> b", "<pad>", "<s>a"], start_and_end=False
    )
    assert all(typed) and not {0, 1, 2} & set(np.concatenate(typed))


@pytest.mark.parametrize("architecture", ["modernbert", "deberta-v2"])
def test_a_converted_encoder_matches(architecture):
    make_tiny_model(FOLDER, architecture, initializer_range=0.2)
    encoder, states = exported(layers=[1, 3], token_layers=[3]), states_in_transformers(FOLDER)
    assert_means_match(encoder, states, [1, 3])
    for found, expected in zip(encoder.tokens(as_texts(EXAMPLES), 3), states, strict=True):
        np.testing.assert_allclose(found, expected[3], atol=5e-3)


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_bfloat16_shards_and_pooling_by_the_first_token(architecture):
    network = make_tiny_model(FOLDER, architecture, initializer_range=0.2)
    (FOLDER / "model.safetensors").unlink()
    network.bfloat16().save_pretrained(FOLDER, max_shard_size="50KB")
    assert len(list(FOLDER.glob("*.safetensors"))) > 1
    found = exported(pooling="first").means(as_texts(EXAMPLES))
    expected = [each[-1, 0] for each in states_in_transformers(FOLDER)]
    np.testing.assert_allclose(found, expected, atol=5e-3)


def test_int8_is_smaller_and_close_and_the_same_every_time():
    make_tiny_model(FOLDER, "distilbert")
    exact, size = exported().means(as_texts(EXAMPLES)), (SAVED / "graph.bin").stat().st_size
    np.testing.assert_allclose(
        exported(precision="int8").means(as_texts(EXAMPLES)), exact, atol=0.05
    )
    assert (SAVED / "graph.bin").stat().st_size < 0.45 * size
    first = (SAVED / "encoder.json").read_text()
    exported(precision="int8")
    assert (SAVED / "encoder.json").read_text() == first


def test_a_roberta_with_only_a_checkpoint_a_vocabulary_and_merges():
    from tokenizers import ByteLevelBPETokenizer

    network = make_tiny_model(FOLDER, "roberta", initializer_range=0.2)
    save_as_checkpoint({f"roberta.{name}": each for name, each in network.state_dict().items()})
    remove_tokenizer()
    tokenizer, special = ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator(TEXTS, 700, show_progress=False, special_tokens=special)
    tokenizer.save_model(str(FOLDER))
    assert len(list(FOLDER.iterdir())) == 4
    assert_means_match(exported(), states_in_transformers(FOLDER), [3])
    assert_typed_tokens_stay_text()


def test_bertweets_tokenizer():
    from tokenizers import CharBPETokenizer

    make_tiny_model(FOLDER, "roberta", initializer_range=0.2, tokenizer_class="BertweetTokenizer")
    remove_tokenizer()
    learner = CharBPETokenizer(split_on_whitespace_only=True, bert_normalizer=False)
    learner.train_from_iterator([*TEXTS, *["<s>a <s>b"] * 200], 690, show_progress=False)
    merges = json.loads(learner.to_str())["model"]["merges"]
    # As in BERTweet, the vocabulary lacks the pieces that merges only pass through.
    used = sorted({piece for each in learner.encode_batch(TEXTS[3:]) for piece in each.tokens})
    words = [piece[:-4] if piece.endswith("</w>") else piece + "@@" for piece in used]
    (FOLDER / "vocab.txt").write_text("".join(f"{word} 1\n" for word in words), encoding="utf-8")
    (FOLDER / "bpe.codes").write_text("".join(f"{a} {b} 1\n" for a, b in merges), encoding="utf-8")
    assert_means_match(exported(), states_in_transformers(FOLDER), [3])
    assert_typed_tokens_stay_text()


class Trap:
    def __reduce__(self):
        return Path("ran").touch, ()


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_code_in_a_checkpoint_is_not_run(architecture):
    save_as_checkpoint(make_tiny_model(FOLDER, architecture).state_dict() | {"trap": Trap()})
    with pytest.raises(TweetsiftError, match="holds more than weights"):
        exported()
    assert not Path("ran").exists()


def test_a_models_own_config_class_is_not_run():
    make_tiny_model(FOLDER, "distilbert", auto_map={"AutoConfig": "own.Config"})
    (FOLDER / "own.py").write_text("open('ran', 'w')")
    exported()
    assert not Path("ran").exists()


def test_missing_tensors_are_not_filled_in_at_random():
    tensors = make_tiny_model(FOLDER, "distilbert").state_dict()
    save_as_checkpoint({f"odd.{name}": each for name, each in tensors.items()})
    with pytest.raises(TweetsiftError, match="has no tensor embeddings"):
        exported()


def test_a_token_head_below_the_top_is_refused():
    make_tiny_model(FOLDER, "distilbert")
    with pytest.raises(TweetsiftError, match=r"encoders.x.token_layers: .* give \[3\] or \[\]"):
        exported(token_layers=[1])


def test_a_converted_encoder_trains_and_predicts(new):
    make_tiny_model(new / FOLDER, "modernbert", initializer_range=0.2)
    new.set(QUICK | {"bow.enabled": False, "lstm.enabled": False, "split.folds": 2})
    new.run("tweetsift", "encoder", "tiny", FOLDER)
    assert load_params(new / "params.yaml").encoders["tiny"].precision == "float32"
    new.repro()
    assert new.scores["encoder"]["roc_auc"] > 0.6
    assert len(new.run("tweetsift", "predict", "--text=fire").splitlines()) == 2


@pytest.mark.parametrize(
    ("model", "revision"),
    [
        ("distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be"),
        ("answerdotai/ModernBERT-base", "8949b909ec900327062f0ebf497f51aef5e6f0c8"),
    ],
)
def test_a_real_model_matches(model, revision):
    try:
        folder = hub.locate(model, revision, "x").file("config.json").parent
    except TweetsiftError as error:
        pytest.skip(str(error))
    encoder = exported(model=model, revision=revision, layers=[4, 6])
    assert_means_match(encoder, states_in_transformers(folder), [4, 6])
