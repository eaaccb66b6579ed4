"""The server's routes."""

import asyncio
import re
import time
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tweetsift.serving.access import Guard
from tweetsift.serving.batching import Batcher
from tweetsift.serving.limits import Limits, read_question
from tweetsift.serving.metrics import Metrics
from tweetsift.serving.model import LiveModel
from tweetsift.serving.schema import Answer, Health, Problem, Question
from tweetsift.version import VERSION

_SECONDS_BETWEEN_CHECKS = 1.0
_REFUSALS = {
    400: "The body is not JSON.",
    401: "The server has a token, and `Authorization: Bearer TOKEN` is missing or wrong.",
    403: "The request came from another web site.",
    408: "The body was too slow to arrive.",
    413: "The request has too many texts or bytes.",
    422: "The JSON has the wrong shape.",
    503: "The queue is full.",
}
_PREDICT: dict[str, Any] = {
    "response_model": Answer,
    "responses": {code: {"model": Problem, "description": why} for code, why in _REFUSALS.items()},
    # The route reads its own body, to stop at the size limit and never quote a text in an error.
    "openapi_extra": {
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": Question.model_json_schema()}},
        }
    },
}


def create_app(model: LiveModel, metrics: Metrics, limits: Limits, token: str | None) -> FastAPI:
    batcher = Batcher(model.answer, limits.queued_texts)
    metrics.waiting.set_function(lambda: batcher.waiting_texts)
    html = (files("tweetsift") / "serving/page.html").read_text("utf-8")

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(batcher.run()), asyncio.create_task(_watch(model))]
        yield
        for task in tasks:
            task.cancel()

    app = FastAPI(
        title="tweetsift",
        version=VERSION,
        lifespan=lifespan,
        # FastAPI's own pages load scripts from another site, and its telemetry can record bodies.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, token=token)

    @app.post("/predict", **_PREDICT)
    async def predict(request: Request) -> Response:
        """Label texts. The predictions are in the order of the texts."""
        start = time.perf_counter()
        try:
            name, predictions = await batcher.ask(await read_question(request, limits))
        except HTTPException as refusal:
            metrics.requests.labels(refusal.status_code).inc()
            raise
        metrics.requests.labels(200).inc()
        metrics.seconds.observe(time.perf_counter() - start)
        return JSONResponse({"predictions": predictions, "model": name})

    @app.get("/health")
    async def health() -> Health:
        """The server listens only once its model is ready."""
        return Health(status="ok", model=model.name, newer_model_refused=model.newer_refused)

    @app.get("/metrics", response_class=PlainTextResponse)
    async def prometheus_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": _policy(html)})

    return app


async def _watch(model: LiveModel) -> None:
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
        await asyncio.to_thread(model.refresh)


def _policy(html: str) -> str:
    """The page may use its own script and style, and talk to this server alone."""
    rules = ["default-src 'none'", "connect-src 'self'", "img-src data:", "frame-ancestors 'none'"]
    for tag, content in re.findall(r"(?s)<(script|style)>(.*?)</\1>", html):
        rules.append(f"{tag}-src 'sha256-{b64encode(sha256(content.encode()).digest()).decode()}'")
    return "; ".join(rules)
