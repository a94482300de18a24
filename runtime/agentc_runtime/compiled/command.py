"""What generated code runs programs with."""

from agentc_runtime._tools.command import Invocation, Program, not_an_option
from agentc_runtime._tools.locations import folder_above

__all__ = ["Invocation", "Program", "folder_above", "not_an_option"]
