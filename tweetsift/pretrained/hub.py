"""Find a pretrained transformer, on the Hugging Face hub or in a folder."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.pretrained.source import VOCABULARIES, WEIGHTS, Source

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# What transformers may read beside a vocabulary and the weights.
_SMALL_FILES = [
    "config.json",
    "merges.txt",
    "bpe.codes",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
]


def locate(model: str, revision: str | None, key: str) -> Source:
    """Like `find`, with everything downloaded."""
    source = find(model, revision, key)
    source.weight_files()
    return source


def find(model: str, revision: str | None, key: str) -> Source:
    """The model that a section of params.yaml names. Once it is downloaded, no hub is needed."""
    if is_folder(model):
        return in_folder(model, key)
    if revision is None:
        raise TweetsiftError(
            f"{key}.revision: pin {model} to a commit, with "
            f"`tweetsift encoder {key.rpartition('.')[2]} {model}`"
        )
    return _downloaded(model, revision, key) or on_hub(model, revision, key)


def is_folder(model: str) -> bool:
    return Path(model).is_relative_to(paths.LOCAL_ENCODERS) or Path(model).is_dir()


def in_folder(model: str, key: str) -> Source:
    folder = Path(model)
    if not folder.is_dir():
        raise TweetsiftError(f"{key}.model: there is no folder {folder}")
    if not folder.is_relative_to(paths.LOCAL_ENCODERS) or ".." in folder.parts:
        raise TweetsiftError(
            f"{key}.model: put {folder} in {paths.LOCAL_ENCODERS}/, where DVC sees it change"
        )
    return Source.of_folder(folder, model, key)


def on_hub(model: str, revision: str, key: str) -> Source:
    """`revision` may be a branch or a tag. No file is downloaded until it is asked for."""
    from huggingface_hub import HfApi, constants

    with _asking_the_hub(model, revision, key):
        found = HfApi().model_info(
            model, revision=revision, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        )
    names, commit = {file.rfilename for file in found.siblings or []}, str(found.sha)
    return Source(model, key, names, partial(_download, model, commit, key, names), commit)


def _downloaded(model: str, commit: str, key: str) -> Source | None:
    from huggingface_hub import try_to_load_from_cache

    with _asking_the_hub(model, commit, key):
        config = try_to_load_from_cache(model, "config.json", revision=commit)
    if not isinstance(config, str):
        return None
    source = replace(Source.of_folder(Path(config).parent, model, key), commit=commit)
    names = set(source.names)
    whole = names & {*VOCABULARIES} and names & {*WEIGHTS} and names >= {*source.weight_names()}
    return source if whole else None


def _download(model: str, commit: str, key: str, names: set[str], name: str) -> Path:
    from huggingface_hub import hf_hub_download

    wanted = [name]
    if name in WEIGHTS or name in VOCABULARIES:
        # The weights then arrive last, so a cache that has them has everything.
        wanted = [each for each in [*_SMALL_FILES, *VOCABULARIES] if each in names] + wanted
    with _asking_the_hub(model, commit, key):
        files = [hf_hub_download(model, each, revision=commit) for each in wanted]
    return Path(files[-1])


@contextmanager
def _asking_the_hub(model: str, revision: str, key: str) -> Iterator[None]:
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from tweetsift.pretrained.failures import explain

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        yield
    # The client lets through the errors of every library under it.
    except Exception as error:
        raise TweetsiftError(f"{key}: {explain(error, model, revision)}") from None
