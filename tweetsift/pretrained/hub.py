"""Find a pretrained transformer, on the Hugging Face hub or in a folder, and read its weights."""

import logging
import os
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from tweetsift.core import paths
from tweetsift.core.arrays import Arrays
from tweetsift.core.errors import TweetsiftError

FILES = ["config.json", "tokenizer.json", "model.safetensors"]


def locate(model: str, revision: str | None, key: str) -> Path:
    """The folder that holds the model's files. `key` is its section of params.yaml."""
    folder = Path(model)
    if folder.is_relative_to(paths.LOCAL_ENCODERS):
        if not folder.is_dir():
            raise TweetsiftError(f"{key}.model: there is no folder {folder}")
    elif folder.is_dir():
        raise TweetsiftError(
            f"{key}.model: put {folder} in {paths.LOCAL_ENCODERS}/, where DVC sees it change"
        )
    elif revision is None:
        raise TweetsiftError(
            f"{key}.revision: pin {model} to a 40-character commit, "
            f"from https://huggingface.co/{model}/commits/main"
        )
    else:
        folder = _download(model, revision, key)
    for name in FILES:
        if not (folder / name).is_file():
            raise TweetsiftError(f"{key}.model: {model} has no {name}")
    return folder


def _download(model: str, revision: str, key: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import errors, snapshot_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(model, name, revision=revision) for name in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(snapshot_download(model, revision=revision, allow_patterns=FILES))
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
        raise TweetsiftError(f"{key}: the hub has no open model {model} at {revision}") from None
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError):
        raise TweetsiftError(
            f"cannot reach the Hugging Face hub for {model}; `tweetsift recipe offline` runs "
            "without it"
        ) from None


def read_weights(folder: Path, ending: str = "") -> Arrays:
    """The tensors whose names end as asked, under the names that a bare encoder gives them."""
    path = folder / "model.safetensors"
    try:
        with safe_open(path, "numpy") as file:
            return {
                _plain_name(name): file.get_tensor(name).astype(np.float32, copy=False)
                for name in file.keys()  # noqa: SIM118
                if name.endswith(ending)
            }
    except (SafetensorError, TypeError) as error:
        raise TweetsiftError(f"{path} is not float16 or float32 safetensors: {error}") from None


def _plain_name(name: str) -> str:
    for prefix in ("bert.", "roberta.", "mpnet."):
        name = name.removeprefix(prefix)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")
