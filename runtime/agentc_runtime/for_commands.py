"""All that the commands take from the runtime beyond its public modules.

This is no public interface: it changes with the commands that it ships with.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from agentc_runtime._agent.definition.context import RunView
from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.loop.run import Run, run_of
from agentc_runtime._agent.loop.tool_execution import may_have_acted
from agentc_runtime._agent.loop.transfer import all_tools_of
from agentc_runtime._agent.pause import read_decision
from agentc_runtime._agent.state import Waiting
from agentc_runtime._api.agent import RunOptions
from agentc_runtime._api.as_json import dump_output, parse_deps, parse_input, takes_follow_ups, takes_input
from agentc_runtime._api.models import choice_of
from agentc_runtime._catalog.providers import PROVIDERS, vendor_of
from agentc_runtime._host.answers import fits_result
from agentc_runtime._host.console import SHARED_STATIC
from agentc_runtime._host.driver import Driver, Halt, Resume, RunFailure, RunOutcome, Start, failure_of
from agentc_runtime._host.garbage import collecting_garbage
from agentc_runtime._host.manifest import MANIFEST, CalleeNeeds, Manifest, PackagedAgent
from agentc_runtime._messages.cost import cost_text
from agentc_runtime._messages.files import file_parts, from_location
from agentc_runtime._messages.parts import RequestPart
from agentc_runtime._messages.usage import cost_in_words, settled, usage_as_json
from agentc_runtime._values import json_text
from agentc_runtime._values.problems import InvalidValue
from agentc_runtime._values.stored import read_stored

if TYPE_CHECKING:
    from agentc_runtime._capabilities.loading import Loader
    from agentc_runtime._capabilities.tool_search import ToolSearch
    from agentc_runtime._host.checkup import (
        load_failures,
        makes_own_request,
        own_address,
        send_trial,
        signs_in,
        tool_address,
    )
    from agentc_runtime._host.preview import (
        FirstRequest,
        as_tested_step,
        first_request,
        step_request,
        without_live_deps,
    )
    from agentc_runtime._host.replay import Replay, stand_in_for
    from agentc_runtime._host.serving.settings import AgentFacts, ServeSettings
    from agentc_runtime._tools.locations import find_program
    from agentc_runtime._tools.mcp.schemas import fingerprint
    from agentc_runtime._tools.mcp.servers import McpError, require_sdk
    from agentc_runtime._tools.search.folder import DOCUMENT_SUFFIXES, Folder
    from agentc_runtime._tools.search.tool import searches_of
    from agentc_runtime._tools.sql.connection import DatabaseError
    from agentc_runtime._tools.sql.live_schema import read_live_schema
    from agentc_runtime._values.schema_validator import Validator
else:
    _LAZY = {
        "Loader": "_capabilities.loading",
        "ToolSearch": "_capabilities.tool_search",
        "load_failures": "_host.checkup",
        "makes_own_request": "_host.checkup",
        "own_address": "_host.checkup",
        "send_trial": "_host.checkup",
        "signs_in": "_host.checkup",
        "tool_address": "_host.checkup",
        "find_program": "_tools.locations",
        "FirstRequest": "_host.preview",
        "as_tested_step": "_host.preview",
        "first_request": "_host.preview",
        "step_request": "_host.preview",
        "without_live_deps": "_host.preview",
        "Replay": "_host.replay",
        "stand_in_for": "_host.replay",
        "fingerprint": "_tools.mcp.schemas",
        "McpError": "_tools.mcp.servers",
        "require_sdk": "_tools.mcp.servers",
        "AgentFacts": "_host.serving.settings",
        "ServeSettings": "_host.serving.settings",
        "DOCUMENT_SUFFIXES": "_tools.search.folder",
        "Folder": "_tools.search.folder",
        "searches_of": "_tools.search.tool",
        "DatabaseError": "_tools.sql.connection",
        "read_live_schema": "_tools.sql.live_schema",
        "Validator": "_values.schema_validator",
    }

    def __getattr__(name: str) -> object:
        """`agentc run` needs none of these, and they are slow to import."""
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"agentc_runtime.{_LAZY[name]}"), name)


__all__ = [
    "DOCUMENT_SUFFIXES",
    "MANIFEST",
    "PROVIDERS",
    "SHARED_STATIC",
    "AgentFacts",
    "CalleeNeeds",
    "DatabaseError",
    "Driver",
    "Effects",
    "FirstRequest",
    "Folder",
    "Halt",
    "InvalidValue",
    "Loader",
    "Manifest",
    "McpError",
    "PackagedAgent",
    "Replay",
    "RequestPart",
    "Resume",
    "Run",
    "RunFailure",
    "RunOptions",
    "RunOutcome",
    "RunView",
    "ServeSettings",
    "Start",
    "ToolSearch",
    "Validator",
    "Waiting",
    "all_tools_of",
    "as_tested_step",
    "choice_of",
    "collecting_garbage",
    "cost_in_words",
    "cost_text",
    "dump_output",
    "failure_of",
    "file_parts",
    "find_program",
    "fingerprint",
    "first_request",
    "fits_result",
    "from_location",
    "json_text",
    "load_failures",
    "makes_own_request",
    "may_have_acted",
    "own_address",
    "parse_deps",
    "parse_input",
    "read_decision",
    "read_live_schema",
    "read_stored",
    "require_sdk",
    "run_of",
    "searches_of",
    "send_trial",
    "settled",
    "signs_in",
    "stand_in_for",
    "step_request",
    "takes_follow_ups",
    "takes_input",
    "tool_address",
    "usage_as_json",
    "vendor_of",
    "without_live_deps",
]
