"""The files of a pretrained transformer."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tweetsift.core.errors import TweetsiftError

# In order of preference. An index lists the shards of a large model.
WEIGHTS = [
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
]
VOCABULARIES = [
    "tokenizer.json",
    "vocab.json",
    "vocab.txt",
    "sentencepiece.bpe.model",
    "spiece.model",
    "spm.model",
]
_LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class Source:
    # As params.yaml names it, and the section that does. Both are for messages.
    model: str
    key: str
    names: Collection[str]
    # Where the file of that name is, once it has been downloaded if need be.
    fetch: Callable[[str], Path]
    commit: str | None = None

    @classmethod
    def of_folder(cls, folder: Path, model: str, key: str) -> Self:
        files = (path for path in [*folder.glob("*"), *folder.glob("*/*")] if path.is_file())
        names = {path.relative_to(folder).as_posix() for path in files}
        return cls(model, key, names, folder.joinpath)

    def refusal(self, problem: str) -> TweetsiftError:
        return TweetsiftError(f"{self.key}.model: {self.model} {problem}")

    def lacks_tensor(self, name: str) -> TweetsiftError:
        return self.refusal(
            f"has no tensor {name}, which its config.json calls for; save it again with "
            "transformers' `save_pretrained`, or choose another model"
        )

    def unsafe_checkpoint(self) -> TweetsiftError:
        return self.refusal(
            "has a pytorch_model.bin that is damaged or holds more than weights; "
            "download or copy it again, or choose another model"
        )

    def file(self, name: str) -> Path:
        path = self.fetch(self.first_of([name]))
        with path.open("rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise self.refusal(
                    f"has a Git LFS pointer in place of {name}; "
                    "run `git lfs pull` in the clone that it came from, and copy it again"
                )
        return path

    def first_of(self, names: list[str]) -> str:
        for name in names:
            if name in self.names:
                return name
        raise self.refusal(f"has no {' or '.join(names)}")

    def json(self, name: str) -> dict[str, Any]:
        path = self.file(name)
        try:
            content = json.loads(path.read_bytes())
        except ValueError:
            content = None
        if not isinstance(content, dict):
            raise self.refusal(f"has a damaged {name}; {replace_advice(path)}")
        return content

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.json("config.json")

    @property
    def has_safetensors(self) -> bool:
        return "safetensors" in self.first_of(WEIGHTS)

    def weight_names(self) -> list[str]:
        name = self.first_of(WEIGHTS)
        if not name.endswith(".json"):
            return [name]
        return sorted(set(self.json(name).get("weight_map", {}).values()))

    def weight_files(self) -> list[Path]:
        return [self.file(name) for name in self.weight_names()]


def replace_advice(path: Path) -> str:
    # The hub's cache holds links, and would link to the same damaged file again.
    return f"delete {path.resolve()}, and download or copy it again"
