"""What generated code uses, and so what stays for code that was generated earlier.

Applications import from `agentc_runtime` instead.
"""

from agentc_runtime._agent.definition.checks import Assertion, PythonCheck
from agentc_runtime._agent.definition.context import Call, RunContext, input_of, run_info
from agentc_runtime._agent.definition.earlier_calls import Denial, denied_calls, finished_calls
from agentc_runtime._agent.definition.functions import UserFunction
from agentc_runtime._agent.definition.guards import reads_calls
from agentc_runtime._agent.definition.interface import Interface
from agentc_runtime._agent.definition.output import OutputOption, StructuredOutput, TextOutput
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.pause import Paused
from agentc_runtime._api.agent import Agent, OptionalDepsAgent
from agentc_runtime._api.input_agents import InputAgent, OptionalDepsInputAgent
from agentc_runtime._api.models import ModelEntry
from agentc_runtime._messages.cost import Price
from agentc_runtime._messages.model import ToolDefinition
from agentc_runtime._messages.usage import Limits, Retries
from agentc_runtime._tools.external import External
from agentc_runtime._tools.python import PythonFunction
from agentc_runtime._tools.sub_agent import SubAgent
from agentc_runtime._values.codec import Codec
from agentc_runtime.compiled._input import run_input

__all__ = [
    "Agent",
    "Assertion",
    "Call",
    "Codec",
    "Denial",
    "External",
    "InputAgent",
    "Interface",
    "Limits",
    "ModelEntry",
    "OptionalDepsAgent",
    "OptionalDepsInputAgent",
    "OutputOption",
    "Paused",
    "Price",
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
    "denied_calls",
    "finished_calls",
    "input_of",
    "reads_calls",
    "run_info",
    "run_input",
]
