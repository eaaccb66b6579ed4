import asyncio
import json
import re
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from subprocess import Popen

import pytest
from fastapi import HTTPException
from helpers import ODD_TEXTS, TEXTS, Workspace
from imports import ROOT
from playwright.sync_api import expect, sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from tweetsift import Classifier, TweetsiftError
from tweetsift.serving.access import find_token
from tweetsift.serving.batching import Batcher
from tweetsift.serving.metrics import Metrics
from tweetsift.serving.model import LiveModel
from tweetsift.serving.schema import Answer, Question

TOKEN = "a-token-for-tests-only"
OTHER_MODEL = ROOT / "tests/fixtures/format1/linear"


@dataclass
class Server:
    process: Popen
    port: int

    def send(self, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            is_json = reply.headers.get_content_type() == "application/json"
            return reply.status, json.load(reply) if is_json else reply.read().decode()

    def predict(self, *texts, **fields):
        status, answer = self.send("/predict", json.dumps({"texts": texts, **fields}))
        assert status == 200, answer
        return answer

    def metrics(self):
        families = text_string_to_metric_families(self.send("/metrics")[1])
        return {
            " ".join(
                [sample.name.removeprefix("tweetsift_"), *sample.labels.values()]
            ): sample.value
            for family in families
            for sample in family.samples
        }


@contextmanager
def serving(workspace, *options, env=None):
    with workspace.start("tweetsift", "serve", "--port", 0, *options, env=env) as process:
        try:
            line = process.stderr.readline()
            found = re.search(r"http://127\.0\.0\.1:(\d+)", line)
            assert found, line
            yield Server(process, int(found[1]))
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def server(finished):
    limits = "--max-texts", 100, "--max-bytes", 200_000
    with serving(finished, "--min-precision", 0.99, "--familiarity", *limits) as running:
        yield running


@pytest.fixture(scope="module")
def classifier(finished):
    return Classifier.load(finished / "models", min_precision=0.99)


def test_clients_at_once_each_get_what_python_gives(server, classifier):
    texts, before = [*ODD_TEXTS, "half an emoji \ud83d", *TEXTS[:60]], server.metrics()
    with ThreadPoolExecutor(16) as pool:
        rows = [answer["predictions"][0] for answer in pool.map(server.predict, texts)]
    labels, familiarity = classifier.predict(texts).tolist(), classifier.familiarity(texts)
    assert [row["label"] for row in rows] == labels
    expected = classifier.predict_proba(texts)[:, 1]
    assert [row["probabilities"]["1"] for row in rows] == pytest.approx(expected, abs=1e-3)
    assert [row["familiarity"] for row in rows] == pytest.approx(familiarity, abs=0.02)

    grown = {name: value - before.get(name, 0) for name, value in server.metrics().items()}
    assert grown["requests_total 200"] == grown["texts_total"] == len(texts)
    assert grown["unsure_texts_total"] == labels.count(None) > 0
    assert grown["labels_total 1"] == labels.count("1") > 0
    assert grown["unfamiliar_texts_total"] == sum(row["familiarity"] < 0.05 for row in rows) > 0


def test_keywords_explanations_and_long_texts_fit_the_description(server, classifier):
    texts, keywords = [TEXTS[0], "fire " * 30_000], ["flood", None]
    answer = server.predict(*texts, keywords=keywords, explain=True)
    first, long = Answer.model_validate(answer, extra="forbid").predictions
    expected = classifier.explain(texts, keywords)[0]
    assert {each.word: each.effect for each in first.explanation} == pytest.approx(
        dict(expected), abs=1e-3
    )
    assert (first.cut, long.cut) == (False, True)
    assert server.predict()["predictions"] == []
    described = server.send("/openapi.json")[1]["paths"]["/predict"]["post"]
    assert described["requestBody"]["content"]["application/json"]["schema"]["required"] == [
        "texts"
    ]
    assert server.send("/docs")[0] == server.send("/redoc")[0] == 404


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ("secret", 400, "not JSON"),
        (b'{"texts": ["secret \xff"]}', 400, "not JSON"),
        pytest.param("[" * 100_000, 400, "not JSON", id="deep"),
        ('["secret"]', 422, "the body"),
        ('{"texts": "secret"}', 422, "texts: "),
        ('{"texts": ["secret", {"a": 1}]}', 422, "texts.1: "),
        ('{"texts": ["secret"], "explian": true}', 422, "explian"),
        ('{"texts": ["secret"], "\\ud83d": true}', 422, "send JSON"),
        ('{"texts": ["secret"], "keywords": []}', 422, "1 texts but 0 keywords"),
        pytest.param(json.dumps({"texts": ["a"] * 101}), 413, "100 texts", id="many"),
        pytest.param(json.dumps({"texts": [""] * 21, "explain": True}), 413, "explain", id="why"),
        pytest.param(json.dumps({"texts": ["a" * 200_000]}), 413, "200,000 bytes", id="large"),
        pytest.param([b" " * 100_001] * 2, 413, "200,000 bytes", id="chunked"),
    ],
)
def test_a_bad_request_gets_the_reason(server, body, status, reason):
    found, answer = server.send("/predict", body)
    assert found == status
    assert reason in answer["detail"]
    assert "secret" not in answer["detail"]


def test_other_web_sites_cannot_use_a_server_on_loopback(server):
    body, here = '{"texts": []}', f"localhost:{server.port}"
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80", ""):
        assert server.send("/health", Host=host)[0] == 403
    for origin in ("https://example.org", "null", "http://localhost:1"):
        assert server.send("/predict", body, Host=here, Origin=origin)[0] == 403
    assert server.send("/predict", body, Host=here, Origin=f"http://{here}")[0] == 200
    assert server.send("/health", Host=f"[::1]:{server.port}")[0] == 200


