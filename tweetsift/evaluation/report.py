"""metrics/report.html: one file with no scripts and no requests."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from tweetsift.evaluation.curves import Points

# The plotting area inside a chart's 340 x 250 view box.
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 328, 10, 208


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    # Each tick is its place and its text; each line is an SVG list of points.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: dict[str, str]


def render_report(**content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["lay_out"] = lay_out
    environment.filters |= {
        "count": "{:,}".format,
        "percent": "{:.1%}".format,
        "figure": _figure,
        "p_value": _p_value,
    }
    return environment.get_template("report.html").render(content)


def lay_out(points: Points) -> Chart:
    _, x, y = points[0]
    xs, ys = (_ticks(max(float(point[axis]) for point in points)) for axis in (x, y))
    if x == "epoch":
        xs = [tick for tick in xs if tick.is_integer()]

    def across(value: str | float) -> float:
        return round(_LEFT + float(value) / xs[-1] * (_RIGHT - _LEFT), 1)

    def up(value: str | float) -> float:
        return round(_BOTTOM - float(value) / ys[-1] * (_BOTTOM - _TOP), 1)

    lines: dict[str, str] = {}
    for point in points:
        name = str(point["model"])
        lines[name] = f"{lines.get(name, '')} {across(point[x])},{up(point[y])}"
    return Chart(
        x.replace("_", " "),
        y.replace("_", " "),
        [(across(tick), f"{tick:g}") for tick in xs],
        [(up(tick), f"{tick:g}") for tick in ys],
        lines,
    )


def _ticks(highest: float) -> list[float]:
    step = 0.2 if highest <= 1 else math.ceil(highest / 5)
    return [
        float(n * step) for n in range(max(5 if highest <= 1 else 1, math.ceil(highest / step)) + 1)
    ]


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.4f}"


def _p_value(value: float | None) -> str:
    return "< 0.0001" if value is not None and value < 1e-4 else _figure(value)
