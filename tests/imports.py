"""Which of the project's modules a file imports, directly or not, read from the source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
# These only check the pin and the settings, and cannot change a result.
RUNNER = {
    "tweetsift/workspace/stage.py",
    "tweetsift/workspace/params.py",
    "tweetsift/families/common/family.py",
    "tweetsift/text/settings.py",
}


def direct_imports(path):
    names = []
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    files = {name.replace(".", "/") + ".py" for name in names}
    return {file for file in files if (ROOT / file).is_file()}


def modules_of_stage(stage):
    found, waiting = set(), {f"stages/{stage}.py"}
    if stage == "submit":
        # A saved model names the families that it loads.
        models = ROOT.glob("tweetsift/families/*/model.py")
        waiting |= {path.relative_to(ROOT).as_posix() for path in models}
    while waiting:
        found |= waiting
        waiting = {each for path in waiting for each in direct_imports(path)} - found - RUNNER
    return found