def test_any_address_but_loopback_needs_a_token(tmp_path, monkeypatch):
    monkeypatch.delenv("TWEETSIFT_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    for host in ("0.0.0.0", "::", "", "192.0.2.1", "example.org"):
        assert "needs a token" in Workspace(tmp_path).refusal("tweetsift", "serve", "--host", host)
    assert [find_token(None, host) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    (tmp_path / "token").write_text(TOKEN + "\n")
    assert find_token(tmp_path / "token", "0.0.0.0") == TOKEN
    for weak in ("", "short"):
        monkeypatch.setenv("TWEETSIFT_TOKEN", weak)
        with pytest.raises(TweetsiftError, match="at least 16"):
            find_token(None, "0.0.0.0")


def test_a_token_is_checked_no_text_is_logged_and_a_stop_finishes_requests(finished):
    body = json.dumps({"texts": ["secret words"]}).encode()
    with serving(finished, "--fast", env={"TWEETSIFT_TOKEN": TOKEN}) as server:
        for wrong in ("", TOKEN, f"Bearer {TOKEN}x", "Bearer é"):
            assert server.send("/predict?secret", body, Authorization=wrong)[0] == 401
        assert (server.send("/metrics")[0], server.send("/health")[0]) == (401, 200)
        assert "cannot listen" in finished.refusal(
            "tweetsift", "serve", "--fast", "--port", server.port, env={}
        )
        with socket.create_connection(("127.0.0.1", server.port), 60) as client:
            client.sendall(
                f"POST /predict HTTP/1.1\r\nHost: proxied.example\r\nExpect: 100-continue\r\n"
                f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
            )
            assert b"100 Continue" in client.recv(1000)
            server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: not is_listening(server.port))
            client.sendall(body)
            assert b'"probabilities"' in client.makefile("rb").read()
        assert server.process.communicate() == ("", "")
        assert server.process.returncode == 0


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_new_model_is_taken_up_without_losing_a_request(finished, tmp_path):
    folder = shutil.copytree(finished / "models", tmp_path / "models")
    with serving(Workspace(tmp_path), "--fast") as server:
        old = server.predict("fire")
        shutil.rmtree(folder)
        assert server.predict("fire") == old
        shutil.copytree(OTHER_MODEL, folder)
        wait_until(lambda: server.predict("fire")["model"] != old["model"])
        (new,) = server.predict("fire")["predictions"]
        assert server.metrics()["reloads_total loaded"] == 1
    (expected,) = Classifier.load(OTHER_MODEL, fast=True).predict_proba(["fire"])
    assert list(new["probabilities"].values()) == pytest.approx(expected, abs=1e-5)


def test_a_broken_model_is_refused_once_and_tried_again_when_it_changes(finished, tmp_path, caplog):
    folder = shutil.copytree(OTHER_MODEL, tmp_path / "models")
    model = LiveModel(folder, lambda: Classifier.load(folder, max_loss=0), Metrics())
    questions = [Question(texts=["fire"])]
    old = model.answer(questions)
    shutil.rmtree(folder)
    model.refresh()
    assert not model.newer_refused

    shutil.copytree(finished / "models", folder)
    part = next(folder.glob("encoders/*/graph.bin"))
    whole = part.read_bytes()
    part.write_bytes(whole[::-1])
    model.refresh()
    model.refresh()
    assert (model.newer_refused, model.answer(questions)) == (True, old)
    assert caplog.text.count("graph.bin") == 1
    part.write_bytes(whole)
    model.refresh()
    assert not model.newer_refused
    assert model.answer(questions) != old


def test_waiting_requests_share_a_batch_and_one_too_many_is_refused(caplog):
    batches, go_on = [], threading.Event()

    def answer(questions):
        batches.append([text for each in questions for text in each.texts])
        go_on.wait(60)
        if "poison" in batches[-1]:
            raise ValueError(batches[-1])
        return [("model", each.texts) for each in questions]

    async def ask_all():
        batcher = Batcher(answer, max_queue=3)
        running = asyncio.create_task(batcher.run())
        asked = [asyncio.create_task(batcher.ask(Question(texts=["first"])))]
        await asyncio.to_thread(wait_until, lambda: batches)
        for text in ("a", "poison", "b", "late"):
            asked.append(asyncio.create_task(batcher.ask(Question(texts=[text]))))
        await asyncio.wait(asked[-1:])
        go_on.set()
        replies = await asyncio.gather(*asked, return_exceptions=True)
        running.cancel()
        return [r.status_code if isinstance(r, HTTPException) else r[1] for r in replies]

    assert asyncio.run(ask_all()) == [["first"], ["a"], 500, ["b"], 503]
    assert batches[:2] == [["first"], ["a", "poison", "b"]]
    assert "ValueError" in caplog.text
    assert "poison" not in caplog.text


@pytest.mark.slow
def test_a_person_can_try_a_text_on_the_page(finished, tmp_path):
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path:
        pytest.skip("no chromium on the path")
    markup = "<img/src=x/onerror=window.ran=1>"
    text = f"earthquake killed twelve {markup}"
    (tmp_path / "token").write_text(TOKEN)
    with (
        serving(finished, "--token-file", tmp_path / "token") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": 375, "height": 700})
        url, requests = f"http://127.0.0.1:{server.port}/", set()
        page.on("request", lambda request: requests.add(request.url))
        page.goto(url)
        page.get_by_label("Type a text").fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("token", timeout=60_000)
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button").click()
        (label,) = Classifier.load(finished / "models").predict([text])
        expect(page.locator("#label")).to_have_text(f"Label: {label}", timeout=60_000)
        assert sorted(page.locator("#words th").all_inner_texts()) == sorted(text.split())
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        browser.close()
    assert requests == {url, url + "predict"}
