"""Which measures a task has, and what they are called."""

from dataclasses import replace

from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.core.task_kinds import SeveralLabels

CLASS_METRICS = ("f1", "precision", "recall")


def has_several_labels(task: Task) -> bool:
    return isinstance(task, SeveralLabels)


def metrics_of(task: Task) -> list[str]:
    """With one label a text, micro-F1 is only accuracy again."""
    return ["accuracy", "f1", *["micro_f1"] * has_several_labels(task), "precision", "recall"]


def plain_name(metric: str, macro: bool = False) -> str:
    names = {"f1": "F1", "micro_f1": "micro-F1", "roc_auc": "ROC AUC"}
    return "macro-" * (macro and metric in CLASS_METRICS) + names.get(metric, metric)


def name_of(metric: str, task: Task) -> str:
    return plain_name(metric, macro=task.positive is None)


def full_name_of(metric: str, task: Task) -> str:
    """It names the class too, if the measure is of one class."""
    if metric in CLASS_METRICS and task.positive is not None:
        return f"{name_of(metric, task)} of “{task.classes[task.positive]}”"
    return name_of(metric, task)


def aimed_at(labels: Labels, wanted: str | None) -> Labels:
    """The same rows, with precision, recall and F1 taken for this class if one is named."""
    codes = {name.casefold(): code for code, name in enumerate(labels.task.classes)}
    if wanted is None or wanted.casefold() not in codes:
        return labels
    return replace(labels, task=replace(labels.task, positive=codes[wanted.casefold()]))
