import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from helpers import TEXTS, Workspace

pytestmark = pytest.mark.slow

LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("home")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    # Ray's socket paths must be short, and pytest's folders are not.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short:
        command = ["ray", "start", "--head", "--block", f"--port={port}", f"--temp-dir={short}"]
        command += [
            "--node-ip-address=127.0.0.1",
            "--num-cpus=2",
            "--object-store-memory=100000000",
        ]
        command += ["--disable-usage-stats", "--include-dashboard=false"]
        # Without this file, Ray's head asks cloud metadata servers where it is, even with
        # reporting off.
        (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
        env = LOOPBACK_ONLY | {"PYTHONUNBUFFERED": "1", "HOME": str(tmp_path)}
        Workspace(tmp_path).run("ray", "get-auth-token", "--generate", env=env)
        with Workspace(tmp_path).start(
            *command, env=env, stderr=subprocess.STDOUT, start_new_session=True
        ) as head:
            try:
                assert any("Ray runtime started" in line for line in head.stdout)
                yield f"127.0.0.1:{port}", psutil.Process(head.pid), env
            finally:
                os.killpg(head.pid, signal.SIGKILL)


def kill_busy_workers(head, folder):
    """A half-written file carries its writer's process id."""
    writers = {int(path.suffixes[-2][1:]) for path in folder.glob(".ray.*/.*.partial")}
    busy = [worker for worker in head.children(recursive=True) if worker.pid in writers]
    for worker in busy:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    time.sleep(0.02)
    return {worker.pid for worker in busy}


def test_ray_equals_one_process_even_when_a_worker_is_killed(finished, cluster, tmp_path):
    address, head, env = cluster
    here = Workspace(tmp_path)
    (here / "in").mkdir()
    for part in range(3):
        texts = [f"{text} {part} {copy}" for copy in range(4) for text in TEXTS]
        pd.DataFrame({"text": texts}).to_parquet(here / f"in/part-{part}.parquet")
    predict = "tweetsift", "predict", "in", "--model", finished / "models", "--output"
    counted = here.attempt(*predict, "single", "--familiarity").stderr.splitlines()[-1]
    with here.start(*predict, "ray", "--familiarity", "--ray", address, env=env) as process:
        while not kill_busy_workers(head, tmp_path):
            assert process.poll() is None, process.communicate()
        _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert counted.startswith("Unfamiliar texts")
    assert counted in errors
    assert sorted(os.listdir(here / "ray")) == sorted(os.listdir(here / "in"))  # noqa: PTH208
    pd.testing.assert_frame_equal(
        pd.read_parquet(here / "ray"), pd.read_parquet(here / "single"), atol=1e-5
    )
    assert "already exists" in here.refusal(*predict, "ray")


def test_a_file_that_always_kills_its_worker_is_given_up(finished, cluster, tmp_path):
    address, head, env = cluster
    here, killed, deadline = Workspace(tmp_path), set(), time.monotonic() + 300
    (here / "in").mkdir()
    pd.DataFrame({"text": TEXTS * 200}).to_parquet(here / "in/part.parquet")
    predict = "tweetsift", "predict", "in", "--model", finished / "models", "--output", "ray"
    with here.start(*predict, "--ray", address, env=env) as process:
        while process.poll() is None and time.monotonic() < deadline:
            killed |= kill_busy_workers(head, tmp_path)
        process.kill()
        _, errors = process.communicate()
    assert (process.returncode, len(killed)) == (1, 4)
    assert errors.splitlines()[-1].startswith("error: a Ray worker")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
