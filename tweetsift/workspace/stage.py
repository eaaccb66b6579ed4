"""What every stage does before and after its own work."""

import os
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, NoReturn

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError, one_line_errors
from tweetsift.workspace.params import Params, read_yaml, validate
from tweetsift.workspace.pin import require_pinned_library

type Stage = Callable[..., None]


def run_stage(main: Stage) -> NoReturn:
    with one_line_errors():
        require_pinned_library()
        run_watched(main, Path(sys.argv[0]).stem, *sys.argv[1:])
        sys.stdout.flush()
    # TensorFlow takes a second to shut down, in which an edit would go unseen.
    os._exit(0)


def run_watched(main: Stage, name: str, *arguments: str) -> None:
    """DVC records settings and files as they are when a stage ends, whatever the stage read."""
    stage = read_yaml(paths.PIPELINE)["stages"][name]
    stage, settings = stage.get("do", stage), read_yaml(paths.PARAMS)
    params = validate(settings, paths.PARAMS)
    before = _inputs(stage, settings, params, arguments)
    main(params, *arguments)
    after = _inputs(stage, read_yaml(paths.PARAMS), params, arguments)
    if changed := [key for key in before | after if before.get(key) != after.get(key)]:
        raise TweetsiftError(f"{changed[0]} changed while {name} ran; run `dvc repro` again")


def _inputs(
    stage: dict[str, Any], settings: Any, params: Params, arguments: tuple[str, ...]
) -> dict[str, object]:
    def filled(text: str) -> str:
        return text.replace("${key}", "".join(arguments)).replace(
            "${data.folder}", params.data.folder
        )

    def lookup(section: Any, key: str) -> Any:
        return section.get(key) if isinstance(section, dict) else None

    found: dict[str, object] = {
        f"{key} in {paths.PARAMS}": reduce(lookup, key.split("."), settings)
        for key in map(filled, stage.get("params", []))
    }
    for dependency in (Path(filled(each)) for each in stage["deps"]):
        # DVC's lock keeps others from the pipeline's own outputs.
        if not any(map(dependency.is_relative_to, (paths.WORK, paths.MODELS))):
            files = (path for path in [dependency, *dependency.rglob("*")] if path.is_file())
            found |= {
                str(path): (path.stat().st_size, path.stat().st_mtime_ns)
                for path in files
                if "__pycache__" not in path.parts and not path.name.startswith(".")
            }
    return found
