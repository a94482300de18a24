"""The requests that read, check and write the files of the project."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from uuid import uuid4

from pydantic import BaseModel, NonNegativeInt
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from agentc_commands.playground.analysis import Analyst
from agentc_commands.playground.assistance import completions, hover
from agentc_commands.playground.messages import Drafts, as_json, body_of
from agentc_commands.playground.positions import text_before
from agentc_commands.playground.state import ServerState
from agentc_compiler.analysis import Analysis


class _Text(BaseModel):
    path: str
    text: str
    version: str | None = None


class _Copy(BaseModel):
    path: str
    text: str | None = None


class _Overview(Drafts):
    agent: str | None = None


class _Cursor(Drafts):
    path: str
    text: str
    offset: NonNegativeInt


class FileRoutes:
    def __init__(self, state: ServerState, analyst: Analyst) -> None:
        self._state = state
        self._analyst = analyst
        self._start = uuid4().hex
        self.routes = [
            Route("/project", self._project),
            Route("/file", self._read),
            Route("/file", self._write, methods=["PUT"]),
            Route("/copy", self._set_aside, methods=["POST"]),
            Route("/analysis", self._analyse, methods=["POST"]),
            Route("/completions", partial(self._assist, completions), methods=["POST"]),
            Route("/hover", partial(self._assist, hover), methods=["POST"]),
        ]

    async def _project(self, request: Request) -> Response:
        state, project = self._state, self._state.project
        paths = (path for path in state.folder.paths() if not path.startswith(f"{project.specs}/_recordings/"))
        return as_json(
            {
                "id": hashlib.sha256(os.fsencode(project.root)).hexdigest(),
                "name": project.root.name,
                "specs": project.specs,
                "model": state.model,
                "revision": f"{self._start}-{state.revision}",  # The count begins again at each start.
                "files": [{"path": path, "agent": project.is_agent(path)} for path in paths],
            }
        )

    async def _read(self, request: Request) -> Response:
        document = self._state.folder.read(request.query_params.get("path", ""))
        return as_json(document and asdict(document))

    async def _write(self, request: Request) -> Response:
        body = await body_of(request, _Text)
        version = self._state.folder.write(body.path, body.text, body.version)
        self._state.revision += 1
        return as_json({"version": version})

    async def _set_aside(self, request: Request) -> Response:
        body = await body_of(request, _Copy)
        path, version = self._state.folder.set_aside(body.path, body.text)
        return as_json({"path": path, "version": version})

    async def _analyse(self, request: Request) -> Response:
        body = await body_of(request, _Overview)
        body.check(self._state.folder)
        return as_json(await self._analyst.overview(self._state.project, body.drafts, body.agent))

    async def _assist(self, answer: Callable[[Analysis, str, str], object], request: Request) -> Response:
        body = await body_of(request, _Cursor)
        body.drafts[body.path] = body.text
        body.check(self._state.folder)
        before = text_before(body.text, body.offset)
        return as_json(await self._analyst.ask(body.drafts, lambda analysis: answer(analysis, body.path, before)))
