"""The import rules that a list of forbidden modules cannot state. The others are in .importlinter."""

import subprocess
import sys

import grimp

from support.examples import ROOT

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


def test_the_core_imports_only_pydantic_and_the_standard_library():
    graph = grimp.build_graph("agentc_runtime", include_external_packages=True, cache_dir=None)
    core = {"agentc_runtime._core", *graph.find_descendants("agentc_runtime._core")}
    imported = {name for module in core for name in graph.find_modules_directly_imported_by(module)}
    assert "pydantic" in imported
    assert imported - core - PYDANTIC - sys.stdlib_module_names == set()


def test_a_scripted_run_loads_no_http_client_and_nothing_of_the_compiler():
    done = subprocess.run([sys.executable, "-c", RUN_AN_AGENT], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = set(done.stdout.split())
    assert "agentc_runtime" in loaded
    assert not loaded & {"agentc_compiler", "httpx", "jinja2", "jsonschema", "jsonschema_rs", "ruamel", "yaml"}
