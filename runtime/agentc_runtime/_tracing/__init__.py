"""OpenTelemetry spans, for an application that has set a tracer provider."""

import sys
from typing import TYPE_CHECKING

from agentc_runtime._agent.definition.observer import Observer

if TYPE_CHECKING:
    from agentc_runtime._agent.loop.run import Run


def observer_for(name: str, run: "Run[object, object]") -> Observer | None:
    # Whoever set a provider has imported the API, so other applications never load it.
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None or isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider):
        return None
    from agentc_runtime._tracing.spans import RunTracer

    return RunTracer(name, run)
