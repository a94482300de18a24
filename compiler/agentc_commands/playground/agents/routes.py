"""The requests that make, rename and delete agents."""

from dataclasses import replace

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from agentc_commands.playground.agents.creating import create
from agentc_commands.playground.agents.deleting import delete, restore, users
from agentc_commands.playground.agents.renaming import Renaming
from agentc_commands.playground.analysis import Analyst
from agentc_commands.playground.messages import Drafts, as_json, body_of
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.state import ServerState
from agentc_compiler.project.tree import FileTree


class _New(Drafts):
    name: str
    model: str


class _Agent(Drafts):
    path: str


class _Rename(BaseModel):
    path: str
    name: str
    accepted: list[str] = []
    """What the user has been told will break."""


class _Restore(BaseModel):
    path: str
    kept_in: str


class AgentRoutes:
    def __init__(self, state: ServerState, analyst: Analyst) -> None:
        self._state = state
        self._analyst = analyst
        self.routes = [
            Route("/agents/create", self._create, methods=["POST"]),
            Route("/agents/rename", self._rename, methods=["POST"]),
            Route("/agents/users", self._users, methods=["POST"]),
            Route("/agents/delete", self._delete, methods=["POST"]),
            Route("/agents/restore", self._restore, methods=["POST"]),
        ]

    async def _create(self, request: Request) -> Response:
        body, project = await body_of(request, _New), self._state.project
        body.check(self._state.folder)
        with_drafts = replace(project, overlay=FileTree(project.root, body.drafts))
        path = create(with_drafts, body.name, body.model)
        self._state.runs.forget(path)
        return self._changed({"path": path})

    async def _rename(self, request: Request) -> Response:
        body, project = await body_of(request, _Rename), self._state.project
        self._check(body.path)
        renaming = await self._analyst.ask({}, lambda analysis: Renaming(project, analysis, body.path, body.name))
        for path in (body.path, renaming.path):  # Only now, since a run may have begun meanwhile.
            self._state.runs.check_idle(path)
        if not set(renaming.breaks) <= set(body.accepted):
            return as_json({"breaks": renaming.breaks})
        renaming.apply()
        self._state.runs.rename(body.path, renaming.path)
        return self._changed({"path": renaming.path, "changed": renaming.changed})

    async def _users(self, request: Request) -> Response:
        body, project = await body_of(request, _Agent), self._state.project
        body.check(self._state.folder)
        self._check(body.path)
        self._state.runs.check_idle(body.path)
        return as_json(await self._analyst.ask(body.drafts, lambda analysis: users(analysis, project, body.path)))

    async def _delete(self, request: Request) -> Response:
        body = await body_of(request, _Agent)
        self._check(body.path)
        self._state.runs.check_idle(body.path)
        return self._changed({"kept_in": delete(self._state.project, body.path)})

    async def _restore(self, request: Request) -> Response:
        body = await body_of(request, _Restore)
        self._state.folder.locate(body.path)
        restore(self._state.project, body.path, body.kept_in)
        return self._changed({})

    def _check(self, path: str) -> None:
        if not (self._state.folder.locate(path).is_file() and self._state.project.is_agent(path)):
            raise Refusal(f"There is no agent in {path}.", 404)

    def _changed(self, reply: dict[str, object]) -> Response:
        self._state.revision += 1
        return as_json(reply)
