"""What each route does."""

import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager

from pydantic import JsonValue
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from agentc_runtime._core.streaming import StreamedRun
from agentc_runtime._runs.hosted import Hosted
from agentc_runtime._runs.records import Order, RunRecord
from agentc_runtime._runs.runs import NotWaiting, Runs, TooManyRuns, UnknownRun, Unreachable
from agentc_runtime._serving.bodies import expect_keys, order_from, read_object, written
from agentc_runtime._serving.callers import while_connected
from agentc_runtime._serving.event_stream import EventStream, event
from agentc_runtime._serving.refusals import Refusal, busy

LONGEST_WAIT = 60


class AgentRoutes:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs

    def all(self) -> list[Route]:
        handlers: list[tuple[str, str, Callable[[Hosted, Request], Awaitable[Response]]]] = [
            ("POST", "run", self._run),
            ("POST", "stream", self._stream),
            ("POST", "runs", self._start),
            ("GET", "runs/{id}", self._fetch),
            ("POST", "runs/{id}/cancel", self._cancel),
            ("POST", "runs/{id}/decisions", self._decide),
        ]
        return [
            Route(f"/agents/{{agent}}/{path}", self._endpoint(handler), methods=[method])
            for method, path, handler in handlers
        ]

    def _endpoint(
        self, handler: Callable[[Hosted, Request], Awaitable[Response]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if (hosted := self._runs.agents.get(request.path_params["agent"])) is None:
                raise Refusal(404, f"There is no agent '{request.path_params['agent']}'. /openapi.json lists them.")
            with _as_refusals():
                return await handler(hosted, request)

        return endpoint

    async def _run(self, hosted: Hosted, request: Request) -> Response:
        order = order_from(hosted, await _body(request))
        record = await while_connected(request.receive, hosted.carry_out(order))
        return JSONResponse(written(await self._runs.kept(order, record)))

    async def _stream(self, hosted: Hosted, request: Request) -> Response:
        return EventStream(self._events(hosted, order_from(hosted, await _body(request))))

    async def _start(self, hosted: Hosted, request: Request) -> Response:
        return JSONResponse(written(await self._runs.start(order_from(hosted, await _body(request)))), 202)

    async def _fetch(self, hosted: Hosted, request: Request) -> Response:
        wait = request.query_params.getlist("wait") or ["0"]
        if len(wait) > 1 or wait[0] not in map(str, range(LONGEST_WAIT + 1)):
            raise ValueError(f"'wait' is a whole number of seconds, from 0 to {LONGEST_WAIT}.")
        record = await self._own(hosted, request)
        is_under_way = record.status in ("queued", "running") and wait[0] != "0"
        return JSONResponse(written(await self._runs.get(record.id, int(wait[0])) if is_under_way else record))

    async def _cancel(self, hosted: Hosted, request: Request) -> Response:
        return JSONResponse(written(await self._runs.cancel((await self._own(hosted, request)).id)))

    async def _decide(self, hosted: Hosted, request: Request) -> Response:
        data = await _body(request)
        expect_keys(data, "decisions")
        if not isinstance(decisions := data["decisions"], dict):
            raise ValueError("'decisions' is an object, with a decision for each pending call by its id.")
        return JSONResponse(written(await self._runs.decide((await self._own(hosted, request)).id, decisions)), 202)

    async def _own(self, hosted: Hosted, request: Request) -> RunRecord:
        record = await self._runs.get(request.path_params["id"])
        if record.agent != hosted.name:
            raise UnknownRun("This agent has no run with this id.")
        return record

    async def _events(self, hosted: Hosted, order: Order) -> AsyncGenerator[str, None]:
        try:
            async with StreamedRun[object, object](hosted.steps(order)) as run:
                async for each in run:
                    yield event(each.kind, run.dump_event(each))
            record = hosted.ended(order, run.result)
        except Exception as error:
            record = hosted.ended(order, error)
        yield event("run", json.dumps(written(await self._runs.kept(order, record))))


async def _body(request: Request) -> dict[str, JsonValue]:
    return read_object(await request.body(), request.headers.get("content-type", ""))


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except UnknownRun as error:
        raise Refusal(404, str(error)) from None
    except NotWaiting as error:
        raise Refusal(409, str(error)) from None
    except TooManyRuns as error:
        raise busy(str(error)) from None
    except Unreachable as error:
        raise Refusal(503, str(error)) from None
    except ValueError as error:
        raise Refusal(422, str(error)) from None
