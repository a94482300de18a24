import asyncio
import json
import subprocess
import sys
from decimal import Decimal

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes

from agentc_runtime import ModelError, ModelResponse, ToolError, Usage
from agentc_runtime.testing import ScriptedModel
from support.agents import call, final, make_agent
from support.examples import ROOT
from support.model_server import ModelServer, Reply, error_reply, tool_call


@pytest.fixture
def spans(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    # The API lets a process set its provider only once.
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    monkeypatch.delenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", raising=False)
    return exporter.get_finished_spans


def look_up(city: str):
    with trace.get_tracer("own").start_as_current_span("query"):
        return "private result"


def explode():
    raise RuntimeError("private reason")


def script():
    first = ModelResponse([call("look_up", city="private city")], usage=Usage(input_tokens=7, output_tokens=2))
    return ScriptedModel([first, final(1)])


async def drive(agent, how, stop_after=None):
    if how == "run":
        await agent.run("private prompt", model=script())
        return
    async with getattr(agent, how)("private prompt", model=script()) as run:
        seen = 0
        async for _ in run:
            assert not trace.get_current_span().is_recording()
            if (seen := seen + 1) == stop_after:
                break


@pytest.mark.parametrize("how", ["run", "iter", "stream"])
def test_spans_nest_and_hold_no_content(spans, how):
    asyncio.run(drive(make_agent(look_up, instructions=["private instructions"]), how))
    names = {span.context.span_id: span.name for span in spans()}
    assert [(span.name, span.parent and names[span.parent.span_id]) for span in spans()] == [
        ("chat scripted", "invoke_agent example"),
        ("query", "execute_tool look_up"),
        ("execute_tool look_up", "invoke_agent example"),
        ("chat scripted", "invoke_agent example"),
        ("invoke_agent example", None),
    ]
    assert (
        spans()[0].attributes["gen_ai.usage.input_tokens"] == spans()[-1].attributes["gen_ai.usage.input_tokens"] == 7
    )
    assert "private" not in "".join(span.to_json() for span in spans())


@pytest.mark.parametrize("how", ["iter", "stream"])
def test_leaving_early_ends_the_runs_span(spans, how):
    asyncio.run(drive(make_agent(look_up), how, stop_after=2))
    assert spans()[-1].name == "invoke_agent example"


def test_content_on_request_under_the_conventions_names(spans, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    agent = make_agent(look_up, instructions=["Be kind."], model_settings={"temperature": 0.0, "stop": ["END"]})
    asyncio.run(drive(agent, "stream"))
    _, _, tool, request, _ = (span.attributes for span in spans())
    assert json.loads(tool["gen_ai.tool.call.arguments"]) == {"city": "private city"}
    assert [message["role"] for message in json.loads(request["gen_ai.input.messages"])] == [
        "user",
        "assistant",
        "tool",
    ]
    assert json.loads(request["gen_ai.system_instructions"]) == [{"type": "text", "content": "Be kind."}]
    assert request["gen_ai.request.temperature"] == 0
    conventional = {value for name, value in vars(gen_ai_attributes).items() if name.startswith("GEN_AI_")}
    assert {name for span in spans() for name in span.attributes} <= conventional


def test_a_failure_is_marked_without_its_text(spans):
    with pytest.raises(ToolError):
        make_agent(explode).run_sync("Go", model=ScriptedModel([call("explode")]))
    assert [span.attributes.get("error.type") for span in spans()] == [None, "ToolError", "ToolError"]
    assert "private" not in "".join(span.to_json() for span in spans())


def test_opentelemetry_is_not_loaded_without_a_provider():
    program = (
        "import sys; from agentc_runtime.testing import ScriptedModel; from support.agents import final, make_agent\n"
        "make_agent().run_sync('Go', model=ScriptedModel([final(1)])); print('opentelemetry' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT / "tests", capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr


def test_a_request_and_a_run_have_their_cost_if_it_is_known(spans):
    priced = ModelResponse([final(1)], usage=Usage(input_tokens=7, cost=Decimal("0.25")))
    for reply in (priced, final(1)):
        make_agent().run_sync("Hi", model=ScriptedModel([reply]))
    assert [span.attributes.get("agentc.usage.cost") for span in spans()] == [0.25, 0.25, None, None]


def test_a_span_has_bedrocks_id_for_the_request(spans, monkeypatch):
    reply = {"output": {"message": {"content": [{"toolUse": {"toolUseId": "t", "name": "look_up", "input": {}}}]}}}
    with ModelServer(Reply(reply, headers={"x-amzn-RequestId": "request-1"}), default=error_reply(400)) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
        monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "key")
        with pytest.raises(ModelError):
            asyncio.run(make_agent(look_up).run("Hi", model="bedrock:m"))
    assert spans()[0].attributes["gen_ai.response.id"] == "request-1"


def test_a_span_has_the_hosts_own_name_and_id_for_the_reply(spans, monkeypatch):
    reply = {"id": "reply-1", "model": "m-2030", "choices": [{"message": {"tool_calls": [tool_call("look_up")]}}]}
    with ModelServer(Reply(reply), default=error_reply(400)) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        with pytest.raises(ModelError):
            asyncio.run(make_agent(look_up).run("Hi", model="ollama:m"))
    found = spans()[0].attributes
    assert (found["gen_ai.response.id"], found["gen_ai.response.model"]) == ("reply-1", "m-2030")
