"""`tweetsift serve` under load, against the same model called from Python."""

import json
import re
import selectors
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil

from benchmarks.workspace import heading, show
from tweetsift import Classifier
from tweetsift.workspace.tools import environment

CLIENTS = 16
_LONE_TEXTS = 500
_SECONDS_OF_LOAD = 20
_PATIENCE = 30
_MEMORY_SAMPLES = 20


class Client:
    """One connection, with no HTTP library, as it shares the cores with the server."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), _PATIENCE)

    def send(self, text: str) -> None:
        body = json.dumps({"texts": [text]}).encode()
        head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        self.socket.sendall(head % len(body) + body)

    def receive(self) -> str | None:
        """The model that answered, or None for anything but one prediction."""
        reply = b""
        try:
            while part := self.socket.recv(2**16):
                reply += part
                head, parted, body = reply.partition(b"\r\n\r\n")
                length = re.search(rb"content-length: (\d+)", head)
                if parted and length and len(body) >= int(length[1]):
                    answer = json.loads(body) if head.startswith(b"HTTP/1.1 200") else {}
                    return answer["model"] if len(answer.get("predictions", [])) == 1 else None
        except OSError:
            pass
        return None


@dataclass
class Load:
    """Clients that each send one text as soon as the last is answered."""

    port: int
    texts: Iterator[str]
    answers: Counter[str] = field(default_factory=Counter)
    lost: int = 0

    def keep_up(self, seconds: float) -> float:
        """Answers a second. A client that loses a request stops until the next call."""
        start, before = time.perf_counter(), self.answers.total()
        with selectors.DefaultSelector() as waiting:
            for client in [Client(self.port) for _ in range(CLIENTS)]:
                waiting.register(client.socket, selectors.EVENT_READ, client)
                client.send(next(self.texts))
            while waiting.get_map() and (ready := waiting.select(_PATIENCE)):
                for key, _ in ready:
                    if self._count(key.data.receive()) and time.perf_counter() < start + seconds:
                        key.data.send(next(self.texts))
                    else:
                        waiting.unregister(key.fileobj).data.socket.close()
            self.lost += len(waiting.get_map())
        return (self.answers.total() - before) / (time.perf_counter() - start)

    def _count(self, model: str | None) -> bool:
        if model:
            self.answers[model] += 1
        else:
            self.lost += 1
        return bool(model)


def run(models: Path, texts: list[str], minutes: float, retrain: Callable[[], object]) -> None:
    """`retrain` must leave a different model in `models`."""
    heading("server", "measured", "compared with", "target")
    with _serving(models) as (port, server):
        _speed(models, texts, port, min(_SECONDS_OF_LOAD, 60 * minutes / 4))
        _soak(Load(port, cycle(texts)), server, 60 * minutes, retrain)


def _speed(models: Path, texts: list[str], port: int, seconds: float) -> None:
    classifier = Classifier.load(models)
    classifier.warm_up()
    batch = len(texts) / _timed(classifier.predict_proba, texts)
    served = Load(port, cycle(texts)).keep_up(seconds)
    ratio = f"{served / batch:.2f} of the batch rate, {batch:,.0f} texts/s"
    show(f"{CLIENTS} clients, one text each", f"{served:,.0f} texts/s", ratio, "a third")

    client = Client(port)

    def request(text: str) -> None:
        client.send(text)
        if not client.receive():
            sys.exit("the server did not answer a lone request")

    lone = texts[:_LONE_TEXTS]
    called = 1000 * median(_timed(classifier.predict_proba, [text]) for text in lone)
    asked = 1000 * median(_timed(request, text) for text in lone)
    client.socket.close()
    against = f"{asked - called:+.1f} ms on the Python call, {called:.1f} ms"
    show("a lone request's median", f"{asked:.1f} ms", against, "within 3 ms")


def _soak(
    load: Load, server: psutil.Process, seconds: float, retrain: Callable[[], object]
) -> None:
    def megabytes_over_a_half() -> list[float]:
        return [megabytes_after_load() for _ in range(_MEMORY_SAMPLES // 2)]

    def megabytes_after_load() -> float:
        load.keep_up(seconds / _MEMORY_SAMPLES)
        return float(server.memory_info().rss / 2**20)

    start, before = time.perf_counter(), megabytes_over_a_half()
    with ThreadPoolExecutor(1) as pool:
        training, deadline = pool.submit(retrain), time.perf_counter() + 3600
        while not training.done() and time.perf_counter() < deadline:
            load.keep_up(1)
        training.result()
    deadline = time.perf_counter() + _PATIENCE
    while len(load.answers) < 2 and time.perf_counter() < deadline:
        load.keep_up(1)
    after = megabytes_over_a_half()

    what = f"{(time.perf_counter() - start) / 60:.1f} minutes with a retrain in the middle"
    answered = f"{load.answers.total():,} answered, by {len(load.answers)} models in turn"
    show(what, f"{load.lost:,} requests lost", answered, "none lost")
    for when, sizes in {"before": before, "after": after}.items():
        first = f"{sizes[0]:,.0f} MB at the start"
        show(f"memory {when} the retrain", f"{sizes[-1]:,.0f} MB at the end", first, "no growth")


@contextmanager
def _serving(models: Path) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "tweetsift", "serve", "--model", str(models), "--port", "0"]
    variables = {name: value for name, value in environment().items() if name != "TWEETSIFT_TOKEN"}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline() if server.stderr else ""
            if not (found := re.search(r"http://\S+:(\d+)", line)):
                sys.exit(f"the server did not start: {line}")
            yield int(found[1]), psutil.Process(server.pid)
        finally:
            server.terminate()


def _timed(call: Callable[..., object], argument: object) -> float:
    start = time.perf_counter()
    call(argument)
    return time.perf_counter() - start
