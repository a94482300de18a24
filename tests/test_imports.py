"""The import rules that a list of forbidden modules cannot state. The others are in .importlinter."""

import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter

import grimp
import pytest

from support.examples import ROOT
from support.model_server import ModelServer, chat_reply

PACKAGES = ("agentc_commands", "agentc_compiler", "agentc_runtime")
PYDANTIC = {"pydantic", "pydantic_core", "typing_extensions"}

RUN_AN_AGENT = """
import sys

from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel
from generated.order_support import Deps, agent

model = ScriptedModel([
    ToolCallPart("list_orders"),
    ToolCallPart("final_result", {"reply": "You have two orders.", "needs_person": False}),
])
result = agent.run_sync("What did I order?", deps=Deps(customer_id="ada", customer_name="Ada"), model=model)
assert result.usage.tool_calls == 1
print(*{name.partition(".")[0] for name in sys.modules})
"""


@cache
def imports():
    """Those for type checkers and those inside functions too."""
    return grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)


def below(*packages):
    return {name for package in packages for name in (package, *imports().find_descendants(package))}


@pytest.mark.parametrize(
    "folders", [["_graph"], ["_graph", "_values", "_messages", "_agent", "_workflow"]], ids="+".join
)
def test_the_graphs_import_only_pydantic_and_the_standard_library(folders):
    # The validator is a library's, and is loaded only for a spec with a JSON Schema that its types cannot express.
    own = below(*(f"agentc_runtime.{name}" for name in folders)) - {"agentc_runtime._values.schema_validator"}
    own.add("agentc_runtime._dataclasses")
    imported = {name for module in own for name in imports().find_modules_directly_imported_by(module)}
    assert "asyncio" in imported
    # The price list is a library's too, and is loaded only when a cost is read or limited.
    prices = {"agentc_runtime._price_list"} if "_messages" in folders else set()
    assert imported - own - PYDANTIC - sys.stdlib_module_names == prices


@pytest.mark.parametrize("package", PACKAGES)
def test_no_files_import_each_other_in_a_circle(package):
    graph = {module: imports().find_modules_directly_imported_by(module) for module in below(package)}
    assert len([*TopologicalSorter(graph).static_order()]) >= len(graph) > 10


def test_an_http_client_loads_nothing_that_is_meant_for_a_terminal():
    program = "import generated.refund, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert "httpx._client" in loaded
    assert not {"click", "pygments", "rich"} & {*loaded}


def test_a_scripted_run_loads_no_http_client_and_nothing_of_the_compiler():
    done = subprocess.run([sys.executable, "-c", RUN_AN_AGENT], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = set(done.stdout.split())
    assert "agentc_runtime" in loaded
    assert not loaded & {"agentc_compiler", "httpx", "jinja2", "jsonschema", "jsonschema_rs", "ruamel", "yaml"}
    assert not loaded & {"postgast", "psycopg", "sqlglot", "sqlite3"}


PLAIN_RUN = """
import ssl, sys

loads = []
ssl.SSLContext.set_default_verify_paths = ssl.SSLContext.load_verify_locations = lambda *args, **more: loads.append(1)

from agentc_runtime import compiled as rt
from agentc_runtime.compiled.values import Model

class Deps(Model):
    pass

models = [rt.ModelEntry("openai-chat:m", base_url=sys.argv[1])]
agent = rt.OptionalDepsAgent(name="plain", models=models, deps=rt.Codec(Deps), output=rt.TextOutput())
assert agent.run_sync("Hello.").output == "Hi"
assert not loads, "Certificates were loaded."
print(*sys.modules)
"""
OTHER_FEATURES = [
    *("_capabilities", "_cli", "_host", "_sql", "_workflow", "_tracing.spans", "_messages.events"),
    *(f"_agent.loop.{name}" for name in ("capability", "emitter", "handoff_graph", "streaming")),
    *(f"_providers.{name}" for name in ("anthropic", "bedrock", "chat.stream", "gemini", "responses", "sign_in")),
    *(f"_tools.{name}" for name in ("auth", "command", "http", "mcp", "openapi", "search", "sql")),
]
OTHER_LIBRARIES = {
    "anyio",
    "certifi",
    "docstring_parser",
    "genai_prices",
    "httpcore",
    "jmespath",
    "jsonschema_rs",
    "regress",
}


def test_a_plain_agent_loads_nothing_of_the_features_that_it_does_not_use():
    with ModelServer(chat_reply("Hi")) as server:
        loaded = {*subprocess.check_output([sys.executable, "-c", PLAIN_RUN, server.base_url], text=True).split()}
    features = {f"agentc_runtime.{name}" for name in OTHER_FEATURES}
    assert features <= imports().modules
    assert "agentc_runtime._providers.chat.model" in loaded
    assert not loaded & (features | OTHER_LIBRARIES)
