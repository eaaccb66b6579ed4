"""Start and stop `tweetsift serve`."""

import logging
import signal
import socket
import sys
from argparse import Namespace

import uvicorn

from tweetsift.core.errors import TweetsiftError
from tweetsift.prediction.choices import ModelChoices
from tweetsift.serving.access import find_token
from tweetsift.serving.app import create_app
from tweetsift.serving.limits import Limits
from tweetsift.serving.metrics import Metrics
from tweetsift.serving.model import LiveModel

log = logging.getLogger(__name__)

_MAX_CONNECTIONS = 1000
_SECONDS_TO_FINISH = 30
# Longer than most proxies keep an idle connection, so that they never reuse one as it closes.
_SECONDS_IDLE = 75


def serve(arguments: Namespace) -> None:
    token = find_token(arguments.token_file, arguments.host)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tweetsift").setLevel(logging.INFO)
    # uvicorn finishes the requests under way, and then passes the signal on to this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    choices, metrics = ModelChoices.of(arguments), Metrics()
    model = LiveModel(choices.model, choices.load, metrics)
    limits = Limits(arguments.max_bytes, arguments.max_texts, arguments.max_queue)
    config = uvicorn.Config(
        create_app(model, metrics, limits, token),
        http="httptools",
        ws="none",
        log_config=None,
        # A client could put a text in the address.
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_keep_alive=_SECONDS_IDLE,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    with _listen(arguments.host, arguments.port) as listener:
        host = f"[{arguments.host}]" if listener.family == socket.AF_INET6 else arguments.host
        log.info("Serving model %s at http://%s:%d", model.name, host, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise TweetsiftError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
