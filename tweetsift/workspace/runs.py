"""Find a finished run, in the workspace or at a git revision."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.predictions import Predictions
from tweetsift.workspace.params import flatten
from tweetsift.workspace.tools import dvc, git

WORKSPACE = "workspace"


@dataclass(frozen=True)
class Run:
    name: str
    # By dotted key.
    params: dict[str, Any]
    predictions: Predictions


def load_run(revision: str) -> Run:
    return _workspace_run() if revision == WORKSPACE else _committed_run(revision)


def _workspace_run() -> Run:
    if stale := json.loads(dvc("status", "--json", "--with-deps", "ensemble")):
        raise TweetsiftError(
            f"the workspace's results are stale ({', '.join(stale)}); run `dvc repro` first"
        )
    params = _parse(paths.PARAMS.read_text(encoding="utf-8"), WORKSPACE)
    return Run(WORKSPACE, dict(flatten(params)), Predictions.load(paths.PREDICTIONS))


def _committed_run(revision: str) -> Run:
    commit, cache = _locate(revision)
    try:
        stages = _parse(git("show", f"{commit}:./dvc.lock"), revision)["stages"]
        hashes = {out["path"]: out["md5"] for out in stages["ensemble"]["outs"]}
        params = dict(flatten(_parse(git("show", f"{commit}:./{paths.PARAMS}"), revision)))
    except (TweetsiftError, KeyError, TypeError):
        raise TweetsiftError(f"{revision} has no finished run in its dvc.lock") from None
    for name, stage in stages.items():
        used = dict(flatten(stage.get("params", {}).get(str(paths.PARAMS), {})))
        # dvc.lock keeps the entry of an encoder that has been removed.
        changed = [key for key in used if key in params and params[key] != used[key]]
        if changed and name not in {"evaluate", "submit"} and not _is_removed(name, params):
            raise TweetsiftError(
                f"{revision} has stale results: {changed[0]} changed after its last run"
            )
    file = Path(cache.oid_to_path(hashes[paths.PREDICTIONS.as_posix()]))
    if not file.is_file():
        raise TweetsiftError(
            f"the predictions of {revision} are not in the cache; get them from the remote with "
            f"`dvc fetch --all-commits {paths.PREDICTIONS}`, or check it out and run `dvc repro`"
        )
    return Run(revision, params, Predictions.load(file))


def _is_removed(stage: str, params: dict[str, Any]) -> bool:
    return "@" in stage and f"encoders.{stage.partition('@')[2]}.model" not in params


def _locate(revision: str) -> tuple[str, Any]:
    """DVC resolves the name, so that the name of an experiment works too."""
    os.environ["DVC_NO_ANALYTICS"] = "1"
    from dvc.exceptions import DvcException
    from dvc.repo import Repo
    from dvc.scm import resolve_rev

    try:
        with Repo() as repo:
            return resolve_rev(repo.scm, revision), repo.cache.local
    except DvcException as error:
        raise TweetsiftError(f"cannot find {revision}: {error}") from None


def _parse(text: str, revision: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        raise TweetsiftError(f"{revision} holds a file that is not valid YAML") from None
