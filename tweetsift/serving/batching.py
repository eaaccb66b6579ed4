"""Gather the requests that arrive together into one call, as a call's fixed cost is high."""

import asyncio
import logging
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from fastapi import HTTPException

from tweetsift.serving.model import Reply
from tweetsift.serving.schema import Question

log = logging.getLogger(__name__)

_BATCH_TEXTS = 512
_LONGEST_PAUSE = 0.005


@dataclass(frozen=True)
class _Job:
    question: Question
    # None if the model failed.
    reply: asyncio.Future[Reply | None]


class Batcher:
    """The model runs in one thread of its own, and the rest in the event loop."""

    def __init__(self, answer: Callable[[list[Question]], list[Reply]], max_queue: int) -> None:
        self._answer, self._max_queue = answer, max_queue
        self._jobs: deque[_Job] = deque()
        self.waiting_texts = 0
        self._enough, self._wanted = asyncio.Event(), 1

    async def ask(self, question: Question) -> Reply:
        if self._jobs and self.waiting_texts + len(question.texts) > self._max_queue:
            full = f"the queue is full, with {self.waiting_texts:,} texts waiting; try again soon"
            raise HTTPException(503, full, {"Retry-After": "1"})
        job = _Job(question, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self.waiting_texts += len(question.texts)
        if len(self._jobs) >= self._wanted:
            self._enough.set()
        if (reply := await job.reply) is None:
            raise HTTPException(500, "the model failed on this request; see the server's log")
        return reply

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(1, "model") as thread:
            while True:
                await self._until_waiting(1)
                jobs, start = self._take(), time.perf_counter()
                questions = [job.question for job in jobs]
                replies = await loop.run_in_executor(thread, self._answer_all, questions)
                for job, reply in zip(jobs, replies, strict=True):
                    if not job.reply.cancelled():
                        job.reply.set_result(reply)
                await self._let_clients_return(len(jobs), time.perf_counter() - start)

    async def _let_clients_return(self, answered: int, seconds: float) -> None:
        """Without a pause, busy clients split into two groups that take turns in half batches.

        It ends when as many have asked as were just answered, so a lone client never waits.
        """
        if self.waiting_texts < _BATCH_TEXTS:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(seconds, _LONGEST_PAUSE)):
                    await self._until_waiting(len(self._jobs) + answered)

    async def _until_waiting(self, requests: int) -> None:
        self._wanted = requests
        if len(self._jobs) < requests:
            self._enough.clear()
            await self._enough.wait()

    def _take(self) -> list[_Job]:
        """The oldest jobs. One that asks for explanations goes alone."""
        jobs = [self._jobs.popleft()]
        texts = len(jobs[0].question.texts)
        while self._jobs and not (jobs[0].question.explain or self._jobs[0].question.explain):
            if texts + len(self._jobs[0].question.texts) > _BATCH_TEXTS:
                break
            jobs.append(self._jobs.popleft())
            texts += len(jobs[-1].question.texts)
        self.waiting_texts -= texts
        return jobs

    def _answer_all(self, questions: list[Question]) -> list[Reply | None]:
        try:
            return list(self._answer(questions))
        except Exception as error:
            if len(questions) == 1:
                # The error's own message could quote a text.
                where = "".join(traceback.format_tb(error.__traceback__))
                log.error("The model raised %s at:\n%s", type(error).__name__, where)
                return [None]
        # One client's text must not fail another's request.
        return [reply for question in questions for reply in self._answer_all([question])]
