"""What generated code searches documents with. Importing this does not need the `search` extra."""

from agentc_runtime._tools.search.citations import Citations
from agentc_runtime._tools.search.folder import Files
from agentc_runtime._tools.search.tool import Search

__all__ = ["Citations", "Files", "Search"]
