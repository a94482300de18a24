"""What each route does."""

import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, TypeAlias

from pydantic import JsonValue
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agentc_runtime._host.console.view import view
from agentc_runtime._host.runs.conversations import ConversationBusy, UnknownConversation
from agentc_runtime._host.runs.records import UNDER_WAY, Job, RunRecord
from agentc_runtime._host.runs.runs import NO_SUCH_RUN, Attended, NotWaiting, Runs, TooManyRuns, UnknownRun, Unreachable
from agentc_runtime._host.runs.served_agent import ServedAgent
from agentc_runtime._host.serving.bodies import expect_keys, job_from, read_object, written, written_conversation
from agentc_runtime._host.serving.connection import while_connected
from agentc_runtime._host.serving.event_stream import EventStream, event
from agentc_runtime._host.serving.queries import OF_LISTS, OF_TOTALS, read_filters
from agentc_runtime._host.serving.refusals import Refusal, busy
from agentc_runtime._host.serving.rights import GuardedRoute, caller_of, expect_agent
from agentc_runtime._host.serving.settings import Right
from agentc_runtime._messages.cost import cost_text

LONGEST_WAIT = 60
_Handler: TypeAlias = Callable[[ServedAgent, Request], Awaitable[Response]]


class AgentRoutes:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs

    def all(self) -> list[GuardedRoute]:
        handlers: list[tuple[str, str, _Handler, tuple[Right, ...]]] = [
            ("POST", "run", self._run, ("run",)),
            ("POST", "stream", self._stream, ("run",)),
            ("POST", "runs", self._start, ("run",)),
            ("GET", "runs/{id}", self._fetch, ("run", "read")),
            ("GET", "runs/{id}/view", self._view, ("run", "read")),
            ("POST", "runs/{id}/cancel", self._cancel, ("run",)),
            ("POST", "runs/{id}/decisions", self._decide, ("decide",)),
            ("POST", "conversations", self._new_conversation, ("run",)),
            ("GET", "conversations/{id}", self._conversation, ("run",)),
            ("DELETE", "conversations/{id}", self._delete_conversation, ("run",)),
        ]
        return [
            GuardedRoute("GET", "/runs", self._list, needs=("read",)),
            GuardedRoute("GET", "/runs/totals", self._totals, needs=("read",)),
            *(
                GuardedRoute(method, f"/agents/{{agent}}/{path}", self._endpoint(handler), needs=needs)
                for method, path, handler, needs in handlers
            ),
        ]

    def _endpoint(self, handler: _Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if (served := self._runs.agents.get(request.path_params["agent"])) is None:
                raise Refusal(404, f"There is no agent '{request.path_params['agent']}'. /openapi.json lists them.")
            with _as_refusals():
                return await handler(served, request)

        return endpoint

    async def _list(self, request: Request) -> Response:
        with _as_refusals():
            return JSONResponse((await self._runs.list(**_filters(request, OF_LISTS))).as_json())

    async def _totals(self, request: Request) -> Response:
        with _as_refusals():
            totals = await self._runs.totals(**_filters(request, OF_TOTALS))
        rows = [vars(each) | {"day": each.day.isoformat(), "cost": cost_text(each.cost)} for each in totals]
        return JSONResponse({"totals": rows})

    async def _run(self, served: ServedAgent, request: Request) -> Response:
        run = await self._runs.attend(await self._job(served, request), _caller(request))
        try:
            return JSONResponse(written(await while_connected(request.receive, run.run())))
        finally:
            run.leave()

    async def _stream(self, served: ServedAgent, request: Request) -> Response:
        run = await self._runs.attend(await self._job(served, request), _caller(request))
        return EventStream(_events(run), run.leave)

    async def _start(self, served: ServedAgent, request: Request) -> Response:
        return JSONResponse(written(await self._runs.start(await self._job(served, request), _caller(request))), 202)

    async def _job(self, served: ServedAgent, request: Request) -> Job:
        data = await _body(request)
        if "conversation" not in data:
            return job_from(served, data, caller_of(request))
        if not isinstance(conversation_id := data["conversation"], str):
            raise ValueError("'conversation' is the id of a stored conversation.")
        stored = await self._runs.conversation(served.name, conversation_id, _caller(request))
        if stored.is_busy:
            raise ConversationBusy
        return job_from(served, data, caller_of(request), stored=stored)

    async def _new_conversation(self, served: ServedAgent, request: Request) -> Response:
        if await request.body() and await _body(request):
            raise ValueError("A new conversation takes no keys.")
        return JSONResponse(written_conversation(await self._runs.new_conversation(served.name, _caller(request))), 201)

    async def _conversation(self, served: ServedAgent, request: Request) -> Response:
        stored = await self._runs.conversation(served.name, request.path_params["id"], _caller(request))
        return JSONResponse(written_conversation(stored))

    async def _delete_conversation(self, served: ServedAgent, request: Request) -> Response:
        await self._runs.delete_conversation(served.name, request.path_params["id"], _caller(request))
        return Response(status_code=204)

    async def _fetch(self, served: ServedAgent, request: Request) -> Response:
        wait = request.query_params.getlist("wait") or ["0"]
        if len(wait) > 1 or wait[0] not in map(str, range(LONGEST_WAIT + 1)):
            raise ValueError(f"'wait' is a whole number of seconds, from 0 to {LONGEST_WAIT}.")
        record = await self._readable(served, request)
        is_under_way = record.status in UNDER_WAY and wait[0] != "0"
        return JSONResponse(written(await self._runs.get(record.id, int(wait[0])) if is_under_way else record))

    async def _view(self, served: ServedAgent, request: Request) -> Response:
        run = await self._readable(served, request)
        return JSONResponse(view(served, run, with_inner="read" in caller_of(request).can))

    async def _cancel(self, served: ServedAgent, request: Request) -> Response:
        run = await self._readable(served, request)
        if not caller_of(request).may_cancel(run.caller):
            raise Refusal(403, "Cancelling someone else's run needs all three rights.")
        return JSONResponse(written(await self._runs.cancel(run.id)))

    async def _decide(self, served: ServedAgent, request: Request) -> Response:
        data = await _body(request)
        expect_keys(data, "decisions")
        if not isinstance(decisions := data["decisions"], dict):
            raise ValueError("'decisions' is an object, with a decision for each pending call by its id.")
        run = await self._named(served, request)
        return JSONResponse(written(await self._runs.decide(run.id, decisions, _caller(request))), 202)

    async def _named(self, served: ServedAgent, request: Request) -> RunRecord:
        record = await self._runs.get(request.path_params["id"])
        if record.agent != served.name:
            raise UnknownRun(NO_SUCH_RUN)
        return record

    async def _readable(self, served: ServedAgent, request: Request) -> RunRecord:
        record = await self._named(served, request)
        if not caller_of(request).may_read(record.caller):
            raise UnknownRun(NO_SUCH_RUN)
        return record


def _caller(request: Request) -> str | None:
    return caller_of(request).name


def _filters(request: Request, known: Collection[str]) -> dict[str, Any]:
    filters, caller = read_filters(request.query_params, known), caller_of(request)
    for agent in filters.get("agents", ()):
        expect_agent(caller, agent)
    return {"agents": caller.agents, **filters}


async def _events(run: Attended) -> AsyncGenerator[str, None]:
    async with aclosing(run.driver.events()) as events:
        async for each in events:
            yield event(each.kind, run.driver.dump_event(each))
    yield event("run", json.dumps(written(await run.finish())))


async def _body(request: Request) -> dict[str, JsonValue]:
    return read_object(await request.body(), request.headers.get("content-type", ""))


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except (UnknownRun, UnknownConversation) as error:
        raise Refusal(404, str(error)) from None
    except (NotWaiting, ConversationBusy) as error:
        raise Refusal(409, str(error)) from None
    except TooManyRuns as error:
        raise busy(str(error)) from None
    except Unreachable as error:
        raise Refusal(503, str(error)) from None
    except ValueError as error:
        raise Refusal(422, str(error)) from None
