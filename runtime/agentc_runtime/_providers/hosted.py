"""What all HTTP adapters share: asking, streaming, retrying and continuing. A protocol supplies only its formats."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from agentc_runtime._core.errors import ModelError
from agentc_runtime._core.messages import ModelMessage, ModelResponse
from agentc_runtime._core.model import ReplySink, RequestParameters
from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.exchange import DEFAULT_TIMEOUT, Exchange
from agentc_runtime._http.failures import Failure
from agentc_runtime._http.retries import with_retries
from agentc_runtime._providers.addressed import AddressedModel
from agentc_runtime._providers.obstacles import obstacles

Body: TypeAlias = dict[str, object]

_MOST_CONTINUATIONS = 10


class HostedModel(AddressedModel):
    """A protocol defines `_path`, `_body`, `_read` and `_assembler`.

    It may also replace `_stream_path`, `_constant_headers`, `_key_headers`, `_recover` and `_continuation`.
    """

    @abstractmethod
    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        """The request, without `extra_body`."""

    @abstractmethod
    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        """Read a whole reply, sent as one or assembled from a stream, or raise a `Failure`."""

    @abstractmethod
    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        """A new assembler, for one streamed reply."""

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> ModelResponse | bool:
        """React to a failure with a response in its place, or change `body` and return True to send it at once.

        That costs no retry, so a change must not apply twice. False leaves the failure to the transport retries.
        """
        return False

    def _continuation(self, body: Body, reply: JsonObject) -> Body | None:
        """If the model paused its turn, a new body that asks for the rest. The replies are joined into one."""
        return None

    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        return await self._ask(messages, parameters, None)

    async def stream(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink
    ) -> ModelResponse:
        return await self._ask(messages, parameters, sink)

    async def _ask(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        # As a `ModelError`, so that the next model in the list gets its turn.
        if obstacle := next(obstacles(self.facts, messages, parameters), None):
            raise ModelError(f"{self.id} {obstacle}.")
        endpoint = self._endpoint()
        exchange = Exchange(endpoint, parameters.settings.get("timeout", DEFAULT_TIMEOUT), parameters.http_client)
        body = self._body(messages, parameters, stream=sink is not None)
        return await with_retries(
            lambda: self._attempt(exchange, body, parameters, sink),
            retries=parameters.http_retries,
            model_id=self.id,
            endpoint=endpoint,
            sink=sink,
        )

    async def _attempt(
        self, exchange: Exchange, body: Body, parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        while True:
            watched = None if sink is None else _TurnSink(sink)
            try:
                return await self._turn(exchange, body, parameters, watched)
            except Failure as failure:
                recovery = self._recover(body, failure, parameters)
                if recovery is False:
                    raise
                if watched is not None and watched.told:
                    watched.restart(f"{self.id} {failure.reason}")
                if isinstance(recovery, ModelResponse):
                    return recovery

    async def _turn(
        self, exchange: Exchange, body: Body, parameters: RequestParameters, sink: "_TurnSink | None"
    ) -> ModelResponse:
        so_far: ModelResponse | None = None
        for leg in range(_MOST_CONTINUATIONS + 1):
            whole = _merged(body, parameters.settings.get("extra_body", {}))
            if sink is None:
                reply = await exchange.post(whole)
            else:
                sink.leg = leg
                reply = await exchange.stream(whole, self._assembler(sink, parameters), sink.flush)
            response = self._read(reply, parameters)
            so_far = response if so_far is None else _joined(so_far, response)
            if (rest := self._continuation(body, reply)) is None:
                return so_far
            body = rest
        raise Failure(f"paused its turn more than {_MOST_CONTINUATIONS} times")


@dataclass(slots=True)
class _TurnSink:
    """Keeps apart the keys of the replies that make up one turn, and knows whether anything was told."""

    sink: ReplySink
    leg: int = 0
    told: bool = False

    def text(self, key: Hashable, delta: str) -> None:
        self.sink.text(self._own(key), delta)

    def thinking(self, key: Hashable, delta: str) -> None:
        self.sink.thinking(self._own(key), delta)

    def tool_call(self, key: Hashable, delta: str, *, name: str = "", call_id: str = "") -> None:
        self.sink.tool_call(self._own(key), delta, name=name, call_id=call_id)

    def restart(self, reason: str) -> None:
        self.sink.restart(reason)

    async def flush(self) -> None:
        await self.sink.flush()

    def _own(self, key: Hashable) -> Hashable:
        self.told = True
        return (self.leg, key) if self.leg else key


def _joined(start: ModelResponse, rest: ModelResponse) -> ModelResponse:
    return replace(rest, parts=[*start.parts, *rest.parts], usage=start.usage + rest.usage)


def _merged(body: Mapping[str, object], extra: Mapping[str, object]) -> Body:
    """Objects are merged, unless the extra one names another `type`. Anything else is replaced."""
    whole = dict(body)
    for name, value in extra.items():
        ours = whole.get(name)
        if isinstance(ours, Mapping) and isinstance(value, Mapping) and value.get("type") in (None, ours.get("type")):
            whole[name] = _merged(ours, value)
        else:
            whole[name] = value
    return whole
