"""Load a pretrained model with transformers. Call `require_extra` before importing this."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError
from typing import Any

import torch
import transformers

from tweetsift.core.errors import TweetsiftError
from tweetsift.pretrained.source import VOCABULARIES, Source

logging.getLogger("transformers").setLevel(logging.CRITICAL)
transformers.utils.logging.disable_progress_bar()

_SAFELY = {"trust_remote_code": False, "local_files_only": True}


def load_config(source: Source) -> Any:
    if source.config.get("model_type") not in transformers.CONFIG_MAPPING:
        raise source.refusal(
            f"is of the type {source.config.get('model_type')!r}, which transformers "
            f"{transformers.__version__} does not know; upgrade it, or choose another model"
        )
    with _explained(source, "a config"):
        return transformers.AutoConfig.from_pretrained(source.file("config.json").parent, **_SAFELY)


def load_network(source: Source) -> Any:
    config, folder = load_config(source), source.weight_files()[0].parent
    with _explained(source, "weights"):
        network, report = transformers.AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            # Left to the config or to their defaults, these could download a kernel and run it.
            attn_implementation="eager",
            use_kernels=False,
            weights_only=True,
            output_loading_info=True,
            **_SAFELY,
        )
    # transformers fills in missing tensors at random. Only the pooler is never used here.
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise source.lacks_tensor(missing[0])
    return network.eval()


def load_tokenizer(source: Source) -> str:
    """What the model's tokenizer.json would hold."""
    folder = source.file(source.first_of(VOCABULARIES)).parent
    with _explained(source, "a tokenizer"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_SAFELY)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise source.refusal(
            f"has a {type(tokenizer).__name__}, which runs only inside transformers; "
            "choose a model that has a tokenizer.json"
        )
    return str(tokenizer.backend_tokenizer.to_str())


@contextmanager
def _explained(source: Source, part: str) -> Iterator[None]:
    try:
        yield
    except TweetsiftError:
        raise
    except UnpicklingError:
        raise source.unsafe_checkpoint() from None
    # transformers has no error class of its own.
    except Exception as error:
        raise source.refusal(f"has {part} that transformers cannot load: {gist(error)}") from None


def gist(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
