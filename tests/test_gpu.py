"""Encoding and fine-tuning on a GPU. Where there is none, PyTorch's CPU stands in for it."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from helpers import CODES, TEXTS, labels_for
from tiny_models import make_tiny_model

from tweetsift import TweetsiftError
from tweetsift.core import storage
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.bulk import mean_vectors, on_device
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.settings import Encoder
from tweetsift.families.finetune.settings import Finetune
from tweetsift.pretrained import hub

pytestmark = pytest.mark.slow

FOLDER, SAVED = Path("data/encoders/model"), Path("saved")
EXAMPLES = Texts.without_keywords(pa.array([*TEXTS[:400], "", TEXTS[0], "fire in the city " * 40]))


@pytest.fixture(autouse=True)
def torch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch = pytest.importorskip("torch")
    from tweetsift.pretrained import devices

    found = devices.find_gpu() or torch.device("cpu")
    monkeypatch.setattr(devices, "find_gpu", lambda: found)
    return torch


def exported(architecture="bert", **settings):
    network = make_tiny_model(FOLDER, architecture, initializer_range=0.2)
    # A new layer norm changes nothing, which would hide a mistake with its scale and shift.
    for name, values in network.named_parameters():
        if "norm" in name.lower():
            values.data.uniform_(0.5, 1.5)
    network.save_pretrained(FOLDER)
    settings = Encoder(**{"model": str(FOLDER), "precision": "float32", "prefix": "a "} | settings)
    with storage.whole_folder(SAVED) as folder:
        export_encoder("x", settings, folder)
    return FrozenEncoder(SAVED), settings


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("bert", {"layers": [3, 1], "token_layers": [1, 2]}),
        ("bert", {"layers": [2], "token_layers": [3], "pooling": "first"}),
        ("modernbert", {"layers": [1, 3], "token_layers": [3]}),
    ],
)
def test_the_vectors_are_those_of_the_saved_encoder(architecture, settings):
    saved, settings = exported(architecture, **settings)
    gpu = on_device(saved, settings, "auto", EXAMPLES)
    assert gpu is not saved
    np.testing.assert_allclose(
        mean_vectors(gpu, EXAMPLES), mean_vectors(saved, EXAMPLES), atol=0.02, strict=True
    )
    for layer in settings.token_layers:
        pairs = zip(gpu.tokens(EXAMPLES, layer), saved.tokens(EXAMPLES, layer), strict=True)
        for found, expected in pairs:
            np.testing.assert_allclose(found, expected, atol=0.02, strict=True)


def test_the_cpu_is_used_when_the_saved_encoder_gives_other_vectors(capsys):
    saved, settings = exported()
    storage.remove(FOLDER)
    make_tiny_model(FOLDER, "bert")
    assert on_device(saved, settings, "auto", EXAMPLES) is saved
    assert "too far" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("missing", "reason"),
    [("pretrained.devices.find_gpu", "no GPU"), ("families.encoder.bulk.has_extra", "extra")],
)
def test_the_cpu_is_used_when_there_is_no_other_way(missing, reason, monkeypatch, capsys):
    saved, settings = exported()
    monkeypatch.setattr(f"tweetsift.{missing}", lambda: None)
    assert on_device(saved, settings, "auto", EXAMPLES) is saved
    assert reason in capsys.readouterr().out


def test_no_kernel_is_taken_from_the_hub():
    from tweetsift.pretrained.networks import load_network

    make_tiny_model(FOLDER, "bert")
    assert not load_network(hub.find(str(FOLDER), None, "x")).use_kernels


@pytest.fixture
def full_gpu(torch):
    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    yield
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_a_full_gpu_gets_one_line(full_gpu):
    from tweetsift.families.finetune.tuning import fine_tune

    make_tiny_model(FOLDER, "bert", vocab_size=1_000_000)
    settings = Encoder(model=str(FOLDER))
    with storage.whole_folder(SAVED) as folder:
        export_encoder("x", settings, folder)
    with pytest.raises(TweetsiftError, match=r"out of memory; set encoder_head\.device"):
        on_device(FrozenEncoder(SAVED), settings, "auto", EXAMPLES)
    tuning = Finetune(model=str(FOLDER), revision=None)
    with pytest.raises(TweetsiftError, match=r"out of memory; lower finetune\.batch_size"):
        fine_tune(pa.array(TEXTS[:60]), labels_for(CODES[:60]), tuning, 0, Path("models"))
