"""Score a folder of Parquet files, in this process or on a Ray cluster."""

import logging
import os
from collections import Counter
from pathlib import Path
from typing import Any

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.prediction.scoring import Options, Scoring

_RETRIES = 3


def score_folder(
    source: Path, target: Path, options: Options, ray_address: str | None
) -> Counter[str]:
    """`target` gets a file of the same name for each one in `source`. Gives `Scoring.counts`."""
    # Spark and its kin keep their own records in names that start with these.
    found = (path.relative_to(source) for path in source.rglob("*.parquet") if path.is_file())
    names = sorted(str(name) for name in found if not any(part[0] in "._" for part in name.parts))
    if not names:
        raise TweetsiftError(f"{source} holds no .parquet file")
    if target.resolve().is_relative_to(source.resolve()):
        raise TweetsiftError(f"{target} is inside the input folder; write somewhere else")
    if target.exists() and (not target.is_dir() or any(target.iterdir()) or target.samefile(".")):
        raise TweetsiftError(f"{target} already exists; --output must be a new or empty folder")
    scoring = Scoring(options, long_lived=True)
    with storage.whole_folder(target) as partial:
        if ray_address is None:
            for name in names:
                scoring.score_file(source / name, partial / name)
        else:
            worker = options, source.absolute(), partial.absolute()
            scoring.counts += _score_on_ray(ray_address, names, worker)
            for left_by_killed_worker in partial.rglob(".*.partial"):
                left_by_killed_worker.unlink()
            if not all((partial / name).exists() for name in names):
                raise TweetsiftError(f"{target} is not on a disk that every Ray node shares")
    return scoring.counts


class _Worker:
    """A file is the unit of work. It is written whole, so a retry after a crash does no harm."""

    def __init__(self, options: Options, source: Path, target: Path) -> None:
        from tweetsift.pretrained.subwords import limit_threads

        limit_threads(1)
        self.options, self.source, self.target = options, source, target
        self.scoring: Scoring | None = None

    def __call__(self, row: dict[str, str]) -> dict[str, object]:
        try:
            self.scoring = self.scoring or Scoring(self.options, long_lived=True)
            self.scoring.counts.clear()
            self.scoring.score_file(self.source / row["item"], self.target / row["item"])
        except (TweetsiftError, OSError) as error:
            return {"error": str(error)}
        return {"error": "", **self.scoring.counts}


def _score_on_ray(address: str, names: list[str], worker: tuple[Any, ...]) -> Counter[str]:
    if address == "local":
        raise TweetsiftError("--ray needs a running cluster; on one machine, leave it out")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
        import ray.data
    except ImportError:
        raise TweetsiftError('--ray needs the ray extra: pip install ".[ray]"') from None
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise TweetsiftError(f"cannot reach a Ray cluster at {address}: {error}") from None
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        workers = max(1, min(len(names), int(ray.cluster_resources().get("CPU", 1))))
        outcomes = ray.data.from_items(names, override_num_blocks=len(names)).map(
            _Worker,
            fn_constructor_args=worker,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers),
            # There is a worker for each core, so more threads would only get in each other's way.
            num_cpus=1,
            runtime_env={"env_vars": {"OMP_NUM_THREADS": "1"}},
            # By default, a file that always kills its worker is tried without end.
            max_restarts=_RETRIES,
            max_task_retries=_RETRIES,
        )
        counts: Counter[str] = Counter()
        for outcome in map(dict, outcomes.iter_rows()):
            if problem := outcome.pop("error"):
                raise TweetsiftError(problem)
            counts.update(outcome)
        return counts
    except ray.exceptions.RayActorError:
        raise TweetsiftError(
            f"a Ray worker could not start, or died more than {_RETRIES} times; check that each "
            "node has tweetsift and enough memory, and see Ray's logs"
        ) from None
    finally:
        ray.shutdown()
