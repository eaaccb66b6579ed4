import os
import signal
import socket
import subprocess
import tempfile
import time

import pandas as pd
import psutil
import pytest
from helpers import TEXTS, Workspace

LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


@pytest.fixture
def cluster(tmp_path):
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


def kill_a_busy_worker(head, folder):
    """A half-written file carries its writer's process id."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        writers = {int(path.suffixes[-2][1:]) for path in folder.glob(".ray.*/.*.partial")}
        for worker in head.children(recursive=True):
            if worker.pid in writers:
                return worker.kill()
        time.sleep(0.02)
    pytest.fail("no worker began to write")


def test_ray_equals_one_process_even_when_a_worker_is_killed(finished, cluster, tmp_path):
    address, head, env = cluster
    here = Workspace(tmp_path)
    (here / "in").mkdir()
    for part in range(6):
        texts = [f"{text} {part} {copy}" for copy in range(4) for text in TEXTS]
        pd.DataFrame({"text": texts}).to_parquet(here / f"in/part-{part}.parquet")
    predict = "tweetsift", "predict", "in", "--model", finished / "models", "--output"
    here.run(*predict, "single")
    with here.start(*predict, "ray", "--ray", address, env=env) as process:
        kill_a_busy_worker(head, tmp_path)
        _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert sorted(os.listdir(here / "ray")) == sorted(os.listdir(here / "in"))  # noqa: PTH208
    pd.testing.assert_frame_equal(
        pd.read_parquet(here / "ray"), pd.read_parquet(here / "single"), atol=1e-5
    )
    assert "already exists" in here.refusal(*predict, "ray")
