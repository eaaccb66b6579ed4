"""Lay out a line chart for SVG."""

import math
from dataclasses import dataclass

from tweetsift.evaluation.curves import Points

# The plotting area inside a chart's 340 x 250 view box.
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 324, 10, 208
_MOST_STEPS = 6


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    # Each tick is its place and its text.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: dict[str, list[tuple[float, float]]]


def lay_out(points: Points, zoom: bool = False) -> Chart:
    """Unless it zooms in on the values, each axis reaches from 0 to at least 1."""
    _, x, y = points[0]
    xs, ys = (
        _ticks([float(point[axis]) for point in points] + ([] if zoom else [0, 1]))
        for axis in (x, y)
    )
    if x == "epoch":
        xs = [tick for tick in xs if tick.is_integer() or tick == xs[-1]]

    def across(value: str | float) -> float:
        return round(_LEFT + (float(value) - xs[0]) / (xs[-1] - xs[0]) * (_RIGHT - _LEFT), 1)

    def up(value: str | float) -> float:
        return round(_BOTTOM - (float(value) - ys[0]) / (ys[-1] - ys[0]) * (_BOTTOM - _TOP), 1)

    lines: dict[str, list[tuple[float, float]]] = {}
    for point in points:
        lines.setdefault(str(point["model"]), []).append((across(point[x]), up(point[y])))
    return Chart(
        x.replace("_", " "),
        y.replace("_", " "),
        [(across(tick), f"{tick:g}") for tick in xs],
        [(up(tick), f"{tick:g}") for tick in ys],
        lines,
    )


def _ticks(values: list[float]) -> list[float]:
    """Round numbers that enclose the values."""
    # A narrower axis would make noise look like a slope.
    low, span = min(values), max(max(values) - min(values), 0.01)
    unit = 10.0 ** math.floor(math.log10(span / _MOST_STEPS))
    step = next(n * unit for n in (1, 2, 5, 10) if span <= n * unit * _MOST_STEPS)
    first = math.floor(round(min(low, max(values) - span) / step, 6))
    return [round(n * step, 6) for n in range(first, math.ceil(round(max(values) / step, 6)) + 1)]
