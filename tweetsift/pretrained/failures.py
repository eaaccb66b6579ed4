"""Say why the Hugging Face hub did not give a model, and what to do about it."""

import json
import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import constants, errors

_OFFLINE = "`tweetsift recipe offline` runs without the hub"
_PROXY = "check HTTPS_PROXY, ALL_PROXY and the proxy's password"
_LOG_IN = "run `hf auth login` or set HF_TOKEN"


def explain(error: Exception, model: str, revision: str) -> str:
    causes = list(_causes(error))

    def caused_by(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if caused_by(errors.HFValidationError):
        return _bad_name(model)
    for cause in causes:
        if isinstance(cause, errors.HfHubHTTPError):
            return _refusal(cause, model, revision)
    detail = " ".join(str(causes[-1]).split())[:200] or type(causes[-1]).__name__
    if caused_by(errors.OfflineModeIsEnabled):
        return f"{model} is not downloaded, and HF_HUB_OFFLINE is set; unset it, or {_OFFLINE}"
    if caused_by(httpx2.ProxyError):
        return f"the proxy refused the connection to the hub ({detail}); {_PROXY}"
    if caused_by(ImportError) and "socks" in str(error).lower():
        return "a SOCKS proxy is set, which needs one more package; run `pip install socksio`"
    if caused_by(ssl.SSLCertVerificationError):
        return (
            f"the hub's certificate is not trusted ({detail}); "
            "if your network inspects traffic, name its certificate in SSL_CERT_FILE"
        )
    if caused_by(httpx2.ConnectError, httpx2.ConnectTimeout):
        return f"cannot reach the Hugging Face hub for {model} ({detail}); {_OFFLINE}"
    if caused_by(httpx2.TimeoutException):
        return (
            f"the hub stalled while sending {model}; try again, "
            "or set HF_HUB_DOWNLOAD_TIMEOUT to more seconds"
        )
    if caused_by(httpx2.NetworkError, httpx2.RemoteProtocolError):
        return f"the connection dropped while fetching {model}; try again, or {_OFFLINE}"
    if caused_by(json.JSONDecodeError, errors.FileMetadataError):
        return (
            "something other than the hub answered, such as a network's sign-in page; "
            "sign in with a browser, or check HF_ENDPOINT"
        )
    if caused_by(errors.XetDownloadError, RuntimeError):
        return (
            f"the hub's Xet storage failed to send {model} ({detail}); "
            "set HF_HUB_DISABLE_XET=1 to download without it"
        )
    if isinstance(error, OSError) and error.errno:
        return (
            f"cannot keep {model} in {constants.HF_HUB_CACHE} ({error.strerror}); "
            "set HF_HUB_CACHE to a folder that you can write to and that has room"
        )
    return f"cannot download {model} ({detail}); try again, or {_OFFLINE}"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _bad_name(model: str) -> str:
    address = urlsplit(model)
    if address.netloc:
        name = "/".join(address.path.strip("/").split("/")[:2])
        return f"give the model's name and not its address: {name or 'OWNER/NAME'}"
    return f"{model!r} is neither a folder nor a name on the hub, such as intfloat/e5-small-v2"


def _refusal(error: errors.HfHubHTTPError, model: str, revision: str) -> str:
    status = error.response.status_code
    if isinstance(error, errors.GatedRepoError):
        return f"{model} is gated; accept its terms at {constants.ENDPOINT}/{model}, then {_LOG_IN}"
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{model} has no revision {revision}; `tweetsift encoder NAME {model}` finds one"
    if status == 401 and _blames_the_token(error):
        return f"the hub rejected your token, which may have expired; {_LOG_IN} anew, or unset it"
    if isinstance(error, errors.RepositoryNotFoundError) or status == 404:
        return f"the hub has no open model {model}; check the name, or if it is private, {_LOG_IN}"
    if status == 407:
        return f"the proxy refused the connection to the hub (407); {_PROXY}"
    if status == 429:
        return f"you reached the hub's rate limit; wait a few minutes, or to raise it, {_LOG_IN}"
    if status >= 500:
        return f"the hub is out of order ({status}); try again later, or {_OFFLINE}"
    return (
        f"the hub or a firewall refused {model} ({status}); check that your token and your "
        f"network allow it, or {_OFFLINE}"
    )


def _blames_the_token(error: errors.HfHubHTTPError) -> bool:
    # With a good token, a model that does not exist gets 404.
    return "authorization" in error.response.request.headers
