"""The hub is a mock on loopback, which serves the tiny encoder or fails in a chosen way."""

import errno
import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
from helpers import TINY, make_tiny_encoder
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file

from tweetsift import TweetsiftError
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.settings import Encoder
from tweetsift.pretrained import hub
from tweetsift.pretrained.subwords import Subwords
from tweetsift.pretrained.weights import read_weights
from tweetsift.workspace.params import load_params

MODEL, COMMIT = "owner/tiny", "a1" * 20
LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        if server.fault and server.faulty(self):
            server.fault(self)
        elif self.path.startswith("/api/"):
            names = (path.relative_to(server.folder) for path in server.folder.rglob("*.*"))
            siblings = [{"rfilename": name.as_posix()} for name in names]
            self.reply(200, json.dumps({"id": MODEL, "sha": COMMIT, "siblings": siblings}).encode())
        else:
            content = (server.folder / self.path.partition(COMMIT + "/")[2]).read_bytes()
            tag = hashlib.sha256(content).hexdigest()
            self.reply(200, content, {"X-Repo-Commit": COMMIT, "ETag": tag})

    do_HEAD = do_CONNECT = do_GET

    def reply(self, status, content=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def point_at(monkeypatch, address):
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def mock(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.asked, server.ended = tmp_path / "served", [], threading.Event()
    server.fault, server.faulty = None, lambda request: True
    server.address = f"http://127.0.0.1:{server.server_port}"
    make_tiny_encoder(server.folder)
    point_at(monkeypatch, server.address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    # The client waits for seconds between its retries.
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    for name in ("HF_TOKEN", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    huggingface_hub.close_session()
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.ended.set()
    server.shutdown()
    server.server_close()
    huggingface_hub.close_session()


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_tiny_encoder(tmp_path / TINY["model"])
    return tmp_path / TINY["model"]


def failure(model=MODEL):
    with pytest.raises(TweetsiftError) as raised:
        hub.locate(model, COMMIT, "encoders.x")
    (line,) = str(raised.value).splitlines()
    return line


def answer(status, code=None):
    return lambda request: request.reply(status, headers=code and {"X-Error-Code": code})


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


def test_a_model_is_downloaded_quietly_and_once(mock, capfd):
    for name in ("pytorch_model.bin", "modeling.py"):
        (mock.folder / name).write_text("not needed")
    first = hub.locate(MODEL, COMMIT, "x").file("model.safetensors")
    assert first.read_bytes() == (mock.folder / "model.safetensors").read_bytes()
    assert len(list(first.parent.iterdir())) == 3
    assert capfd.readouterr() == ("", "")
    mock.asked.clear()
    assert hub.locate(MODEL, COMMIT, "x").file("model.safetensors") == first
    assert not mock.asked


@pytest.mark.parametrize("where", ["/api/", "model.safetensors"])
@pytest.mark.parametrize(
    ("fault", "cause", "way_on"),
    [
        (lambda request: None, "connection dropped", "try again"),
        (lambda request: request.reply(200, b"<html>Sign in</html>"), "sign-in", "HF_ENDPOINT"),
        (answer(401, "GatedRepo"), "is gated", "hf auth login"),
        (answer(401, "RepoNotFound"), "no open model", "check the name"),
        (answer(404, "RevisionNotFound"), "no revision", "tweetsift encoder"),
        (answer(403), "refused", "recipe offline"),
        (answer(407), "proxy refused", "HTTPS_PROXY"),
        (answer(429), "rate limit", "wait"),
        (answer(503), "out of order", "try again later"),
    ],
)
def test_a_failure_names_its_cause_and_the_way_on(mock, capfd, where, fault, cause, way_on):
    mock.fault, mock.faulty = fault, lambda request: where in request.path
    line = failure()
    assert cause in line and way_on in line
    assert capfd.readouterr().err == ""


def test_a_download_that_was_cut_short_is_finished_next_time(mock):
    mock.fault = lambda request: request.reply(200, headers={"Content-Length": 999})
    mock.faulty = lambda request: request.command == "GET" and "safetensors" in request.path
    assert "connection dropped" in failure()
    mock.fault = None
    assert "embeddings.LayerNorm.bias" in read_weights(hub.locate(MODEL, COMMIT, "x"))


def test_a_stalled_hub_is_not_waited_for(mock, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.3)
    mock.fault = lambda request: mock.ended.wait()
    assert "stalled" in failure()


def test_an_unreachable_hub_names_the_recipe_that_needs_none(mock, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(monkeypatch, f"http://127.0.0.1:{closed.getsockname()[1]}")
        line = failure()
    assert "cannot reach" in line and "`tweetsift recipe offline`" in line


def test_a_proxy_that_refuses_is_named(mock, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", mock.address)
    point_at(monkeypatch, mock.address.replace("http", "https"))
    mock.fault = answer(407)
    assert "proxy refused" in failure()


def test_an_expired_token_is_named_and_not_shown(mock, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    mock.fault = answer(401)
    line = failure()
    assert "rejected your token" in line and "hf_expired" not in line


def test_offline_mode_is_named(mock, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE is set" in failure()


@pytest.mark.parametrize(
    ("error", "way_on"),
    [
        (RuntimeError("Data processing error: CAS service error"), "HF_HUB_DISABLE_XET=1"),
        (ImportError("Using SOCKS proxy, but 'socksio' is not installed"), "install socksio"),
        (OSError(errno.ENOSPC, "No space left on device"), "set HF_HUB_CACHE"),
    ],
)
def test_errors_from_under_the_client_are_explained(mock, monkeypatch, error, way_on):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.file_download.http_get", fail)
    assert way_on in failure()


def test_a_pasted_address_is_answered_with_the_name(mock):
    assert failure(f"{mock.address}/{MODEL}/tree/main").endswith(f"not its address: {MODEL}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors", LFS_POINTER, "LFS pointer in place of model.safetensors.*lfs pull"),
        ("tokenizer.json", LFS_POINTER, "LFS pointer in place of tokenizer.json"),
        ("model.safetensors", "<html>", "unreadable weights"),
        ("tokenizer.json", "<html>", "unreadable tokenizer"),
        ("config.json", "<html>", "damaged config.json"),
    ],
)
def test_a_file_that_is_not_what_it_should_be_is_named(tiny, tmp_path, name, content, message):
    (tiny / name).write_text(content)
    with pytest.raises(TweetsiftError, match=message):
        export_encoder("x", Encoder(**TINY), tmp_path)


def test_unknown_tensor_names_are_named(tiny, tmp_path):
    weights = load_file(tiny / "model.safetensors")
    save_file({f"odd.{name}": each for name, each in weights.items()}, tiny / "model.safetensors")
    with pytest.raises(TweetsiftError, match=r"has no tensor embeddings\."):
        export_encoder("x", Encoder(**TINY), tmp_path)


def test_shards_in_bfloat16_are_read(mock):
    weights = load_file(mock.folder / "model.safetensors")
    (mock.folder / "model.safetensors").unlink()
    shard_of = {name: f"part{number % 2}.safetensors" for number, name in enumerate(weights)}
    for shard in set(shard_of.values()):
        held = {n: w.astype(ml_dtypes.bfloat16) for n, w in weights.items() if shard_of[n] == shard}
        save_file(held, mock.folder / shard)
    (mock.folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shard_of}))
    found = read_weights(hub.locate(MODEL, COMMIT, "x"))
    for name, expected in weights.items():
        np.testing.assert_allclose(found[name], expected, rtol=2**-8)


def test_a_special_token_typed_into_a_unigram_tokenizer_stays_text(tmp_path):
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    pieces = [[token, 0.0] for token in special] + [[letter, -5.0] for letter in "<>/spadunk"]
    tokenizer = {
        "version": "1.0",
        "added_tokens": [
            {"id": number, "content": token, "special": True} | flags
            for number, token in enumerate(special)
        ],
        "model": {"type": "Unigram", "unk_id": 3, "vocab": pieces},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    encoded = Subwords(tmp_path / "tokenizer.json", 16).encode(special, start_and_end=False)
    assert [[pieces[number][0] for number in text] for text in encoded] == list(map(list, special))


def test_the_command_pins_a_model_as_its_files_describe_it_without_its_weights(mock, new):
    (mock.folder / "1_Pooling").mkdir()
    (mock.folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (mock.folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "q: "}}')
    before = (new / "params.yaml").read_text()
    assert COMMIT in new.run("tweetsift", "encoder", "mine", f"{MODEL}@v2")
    encoders = load_params(new / "params.yaml").encoders
    assert list(encoders) == ["e5", "mpnet", "mine"]
    assert encoders["mine"] == Encoder(model=MODEL, revision=COMMIT, pooling="first", prefix="q: ")
    assert set(before.splitlines()) <= set((new / "params.yaml").read_text().splitlines())
    assert mock.asked[0].endswith("/revision/v2")
    assert not [path for path in mock.asked if "safetensors" in path]


def test_a_branch_as_the_revision_names_the_command_that_mends_it(mock, new):
    new.set({"encoders": {"x": {"model": MODEL, "revision": "main", "layers": [1], "prefix": "a"}}})
    with pytest.raises(TweetsiftError, match="tweetsift encoder NAME MODEL"):
        load_params(new / "params.yaml")
    new.run("tweetsift", "encoder", "x", MODEL)
    pinned = load_params(new / "params.yaml").encoders["x"]
    assert pinned == Encoder(model=MODEL, revision=COMMIT, layers=[1], prefix="a")


def test_the_command_sets_a_sections_own_model_to_a_folder(mock, new):
    shutil.copytree(mock.folder, new / "data/encoders/mine")
    new.set({"finetune.epochs": 7})
    new.run("tweetsift", "encoder", "finetune", "./data/encoders/mine/", "--prefix", "tweet: ")
    tuned = load_params(new / "params.yaml").finetune
    assert (tuned.model, tuned.revision) == ("data/encoders/mine", None)
    assert (tuned.prefix, tuned.epochs) == ("tweet: ", 7)


@pytest.mark.parametrize(
    ("name", "config", "message"),
    [
        ("x", {"model_type": "t5", "is_encoder_decoder": True}, "not a text encoder"),
        ("x", {"model_type": "new", "auto_map": {"AutoModel": "a.B"}}, "code of its own"),
        ("x", {"model_type": "distilbert", "vocab_size": 9}, '".[finetune]"'),
        ("a.b", {}, "a letter and then"),
    ],
)
def test_a_refused_command_changes_nothing(mock, new, monkeypatch, name, config, message):
    monkeypatch.setattr("tweetsift.pretrained.extra.find_spec", lambda name: None)
    edit_config(mock.folder, **config)
    before = (new / "params.yaml").read_bytes()
    assert message in new.refusal("tweetsift", "encoder", name, MODEL)
    assert (new / "params.yaml").read_bytes() == before
    assert not [path for path in mock.asked if "safetensors" in path]
