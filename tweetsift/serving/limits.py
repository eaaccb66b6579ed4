"""Read a request, and refuse one that is malformed or too large with the reason."""

import asyncio
import json
from dataclasses import dataclass

from fastapi import HTTPException, Request
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from tweetsift.serving.schema import Question

# An explanation costs a prediction for each word.
MAX_EXPLAINED = 20
_SECONDS_TO_SEND = 30
_SHAPE = 'send JSON such as {"texts": ["one", "two"]}'


@dataclass(frozen=True)
class Limits:
    request_bytes: int
    request_texts: int
    queued_texts: int


async def read_question(request: Request, limits: Limits) -> Question:
    question = _parse(await _body(request, limits.request_bytes))
    count = len(question.texts)
    if count > limits.request_texts:
        raise HTTPException(413, f"a request may hold at most {limits.request_texts:,} texts")
    if question.explain and count > MAX_EXPLAINED:
        raise HTTPException(413, f"a request may explain at most {MAX_EXPLAINED} texts")
    if question.keywords is not None and len(question.keywords) != count:
        raise HTTPException(422, f"got {count} texts but {len(question.keywords)} keywords")
    return question


async def _body(request: Request, most: int) -> bytearray:
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise HTTPException(413, f"a request may hold at most {most:,} bytes")
    except TimeoutError, ClientDisconnect:
        raise HTTPException(408, f"the body did not arrive in {_SECONDS_TO_SEND} seconds") from None
    return body


def _parse(body: bytearray) -> Question:
    try:
        # pydantic's own parser refuses half an emoji, which a tweet that was cut short can hold.
        return Question.model_validate(json.loads(body))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise HTTPException(422, f"{place}: {first['msg']}; {_SHAPE}") from None
    except ValueError, RecursionError:
        raise HTTPException(400, f"the body is not JSON in UTF-8; {_SHAPE}") from None
