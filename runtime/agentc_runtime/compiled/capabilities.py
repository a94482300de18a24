"""What generated code builds its capabilities from."""

from agentc_runtime._agent.loop.capability import Capability
from agentc_runtime._capabilities.bundles import Bundle, Entry, mounted
from agentc_runtime._capabilities.compaction import Compaction
from agentc_runtime._capabilities.tool_search import ToolSearch
from agentc_runtime._capabilities.web_search import WebSearch

__all__ = ["Bundle", "Capability", "Compaction", "Entry", "ToolSearch", "WebSearch", "mounted"]
