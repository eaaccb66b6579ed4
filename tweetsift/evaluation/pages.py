"""HTML pages: each is one file, with no scripts and no requests."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from tweetsift.evaluation.charts import lay_out


def render(template: str, **content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.globals["lay_out"] = lay_out
    environment.filters |= {
        "count": "{:,}".format,
        "percent": "{:.1%}".format,
        "whole_percent": "{:.0%}".format,
        "score": lambda value: _figure(value, 3),
        "figure": _figure,
        "p_value": _p_value,
        "upper_first": lambda text: text[:1].upper() + text[1:],
        "label": _label,
        "place": _place,
    }
    return environment.get_template(template).render(content)


def _figure(value: float | None, digits: int = 4) -> str:
    return "n/a" if value is None else f"{value:.{digits}f}"


def _p_value(value: float | None) -> str:
    return "< 0.0001" if value is not None and value < 1e-4 else _figure(value)


def _label(name: str) -> Markup:
    """A line may break after an underscore, and right-to-left text keeps to itself."""
    return Markup("<bdi>{}</bdi>").format(escape(name).replace("_", Markup("_<wbr>")))


def _place(row_id: str) -> str:
    """A file without ids gives its rows such as real.csv:12, which is not a line number."""
    numbered = re.fullmatch(r"(.+\.\w+):(\d+)", row_id)
    return f"record {int(numbered[2]):,} of {numbered[1]}" if numbered else f"id {row_id}"
