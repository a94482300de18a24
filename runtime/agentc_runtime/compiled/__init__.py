"""What generated code uses, and so what stays for code that was generated earlier.

Applications import from `agentc_runtime` instead.
"""

from agentc_runtime._agent import Agent, OptionalDepsAgent
from agentc_runtime._core.checks import Assertion, PythonCheck
from agentc_runtime._core.codec import Codec
from agentc_runtime._core.context import Call, RunContext, finished_calls, input_of, run_info
from agentc_runtime._core.functions import UserFunction
from agentc_runtime._core.interface import Interface
from agentc_runtime._core.model import ToolDefinition
from agentc_runtime._core.output import OutputOption, StructuredOutput, TextOutput
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.tools import External, PythonFunction, Tool
from agentc_runtime._core.usage import Limits, Retries
from agentc_runtime._models import ModelEntry
from agentc_runtime._tools.sub_agent import SubAgent

__all__ = [
    "Agent",
    "Assertion",
    "Call",
    "Codec",
    "External",
    "Interface",
    "Limits",
    "ModelEntry",
    "OptionalDepsAgent",
    "OutputOption",
    "Paused",
    "PythonCheck",
    "PythonFunction",
    "Retries",
    "RunContext",
    "StructuredOutput",
    "SubAgent",
    "TextOutput",
    "Tool",
    "ToolDefinition",
    "UserFunction",
    "finished_calls",
    "input_of",
    "run_info",
]
