"""Find a finished run, in the workspace or at a git revision."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dvc.api import DVCFileSystem
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.scm import resolve_rev

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation.answers import Answered
from tweetsift.workspace.params import flatten, read_yaml

WORKSPACE = "workspace"


class Run:
    """The workspace's own run."""

    def __init__(self, name: str, repo: Repo) -> None:
        self.name, self._repo = name, repo
        # By dotted key.
        self.params: dict[str, Any] = dict(flatten(read_yaml(self.get(paths.PARAMS))))
        if reason := self._staleness("ensemble"):
            raise TweetsiftError(reason)
        self.predictions = Predictions.load(self.get(paths.PREDICTIONS))

    def get(self, path: Path) -> Path:
        """Where this run's version of a file or folder can be read."""
        return path

    def test(self) -> Answered | None:
        """Its answers on its test file, if that has labels."""
        # Runs made by 0.1 did not keep the test rows apart.
        outputs = {out.def_path for out in self._repo.index.outs}
        if paths.TEST_ROWS.as_posix() not in outputs or self._staleness("submit"):
            return None
        rows, answers = self.get(paths.TEST_ROWS), self.get(paths.TEST_PREDICTIONS)
        answered = Answered.load(rows, answers, self.predictions.labels.task)
        return answered if answered.is_labelled else None

    def _staleness(self, stage: str) -> str | None:
        stale = ", ".join(self._repo.status([stage], with_deps=True))
        return stale and f"the workspace's results are stale ({stale}); run `dvc repro` first"


class CommittedRun(Run):
    def __init__(self, name: str, repo: Repo, scratch: Path) -> None:
        self._scratch, self._files = scratch, DVCFileSystem(repo)
        super().__init__(name, repo)

    def get(self, path: Path) -> Path:
        """DVC takes it from git, from its cache, or from the remote."""
        try:
            self._files.get(path.as_posix(), str(self._scratch / path), recursive=True)
        except OSError, DvcException:
            raise TweetsiftError(
                f"{path} of {self.name} is not in the cache; get it from the remote with "
                f"`dvc fetch --all-commits {path}`, or check it out and run `dvc repro`"
            ) from None
        return self._scratch / path

    def _staleness(self, stage: str) -> str | None:
        """`dvc status` works only on a checkout, so this holds dvc.lock against the commit."""
        stages = self._repo.stage.collect(stage, with_deps=True)
        if not all(out.hash_info for each in stages for out in each.outs):
            return f"{self.name} has no finished run in its dvc.lock"
        changed = next((name for each in stages for name in self._changed_inputs(each)), None)
        return changed and f"{self.name} has stale results: {changed} changed after its last run"

    def _changed_inputs(self, stage: Any) -> Iterator[str]:
        for settings in stage.params:
            used = flatten(settings.hash_info.value or {})
            yield from (key for key, value in used if self.params.get(key, value) != value)
        # A .dvc file records its data as an output too.
        recorded = {out.fs_path: out.hash_info for out in self._repo.index.outs}
        for each in stage.deps:
            if each.fs_path in recorded:
                changed = recorded[each.fs_path] != each.hash_info
            else:
                is_data = each.def_path == self.params.get("data.folder")
                changed = is_data and each.exists and each.changed_checksum()
            if changed:
                yield each.def_path


@contextmanager
def open_run(revision: str) -> Iterator[Run]:
    """`revision` is a branch, tag, commit or experiment, or `workspace`."""
    os.environ["DVC_NO_ANALYTICS"] = "1"
    # DVC would print its own errors beside ours, and on standard output.
    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        try:
            here = stack.enter_context(Repo())
            if revision == WORKSPACE:
                run = Run(revision, here)
            else:
                there = stack.enter_context(Repo(rev=_commit_of(revision, here)))
                run = CommittedRun(revision, there, Path(stack.enter_context(TemporaryDirectory())))
        except DvcException as error:
            raise TweetsiftError(f"{revision} has no finished run: {error}") from None
        yield run


def _commit_of(revision: str, repo: Repo) -> str:
    try:
        return str(resolve_rev(repo.scm, revision))
    except DvcException as error:
        raise TweetsiftError(f"cannot find {revision}: {error}") from None
