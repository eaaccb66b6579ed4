"""Read params.yaml, and explain in one line what is wrong with it."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.schema import Encoder, Params


def load_params(path: Path = paths.PARAMS) -> Params:
    return validate(read_yaml(path), path)


def read_yaml(path: Path, yaml: YAML | None = None) -> Any:
    # Pure ruamel.yaml reads YAML 1.2, as DVC does: 1e-3 is a number and `no` is a word.
    try:
        return (yaml or YAML(typ="safe", pure=True)).load(path.read_bytes())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise TweetsiftError(
            f"{place}: not valid YAML: {getattr(error, 'problem', error)}"
        ) from None


def validate(settings: object, source: Path) -> Params:
    try:
        return Params.model_validate(settings)
    except ValidationError as error:
        # A misspelt key also makes the right one look missing, so unknown keys come first.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise TweetsiftError(f"{source}: {_describe(problem)}") from None


def _describe(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key}; the valid keys are {', '.join(_keys_at(problem['loc'][:-1]))}"
    if problem["type"] == "missing":
        return f"{key} is missing"
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(problem["input"], dict):
        return f"{key}: {reason}" if key else reason
    return f"{key or 'the file'} is {problem['input']!r}: {reason}"


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    if location[:1] == ("encoders",):
        return list(Encoder.model_fields)
    section: Any = Params
    for name in location:
        section = section.model_fields[name].annotation
    return list(section.model_fields)
