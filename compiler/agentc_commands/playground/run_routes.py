"""The requests that preview, run and evaluate an agent."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Literal

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from agentc_commands.playground.analysis import Analyst
from agentc_commands.playground.messages import Drafts, as_json, body_of
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.saving import save_test
from agentc_commands.playground.state import ServerState


class _Arguments(BaseModel):
    path: str
    prompt: str | None = None
    input_json: str = "{}"
    deps_json: str = "{}"
    model: str | None = None


class _Preview(Drafts, _Arguments):
    step: str | None = None


class _Answer(BaseModel):
    choice: Literal["approve", "deny", "return"]
    text: str = ""


class _Answers(BaseModel):
    pause: int
    answers: dict[str, _Answer]


class _Since(BaseModel):
    after: int = 0


class _Test(BaseModel):
    name: str
    replace: bool = False


class _Eval(BaseModel):
    path: str
    name: str
    model: str | None = None


class RunRoutes:
    """A request about a run returns at once. What comes of it is in the news, which every page reads."""

    def __init__(self, state: ServerState, analyst: Analyst) -> None:
        self._state = state
        self._analyst = analyst
        self._runs = state.runs
        self.routes = [
            Route("/preview", self._preview, methods=["POST"]),
            Route("/news", self._news, methods=["POST"]),
            Route("/runs/{id}", self._start, methods=["PUT"]),
            Route("/runs/{id}", self._discard, methods=["DELETE"]),
            Route("/runs/{id}/turns", self._take_turn, methods=["POST"]),
            Route("/runs/{id}/answers", self._answer, methods=["POST"]),
            Route("/runs/{id}/stop", self._stop, methods=["POST"]),
            Route("/runs/{id}/test", self._save_test, methods=["POST"]),
            Route("/evals", self._evaluate, methods=["POST"]),
        ]

    async def _preview(self, request: Request) -> Response:
        body = await body_of(request, _Preview)
        body.check(self._state.folder)
        return as_json(await self._state.preview(body.model_dump()))

    async def _news(self, request: Request) -> Response:
        return as_json(await self._runs.news((await body_of(request, _Since)).after))

    async def _start(self, request: Request) -> Response:
        body = await body_of(request, _Arguments)
        self._require(body.path)
        self._runs.start(request.path_params["id"], body.path, body.model_dump())
        return as_json({})

    async def _discard(self, request: Request) -> Response:
        self._runs.discard(request.path_params["id"])
        return as_json({})

    async def _take_turn(self, request: Request) -> Response:
        body = await body_of(request, _Arguments)
        conversation = self._runs[request.path_params["id"]]
        conversation.take_turn(body.model_dump() | {"path": conversation.path})
        return as_json({})

    async def _answer(self, request: Request) -> Response:
        body = await body_of(request, _Answers)
        self._runs[request.path_params["id"]].answer(**body.model_dump())
        return as_json({})

    async def _stop(self, request: Request) -> Response:
        self._runs[request.path_params["id"]].stop()
        return as_json({})

    async def _save_test(self, request: Request) -> Response:
        body = await body_of(request, _Test)
        saved = await save_test(self._state.project, self._runs[request.path_params["id"]], **body.model_dump())
        self._state.revision += 1
        return as_json(saved)

    async def _evaluate(self, request: Request) -> Response:
        """An eval lasts as long as its request."""
        body = await body_of(request, _Eval)
        self._require(body.path)

        async def lines() -> AsyncIterator[str]:
            with self._runs.evaluating(body.path):
                yield json.dumps({"kind": "begun", "version": await self._analyst.saved_version(body.path)}) + "\n"
                worker = await self._state.workers.take()
                try:
                    async with aclosing(worker.ask("eval", body.model_dump())) as replies:
                        async for reply in replies:
                            yield json.dumps(reply) + "\n"
                finally:
                    worker.stop()

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    def _require(self, path: str) -> None:
        if self._state.folder.read(path) is None:
            raise Refusal(f"There is no file {path}.", 404)
