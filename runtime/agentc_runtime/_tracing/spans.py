"""The spans of a run, as the GenAI semantic conventions name them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from functools import cached_property

from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind, StatusCode
from opentelemetry.util.types import AttributeValue
from pydantic import JsonValue

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._messages.model import Model, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse, ToolCallPart
from agentc_runtime._messages.usage import Usage
from agentc_runtime._tracing import content

_CONTENT_ENV = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_CONTENT_ON = ("true", "span_only", "span_and_event")
_PROVIDERS = {
    "openai-chat": "openai",
    "google": "gcp.gemini",
    "azure": "azure.ai.openai",
    "azure-responses": "azure.ai.openai",
    "bedrock": "aws.bedrock",
    "vertex": "gcp.vertex_ai",
    "mistral": "mistral_ai",
}

Attributes = Mapping[str, AttributeValue | None]


class RunTracer:
    def __init__(self, name: str, run: Run[object, object]) -> None:
        self._name = name
        self._run = run
        self._tracer = trace.get_tracer("agentc")
        self._with_content = os.environ.get(_CONTENT_ENV, "").strip().lower() in _CONTENT_ON
        self._open = False
        self._before = run.state.usage if run.earlier_holders else Usage()
        """What the agents before a handoff have used."""

    @cached_property
    def _span(self) -> Span:
        self._open = True
        if self._run.state.workflow:
            return self._start("invoke_workflow", self._name, {"workflow.name": self._name})
        attributes = {"agent.name": self._name, "request.model": self._run.model.name}
        return self._start("invoke_agent", self._name, attributes | _provider(self._run.model))

    def node(self) -> AbstractContextManager[object]:
        return trace.use_span(self._span, record_exception=False, set_status_on_exception=False)

    def end(self, error: BaseException | None) -> None:
        if not self._open:
            return
        self._open = False
        state, description = self._run.state, self._run.config.description
        counts = (each.name for each in fields(Usage))
        attributes = _tokens(Usage(**{n: getattr(state.usage, n) - getattr(self._before, n) for n in counts}))
        # A template may put deps into the description, which makes it content.
        if isinstance(description, str) or (self._with_content and not error):
            attributes["agent.description"] = RunContext(self._run).description
        if self._with_content:
            attributes |= content.of_run(state.messages[state.first_new_message :])
        self._span.set_attributes(_named(attributes))
        _record_cost(self._span, state.usage, self._before)
        self._close(self._span, error)

    @contextmanager
    def request(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, *, streamed: bool
    ) -> Iterator[Callable[[ModelResponse], None]]:
        settings = parameters.settings
        attributes: dict[str, AttributeValue | None] = {
            **_provider(model),
            "request.model": model.name,
            "request.stream": streamed or None,
            "request.temperature": settings.get("temperature"),
            "request.top_p": settings.get("top_p"),
            "request.max_tokens": settings.get("max_tokens"),
            "request.seed": settings.get("seed"),
            "request.stop_sequences": settings.get("stop"),
            "output.type": "json" if parameters.output_schema else None,
        }
        if self._with_content:
            attributes |= content.of_request(messages, parameters)
        is_gemini = model.provider == "google" or (model.provider == "vertex" and not model.name.startswith("claude-"))
        operation = "generate_content" if is_gemini else "chat"
        span = self._start(operation, model.name, attributes, SpanKind.CLIENT)

        def record(response: ModelResponse) -> None:
            reasons = [response.finish_reason] if response.finish_reason else None
            found = _tokens(response.usage) | {
                "response.model": (response._receipt and response._receipt.model) or response.model_name,
                "response.id": response._receipt.id if response._receipt else None,
                "response.finish_reasons": reasons,
            }
            span.set_attributes(_named(found | (content.of_response(response) if self._with_content else {})))
            _record_cost(span, Usage()._plus(response.usage, requests=1), Usage())

        with self._current(span):
            yield record

    @contextmanager
    def tool(self, call: ToolCallPart, description: str | None) -> Iterator[Callable[[JsonValue], None]]:
        attributes = {
            "tool.name": call.tool_name,
            "tool.type": "function",
            "tool.description": description or None,
            "tool.call.id": call.tool_call_id,
            "tool.call.arguments": call.args_as_json() if self._with_content else None,
        }
        span = self._start("execute_tool", call.tool_name, attributes)

        def record(result: JsonValue) -> None:
            if self._with_content:
                span.set_attribute("gen_ai.tool.call.result", content.as_json(result))

        with self._current(span):
            yield record

    def step(self, name: str, kind: str, path: str) -> AbstractContextManager[object]:
        attributes = {"agentc.step.kind": kind, "agentc.step.path": path}
        return self._current(self._tracer.start_span(f"step {name}", attributes=attributes))

    def _start(self, operation: str, subject: str, attributes: Attributes, kind: SpanKind = SpanKind.INTERNAL) -> Span:
        common = {"operation.name": operation, "conversation.id": self._run.state.conversation_id}
        return self._tracer.start_span(f"{operation} {subject}", kind=kind, attributes=_named({**common, **attributes}))

    @contextmanager
    def _current(self, span: Span) -> Iterator[None]:
        try:
            with trace.use_span(span, record_exception=False, set_status_on_exception=False):
                yield
        except BaseException as error:
            self._close(span, error)
            raise
        self._close(span, None)

    def _close(self, span: Span, error: BaseException | None) -> None:
        if isinstance(error, Exception):
            span.set_attribute("error.type", type(error).__name__)
            # An error's message often quotes a prompt, an argument or an output.
            span.set_status(StatusCode.ERROR, str(error) if self._with_content else None)
        span.end()


def _provider(model: Model) -> dict[str, str]:
    return {"provider.name": _PROVIDERS.get(model.provider, model.provider)}


def _tokens(usage: Usage) -> dict[str, AttributeValue | None]:
    return {
        "usage.input_tokens": usage.input_tokens,
        "usage.output_tokens": usage.output_tokens,
        "usage.cache_read.input_tokens": usage.cache_read_tokens or None,
        "usage.cache_creation.input_tokens": usage.cache_write_tokens or None,
    }


def _record_cost(span: Span, usage: Usage, before: Usage) -> None:
    """The conventions have no name for it. A span that nobody keeps does not load the price list."""
    if span.is_recording() and usage.cost is not None and before.cost is not None:
        span.set_attribute("agentc.usage.cost", float(usage.cost - before.cost))


def _named(attributes: Attributes) -> dict[str, AttributeValue]:
    return {f"gen_ai.{name}": value for name, value in attributes.items() if value is not None}
