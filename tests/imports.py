"""Which of the project's modules a file imports, directly or not, read from the source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = "tweetsift/__init__.py"


def direct_imports(path):
    tree = ast.parse((ROOT / path).read_text(encoding="utf-8"))
    # The package loads Classifier only when somebody asks for it, and no stage does.
    nodes = tree.body if path == PACKAGE else ast.walk(tree)
    names = []
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    files = {name.replace(".", "/") + ".py" for name in names}
    return {file for file in files if (ROOT / file).is_file()}


def modules_of_stage(stage):
    found, waiting = set(), {f"stages/{stage}.py", "stages/__init__.py", PACKAGE}
    while waiting:
        found |= waiting
        waiting = {each for path in waiting for each in direct_imports(path)} - found
    return found
