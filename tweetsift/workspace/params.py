"""Read params.yaml, and explain in one line what is wrong with it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, get_args, get_origin

from pydantic import Field, ValidationError, create_model, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.settings import Section
from tweetsift.data.settings import Data, Split
from tweetsift.ensemble.settings import Ensemble
from tweetsift.evaluation.settings import Evaluate
from tweetsift.families.common.family import families
from tweetsift.prediction.settings import Submit


class Params(Section):
    """The sections that belong to no family. `schema` adds the families' own, and `clean`."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    data: Data = Field(default_factory=Data)
    split: Split = Field(default_factory=Split)
    ensemble: Ensemble = Field(default_factory=Ensemble)
    evaluate: Evaluate = Field(default_factory=Evaluate)
    submit: Submit = Field(default_factory=Submit)

    if TYPE_CHECKING:

        def __getattr__(self, section: str) -> Any: ...

    @property
    def enabled_families(self) -> list[str]:
        return [name for name, each in families().items() if getattr(self, each.switch).enabled]

    @model_validator(mode="after")
    def _trains_something(self) -> Self:
        if not self.enabled_families:
            switches = ", ".join(f"{family.switch}.enabled" for family in families().values())
            raise ValueError(f"set one of {switches} to true")
        return self


@cache
def schema() -> type[Params]:
    """Its defaults are the shipped settings."""
    cleaning = {name: family.cleaning for name, family in families().items()}
    sections = {"clean": create_model("Clean", __base__=Section, **_fields(cleaning))}
    for family in families().values():
        sections |= family.sections
    return create_model("Params", __base__=Params, **_fields(sections))


def _fields(sections: dict[str, Any]) -> dict[str, Any]:
    return {
        name: (kind, Field(default_factory=kind)) if isinstance(kind, type) else kind
        for name, kind in sections.items()
    }


def shipped_settings() -> dict[str, Any]:
    return schema()().model_dump()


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
        return schema().model_validate(settings)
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
    section: Any = schema()
    for name in location:
        is_table = get_origin(section) is dict
        section = get_args(section)[1] if is_table else section.model_fields[name].annotation
    return list(section.model_fields)


def flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
