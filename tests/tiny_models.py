"""Random models that transformers saves, small enough to build at once. They need the extra."""

import json

import pytest
from helpers import make_tiny_encoder

_SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 3,
    "max_position_embeddings": 64,
    "vocab_size": 700,
    "pad_token_id": 0,
}
_SPECIAL_TOKENS = {"bos_token_id": 1, "cls_token_id": 1, "eos_token_id": 2, "sep_token_id": 2}
ARCHITECTURES = {
    "bert": {},
    "roberta": {"pad_token_id": 1},
    "distilbert": {"hidden_dim": 64},
    "modernbert": {"local_attention": 8} | _SPECIAL_TOKENS,
    "deberta-v2": {
        "relative_attention": True,
        "position_buckets": 16,
        "pos_att_type": ["p2c", "c2p"],
        "position_biased_input": False,
    },
}


def make_tiny_model(folder, architecture, **changes):
    """It has the tiny encoder's tokenizer."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    make_tiny_encoder(folder)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config = transformers.AutoConfig.for_model(
        architecture, **_SIZES | ARCHITECTURES[architecture] | changes
    )
    network = transformers.AutoModel.from_config(config).eval()
    network.save_pretrained(folder)
    described = {"tokenizer_class": "PreTrainedTokenizerFast"}
    (folder / "tokenizer_config.json").write_text(json.dumps(described))
    return network
