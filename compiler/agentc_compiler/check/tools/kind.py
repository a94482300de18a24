"""What the `check` module of a kind gives, and how it is found."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import TypeAlias

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Scalar

Offer: TypeAlias = dict[str, Callable[[str, Span], ToolSource | None]]
"""By each tool's own name, a function that is called only if the tool is chosen.

It takes the name that the model will see and the place to report at, and gives None after reporting a mistake.
"""
CheckTool: TypeAlias = Callable[[Scalar, ToolSpec, Signatures], ToolSource | None]
"""The type of `CHECK_TOOL`. It takes the tool's name first, and gives None after reporting a mistake."""
CheckToolset: TypeAlias = Callable[[Scalar, ToolsetSpec, Signatures], Offer | None]
"""The same for `CHECK_TOOLSET`."""


def check_module(kind: type[KindKeys]) -> ModuleType:
    """It lies beside the kind's keys. Only a build that uses the kind waits for its import."""
    return import_module("..check", kind.__module__)
