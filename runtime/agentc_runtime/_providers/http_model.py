"""What all HTTP adapters share: asking, streaming, retrying and continuing. A protocol supplies only its formats."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.exchange import DEFAULT_TIMEOUT, Exchange
from agentc_runtime._http.failures import Failure
from agentc_runtime._http.retries import with_retries
from agentc_runtime._messages.errors import ModelError
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse, Receipt
from agentc_runtime._providers.arguments import with_values_unquoted
from agentc_runtime._providers.endpoint_model import EndpointModel
from agentc_runtime._providers.unsupported import unsupported_features

Body: TypeAlias = dict[str, object]

_MOST_CONTINUATIONS = 10


class HttpModel(EndpointModel):
    """A protocol defines `_path`, `_body`, `_read` and `_assembler`.

    It may replace `_stream_path`, `_constant_headers`, `_key_headers`, `_recover`, `_continuation` and `_searches`.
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

    def _searches(self, reply: JsonObject) -> int:
        """How many web searches the reply is billed for."""
        return as_count(as_object(as_object(reply.get("usage")).get("server_tool_use")).get("web_search_requests"))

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
        if reason := next(unsupported_features(self.facts, messages, parameters), None):
            raise ModelError(f"{self.id} {reason}.")
        endpoint = self._endpoint()
        exchange = Exchange(endpoint, parameters.settings.get("timeout", DEFAULT_TIMEOUT), parameters.http_client)
        body = self._body(with_values_unquoted(messages, parameters.tools), parameters, stream=sink is not None)
        response = await with_retries(
            partial(self._attempt, exchange, body, parameters, sink),
            retries=parameters.http_retries,
            model_id=self.id,
            endpoint=endpoint,
            sink=sink,
        )
        return self._review(response, messages, body)

    def _review(self, response: ModelResponse, messages: Sequence[ModelMessage], body: Body) -> ModelResponse:
        """A last look at a response, beside the body that was sent in the end."""
        return response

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
            whole = _merged(body, extra) if (extra := parameters.settings.get("extra_body")) else body
            if sink is None:
                reply = await exchange.post(whole)
            else:
                sink.leg = leg
                reply = await exchange.stream(whole, self._assembler(sink, parameters), sink.flush)
            response = self._read(reply, parameters)
            billed = self._pricing.billed(response.usage, self._searches(reply))
            response = response._billed(billed, self._receipt(reply, exchange.reply_headers, response))
            so_far = response if so_far is None else _joined(so_far, response)
            if (rest := self._continuation(body, reply)) is None:
                return so_far
            body = rest
        raise Failure(f"paused its turn more than {_MOST_CONTINUATIONS} times")

    def _receipt(self, reply: JsonObject, headers: Mapping[str, str], response: ModelResponse) -> Receipt:
        is_full = False
        if response.finish_reason == "length":
            reasons = [reply.get("stop_reason"), reply.get("stopReason")]
            reasons += [choice.get("finish_reason") for choice in as_objects(reply.get("choices"))]
            is_full = "model_context_window_exceeded" in reasons or "model_length" in reasons
            is_full |= 0 < (self.facts.context_window or 0) <= response.usage.total_tokens
        return Receipt(
            as_text(reply.get("id") or reply.get("responseId")) or headers.get("x-amzn-requestid"),
            as_text(reply.get("model") or reply.get("modelVersion")) or None,
            is_full,
            as_text(reply.get("system_fingerprint")) or None,
        )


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
