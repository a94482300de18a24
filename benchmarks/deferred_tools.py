"""The first request of an agent with 300 deferred tools, beside the same agent with all of them visible.

Each model's host is a server on loopback that keeps the first request. A scripted model then searches for each tool in
other words than its name, and calls the first result.
"""

import importlib
import itertools
import json
import os
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from agentc_compiler.build import build
from agentc_compiler.project.layout import Project
from agentc_runtime import AgentError, ToolCallPart
from agentc_runtime.testing import FunctionModel

VERBS = {"get": "Fetch", "create": "Add", "update": "Change", "delete": "Remove", "export": "Download"}
AREAS = ["sales", "support", "warehouse", "payroll", "marketing", "legal"]
THINGS = ["invoice", "contract", "ticket", "report", "contact", "schedule", "budget", "policy", "shipment", "note"]
TOOLS = list(itertools.product(VERBS, AREAS, THINGS))
MODELS = ["openai-chat:gpt-4.1", "openai:gpt-5.6-terra", "google:gemini-3-pro", "anthropic:claude-sonnet-5-5"]


def spec(*, deferred):
    tools = {
        f"{verb}_{area}_{thing}": {
            "description": f"{VERBS[verb]} one {thing} of the {area} team.",
            "params": {"id": {"type": "string", "description": f"The {thing}'s id."}},
            "external": True,
            "defer_loading": deferred,
        }
        for verb, area, thing in TOOLS
    }
    return json.dumps({"model": "ollama:qwen3", "instructions": "Help the office.", "tools": tools}, indent=1)


class Host(BaseHTTPRequestHandler):
    last_size = 0

    def do_POST(self):
        Host.last_size = len(self.rfile.read(int(self.headers["content-length"])))
        self.send_error(400)

    def log_message(self, *args):
        pass


def first_request_size(agent, model):
    with suppress(AgentError):
        agent.run_sync("Remove the legal team's contract 7.", model=model)
    return Host.last_size


def finds_and_calls(agent, verb, area, thing):
    def reply(messages, parameters):
        if len(messages) == 1:
            plural = f"{thing[:-1]}ies" if thing.endswith("y") else f"{thing}s"
            return ToolCallPart("search_tools", {"query": f"{VERBS[verb].lower()} {plural} in {area}"})
        return ToolCallPart(messages[-1].parts[0].content[0]["name"], {"id": "7"})

    return agent.run_sync("Go.", model=FunctionModel(reply)).pending[0].tool_name == f"{verb}_{area}_{thing}"


def measure(folder):
    (folder / "agents").mkdir()
    for name in ("deferred", "visible"):
        (folder / f"agents/{name}.yaml").write_text(spec(deferred=name == "deferred"))
    assert build(Project(folder, "agents", "measured"), with_mypy=False).diagnostics == []
    sys.path.insert(0, str(folder))
    deferred, visible = (importlib.import_module(f"measured.{name}").agent for name in ("deferred", "visible"))
    with HTTPServer(("127.0.0.1", 0), Host) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            os.environ[variable] = f"http://127.0.0.1:{host.server_port}"
        sizes = {model: [first_request_size(agent, model) for agent in (deferred, visible)] for model in MODELS}
        host.shutdown()
    return {"bytes": sizes, "tools": len(TOOLS), "found": sum(finds_and_calls(deferred, *tool) for tool in TOOLS)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(measure(Path(name).resolve()), indent=1))
