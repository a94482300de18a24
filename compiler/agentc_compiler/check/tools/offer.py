"""What a toolset's document or server has to give."""

from collections.abc import Callable
from typing import TypeAlias

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.source import Span

Offer: TypeAlias = dict[str, Callable[[str, Span], ToolSource | None]]
"""By each tool's own name, a function that is called only if the tool is chosen.

It takes the name that the model will see and the place to report at, and gives None after reporting a mistake.
"""
