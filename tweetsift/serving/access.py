"""Who may ask: whoever has the token or, without one, programs on this machine."""

import os
import re
from hmac import compare_digest
from ipaddress import ip_address
from pathlib import Path

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tweetsift.core.errors import TweetsiftError

TOKEN_VARIABLE = "TWEETSIFT_TOKEN"
_SHORTEST_TOKEN = 16
# They say nothing about the model's classes or its use. The page is where a person types the token.
_OPEN_PATHS = {"/", "/health", "/openapi.json"}


def find_token(file: Path | None, host: str) -> str | None:
    """A command's arguments are visible to every user of the machine, so it is never among them."""
    token = file.read_text("latin-1") if file else os.environ.get(TOKEN_VARIABLE)
    if token is None:
        if is_loopback(host):
            return None
        raise TweetsiftError(
            f"other machines could reach {host!r}, so it needs a token; "
            f"set {TOKEN_VARIABLE} or give --token-file"
        )
    if not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token.strip()):
        raise TweetsiftError(
            f"the token in {file or TOKEN_VARIABLE} must be at least {_SHORTEST_TOKEN} "
            "ASCII characters, with no spaces"
        )
    return token.strip()


def is_loopback(host: str) -> bool:
    """No name is looked up, as its owner could point it anywhere."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if self._token is None:
                refusal = _refuse_other_sites(headers)
            elif scope["path"] not in _OPEN_PATHS:
                refusal = _refuse_strangers(headers, self._token)
        await (refusal or self._app)(scope, receive, send)


def _refuse_other_sites(headers: Headers) -> JSONResponse | None:
    """Any web page can make a browser post to loopback, or point the page's own name there."""
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
        reason = "without a token, the server answers only to localhost or a loopback address"
    elif headers.get("origin", f"http://{host}") != f"http://{host}":
        reason = "requests from other web sites are refused"
    else:
        return None
    return JSONResponse({"detail": reason}, 403)


def _refuse_strangers(headers: Headers, token: str) -> JSONResponse | None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and compare_digest(given.strip().encode(), token.encode()):
        return None
    reason = "send the server's token in the header `Authorization: Bearer TOKEN`"
    return JSONResponse({"detail": reason}, 401, {"WWW-Authenticate": "Bearer"})
