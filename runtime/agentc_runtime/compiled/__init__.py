"""What generated code and the command line use. Applications import from `agentc_runtime` instead."""

from agentc_runtime._agent import (
    Agent,
    OptionalDepsAgent,
    dump_output,
    parse_deps,
    parse_input,
    takes_input,
)
from agentc_runtime._core.checks import Assertion, PythonCheck
from agentc_runtime._core.codec import Codec, InvalidValue
from agentc_runtime._core.context import Call, RunContext, RunInfo, finished_calls, input_of, run_info
from agentc_runtime._core.functions import UserFunction
from agentc_runtime._core.interface import Interface
from agentc_runtime._core.model import ToolDefinition
from agentc_runtime._core.output import OutputOption, StructuredOutput, TextOutput
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.tools import External, PythonFunction, Tool
from agentc_runtime._core.usage import Limits, Retries, Usage
from agentc_runtime._models import ModelEntry
from agentc_runtime._tools.sub_agent import SubAgent

__all__ = [
    "Agent",
    "Assertion",
    "Call",
    "Codec",
    "External",
    "Interface",
    "InvalidValue",
    "Limits",
    "ModelEntry",
    "OptionalDepsAgent",
    "OutputOption",
    "Paused",
    "PythonCheck",
    "PythonFunction",
    "Retries",
    "RunContext",
    "RunInfo",
    "StructuredOutput",
    "SubAgent",
    "TextOutput",
    "Tool",
    "ToolDefinition",
    "Usage",
    "UserFunction",
    "dump_output",
    "finished_calls",
    "input_of",
    "parse_deps",
    "parse_input",
    "run_info",
    "takes_input",
]
