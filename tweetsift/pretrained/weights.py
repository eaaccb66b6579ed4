"""Read a pretrained transformer's tensors as float32."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from tweetsift.core.arrays import Arrays
from tweetsift.pretrained.extra import require_extra
from tweetsift.pretrained.source import Source, replace_advice


def require_reader(source: Source) -> None:
    if not source.has_safetensors:
        require_extra(f"{source.key}.model: {source.model} has only pytorch_model.bin, so it")


def read_weights(source: Source, ending: str = "") -> Arrays:
    """The tensors whose names end as asked, under the names that a bare encoder gives them."""
    require_reader(source)
    read = _read_safetensors if source.has_safetensors else _read_checkpoint
    return {
        _plain_name(name): tensor
        for path in source.weight_files()
        for name, tensor in read(source, path, ending).items()
    }


def _read_safetensors(source: Source, path: Path, ending: str) -> Arrays:
    try:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.keys() if name.endswith(ending)]  # noqa: SIM118
            if any(file.get_slice(name).get_dtype() == "BF16" for name in names):
                # It teaches NumPy bfloat16, and is slow to import.
                import ml_dtypes  # noqa: F401
            return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}
    except (SafetensorError, TypeError, AttributeError) as error:
        raise source.refusal(f"has unreadable weights ({error}); {replace_advice(path)}") from None


def _read_checkpoint(source: Source, path: Path, ending: str) -> Arrays:
    import torch

    try:
        # A checkpoint is a pickle. This reads its tensors, and refuses to run anything.
        tensors = torch.load(path, map_location="cpu", weights_only=True)
        return {
            name: tensor.detach().float().numpy()
            for name, tensor in tensors.items()
            if name.endswith(ending)
        }
    except Exception:
        raise source.unsafe_checkpoint() from None


def _plain_name(name: str) -> str:
    for prefix in ("bert.", "roberta.", "mpnet."):
        name = name.removeprefix(prefix)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")
