"""What a family tells the rest of tweetsift about its settings.

A family is a folder of tweetsift/families/. Its settings.py defines `FAMILY`, and its model.py
defines `MEMBER`, the class of its trained models.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from tweetsift.text.settings import Cleaning


@dataclass(frozen=True)
class Family:
    # The type of each of its top-level sections of params.yaml.
    sections: dict[str, Any]
    # The section whose `enabled` switches the family.
    switch: str
    # The defaults of its part of the `clean` section.
    cleaning: type[Cleaning] = Cleaning


@cache
def families() -> dict[str, Family]:
    names = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/settings.py"))
    return {name: import_module(f"tweetsift.families.{name}.settings").FAMILY for name in names}
