"""The requests that the page makes."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from agentc_compiler.load.limits import MAX_FILE_BYTES
from agentc_compiler.playground.analysis import analyse
from agentc_compiler.playground.bench import Bench
from agentc_compiler.playground.refusal import Refusal

BodyT = TypeVar("BodyT", bound=BaseModel)


class _Text(BaseModel):
    path: str
    text: str
    version: str | None = None


class _Drafts(BaseModel):
    drafts: dict[str, str] = {}


class _Arguments(BaseModel):
    path: str
    prompt: str | None = None
    input_json: str = "{}"
    deps_json: str = "{}"
    model: str | None = None


class _Preview(_Drafts, _Arguments):
    pass


class _Answer(BaseModel):
    choice: Literal["approve", "deny", "return"]
    text: str = ""


class _Answers(BaseModel):
    answers: dict[str, _Answer]


class _Test(BaseModel):
    name: str


class Api:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._compiling = asyncio.Lock()
        self.routes = [
            Route("/project", self._project),
            Route("/file", self._read),
            Route("/file", self._write, methods=["PUT"]),
            Route("/copy", self._set_aside, methods=["POST"]),
            Route("/analysis", self._analyse, methods=["POST"]),
            Route("/preview", self._preview, methods=["POST"]),
            Route("/runs/{id}", self._start, methods=["PUT"]),
            Route("/runs/{id}", self._stop, methods=["DELETE"]),
            Route("/runs/{id}/answers", self._resume, methods=["POST"]),
            Route("/runs/{id}/test", self._save_test, methods=["POST"]),
        ]

    async def _project(self, request: Request) -> Response:
        bench, project = self._bench, self._bench.project
        paths = (path for path in bench.folder.paths() if not path.startswith(f"{project.specs}/_recordings/"))
        files = [{"path": path, "agent": project.is_agent(path)} for path in paths]
        about = {"name": project.root.name, "specs": project.specs, "model": bench.model}
        return as_json({**about, "revision": bench.revision, "files": files})

    async def _read(self, request: Request) -> Response:
        document = self._bench.folder.read(request.query_params.get("path", ""))
        return as_json(document and asdict(document))

    async def _write(self, request: Request) -> Response:
        body = await _body(request, _Text)
        version = self._bench.folder.write(body.path, body.text, body.version)
        self._bench.revision += 1
        return as_json({"version": version})

    async def _set_aside(self, request: Request) -> Response:
        body = await _body(request, _Text)
        return as_json({"path": self._bench.folder.set_aside(body.path, body.text)})

    async def _analyse(self, request: Request) -> Response:
        drafts = self._checked(await _body(request, _Drafts)).drafts
        async with self._compiling:
            return as_json(await asyncio.to_thread(analyse, self._bench.project, drafts))

    async def _preview(self, request: Request) -> Response:
        return as_json(await self._bench.preview(self._checked(await _body(request, _Preview)).model_dump()))

    async def _start(self, request: Request) -> Response:
        body = await _body(request, _Arguments)
        run = await self._bench.new_run(request.path_params["id"], body.path)
        return _streamed(run.worker.ask("start", body.model_dump()))

    async def _resume(self, request: Request) -> Response:
        body = await _body(request, _Answers)
        return _streamed(self._bench.run(request.path_params["id"]).worker.ask("resume", body.model_dump()))

    async def _stop(self, request: Request) -> Response:
        self._bench.stop(request.path_params["id"])
        return as_json({})

    async def _save_test(self, request: Request) -> Response:
        name = (await _body(request, _Test)).name
        return as_json({"recording": await self._bench.save_test(request.path_params["id"], name)})

    def _checked(self, body: _Drafts) -> _Drafts:
        for path, text in body.drafts.items():
            self._bench.folder.locate(path)
            if len(text.encode()) > MAX_FILE_BYTES:
                raise Refusal(f"{path} is larger than {MAX_FILE_BYTES:,} bytes.", 413)
        return body


def as_json(data: object, status: int = 200) -> Response:
    """In ASCII, since a model's text may hold half of a surrogate pair."""
    return Response(json.dumps(data), status, media_type="application/json")


async def _body(request: Request, shape: type[BodyT]) -> BodyT:
    try:
        return shape.model_validate_json(await request.body())
    except ValidationError as error:
        first = error.errors()[0]  # Without the value, which may be a secret.
        raise Refusal(f"The request is malformed: {' '.join([*map(str, first['loc']), first['msg']])}.") from None


def _streamed(replies: AsyncGenerator[dict[str, object]]) -> Response:
    async def lines() -> AsyncIterator[str]:
        async with aclosing(replies):
            async for reply in replies:
                yield json.dumps(reply) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")
