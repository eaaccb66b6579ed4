"""What `evaluate` and `compare` found, as text, Markdown or a page."""

import json
import re
from collections.abc import Callable
from typing import Any

from tweetsift.evaluation.findings import unseen_notice
from tweetsift.evaluation.measures import CLASS_METRICS, plain_name
from tweetsift.evaluation.pages import render
from tweetsift.evaluation.tables import markdown_table, plain_table
from tweetsift.files.writing import printable

type Quote = Callable[[str], str]

_MOST_CLASSES = 20


def describe_evaluation(result: dict[str, Any]) -> str:
    positive, copies = result["positive_label"], result["copies_of_training_texts"]
    overall = [
        [plain_name(name, macro=positive is None), *_with_interval(result, name, 4)]
        for name in [*result["intervals"], "roc_auc"]
        if result[name] is not None
    ]
    classes = [
        [name, f"{each['rows']:,}", *(" ".join(_with_interval(each, m, 3)) for m in CLASS_METRICS)]
        for name, each in result["classes"].items()
        if each["rows"] or each["predicted"]
    ]
    opening = f"{result['rows']:,} labelled rows, with 95% intervals in brackets."
    if positive is not None:
        opening += f" F1, precision and recall are those of “{positive}”."
    notes = [*result["warnings"], *unseen_notice(result["unseen_labels"])]
    if copies is None:
        notes.append("The model's training texts are not here, so copies of them were not counted.")
    else:
        flatter = ", which flatter the scores" if copies else ""
        notes.append(f"Copies of training texts{flatter}: {copies:,} of {result['rows']:,} rows.")
    header = ["class", "rows", *map(plain_name, CLASS_METRICS)]
    tables = plain_table(overall), plain_table([header, *classes])
    return "\n\n".join([printable(opening), *tables, "\n".join(map(printable, notes))])


def _with_interval(figures: dict[str, Any], name: str, digits: int) -> list[str]:
    interval = figures["intervals"].get(name)
    return [
        f"{figures[name]:.{digits}f}",
        "({:.3f} to {:.3f})".format(*interval) if interval else "",
    ]


def describe_comparison(result: dict[str, Any], markdown: bool) -> str:
    quote = _as_code if markdown else printable
    table = markdown_table if markdown else plain_table
    params, models, classes = _tables(result, quote)
    parts = [
        "\n".join([_verdict(result, quote), *_basis(result, quote)]),
        table(params) if params[1:] else "No parameter changed.",
        table(models),
        table(classes[: 1 + _MOST_CLASSES]),
    ]
    if hidden := classes[1 + _MOST_CLASSES :]:
        parts.append(f"{len(hidden):,} more classes changed less; --html and --json list them all.")
    for kind in ("fixed", "broken"):
        examples = [f"- {quote(e['label'])}: {quote(e['text'])}" for e in result[kind]["examples"]]
        count = f"{kind.capitalize()}: {result[kind]['count']:,} of {result['rows']:,}"
        parts.append("\n".join([count, *examples]))
    return "\n\n".join([*parts, result["note"]])


def comparison_page(result: dict[str, Any]) -> str:
    params, models, classes = _tables(result, str)
    tables = {"Models": models, "Classes": classes, "Parameters": params}
    words = {"verdict": _verdict(result, str), "basis": _basis(result, str)}
    return render("comparison.html", result=result, tables=tables, **words)


def _verdict(result: dict[str, Any], quote: Quote) -> str:
    verdict, before, after = result["verdict"], quote(result["before"]), quote(result["after"])
    *_, change, interval = _figures(verdict)
    evidence = f"final {verdict['metric']} {change}, 95% interval {interval}"
    if verdict["result"] == "noise":
        return f"The difference between {before} and {after} could be noise ({evidence})."
    return f"{after} is {verdict['result']} than {before} ({evidence})."


def _basis(result: dict[str, Any], quote: Quote) -> list[str]:
    source = ", ".join(map(quote, result["files"])) or result["on"]
    lines = [f"Compared on {result['rows']:,} rows of {source}."]
    if result["rows"] < max(result["rows_of_each"]):
        sizes = "{:,} and {:,}".format(*result["rows_of_each"])
        lines.append(f"The runs scored {sizes} rows; these are in both, with the same labels.")
    lines += map(quote, result["warnings"])
    return lines + [
        f"{copies:,} of them are copies of texts that {quote(run)} was trained on."
        for run, copies in result["copies_of_training_texts"].items()
        if copies
    ]


def _tables(result: dict[str, Any], quote: Quote) -> list[list[list[str]]]:
    """The changed parameters, the models' scores, and each class's F1."""
    runs = [quote(result["before"]), quote(result["after"])]
    params = [
        [key, *(quote(json.dumps(value, ensure_ascii=False)) for value in values)]
        for key, values in result["params"].items()
    ]
    models = [[row["model"], row["metric"], *_figures(row)] for row in result["models"]]
    classes = [[quote(r["class"]), f"{r['rows']:,}", *_figures(r)] for r in result["classes"]]
    return [
        [["parameter", *runs], *params],
        [["model", "metric", *runs, "change", "95% interval"], *models],
        [["F1 of class", "rows", *runs, "change", "95% interval"], *classes],
    ]


def _figures(row: dict[str, Any]) -> list[str]:
    interval = "{:+.4f} to {:+.4f}".format(*row["interval"])
    return [f"{row['before']:.4f}", f"{row['after']:.4f}", f"{row['change']:+.4f}", interval]


def _as_code(text: str) -> str:
    """In a code span, a tweet cannot mention anyone, link anywhere or hold HTML."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}"
