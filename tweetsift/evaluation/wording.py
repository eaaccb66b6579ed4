"""A comparison as text or Markdown."""

import json
import re
from typing import Any

from tweetsift.files.writing import printable


def describe(result: dict[str, Any], markdown: bool) -> str:
    quote = _as_code if markdown else printable
    table = _markdown_table if markdown else _plain_table
    before, after = quote(result["before"]), quote(result["after"])
    params = [
        [key, *(quote(json.dumps(value, ensure_ascii=False)) for value in values)]
        for key, values in result["params"].items()
    ]
    models = [
        [
            row["model"],
            row["metric"],
            f"{row['before']:.4f}",
            f"{row['after']:.4f}",
            f"{row['change']:+.4f}",
            "{:+.4f} to {:+.4f}".format(*row["interval"]),
        ]
        for row in result["models"]
    ]
    parts = [
        _verdict(result["verdict"], before, after),
        table([["parameter", before, after], *params]) if params else "No parameter changed.",
        table([["model", "metric", before, after, "change", "95% interval"], *models]),
    ]
    for kind in ("fixed", "broken"):
        examples = [f"- {quote(e['label'])}: {quote(e['text'])}" for e in result[kind]["examples"]]
        count = f"{kind.capitalize()}: {result[kind]['count']:,} of {result['rows']:,}"
        parts.append("\n".join([count, *examples]))
    return "\n\n".join([*parts, result["note"]])


def _verdict(verdict: dict[str, Any], before: str, after: str) -> str:
    p_value = "p < 0.001" if verdict["p_value"] < 0.001 else f"p = {verdict['p_value']:.3f}"
    evidence = f"final {verdict['metric']} {verdict['change']:+.4f}, {p_value}"
    if verdict["result"] == "noise":
        return f"The difference between {before} and {after} could be noise ({evidence})."
    return f"{after} is {verdict['result']} than {before} ({evidence})."


def _plain_table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _markdown_table(rows: list[list[str]]) -> str:
    escaped = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    escaped.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


def _as_code(text: str) -> str:
    """In a code span, a tweet cannot mention anyone, link anywhere or hold HTML."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}"
