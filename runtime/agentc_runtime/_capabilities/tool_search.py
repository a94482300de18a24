"""`search_tools`: finding deferred tools by their names and descriptions."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.capability import Capability
from agentc_runtime._capabilities.function_tools import function_tool
from agentc_runtime._messages.model import ToolDefinition

_MOST_RESULTS = 10
_NAME_WEIGHT = 3
_STEM_LENGTH = 3
_ENDING = re.compile(r"(ings?|ed|ies|es|[sey])$")
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


class ToolSearch(Capability):
    def __init__(self) -> None:
        self._deferred: list[ToolDefinition] = []

    async def tools(self, ctx: RunContext[object]) -> Sequence[Tool[object]]:
        return [function_tool(self.search_tools)]

    async def prepare_tools(self, ctx: RunContext[object], tools: list[ToolDefinition]) -> list[ToolDefinition]:
        self._deferred = [tool for tool in tools if tool.defer_loading]
        return tools if self._deferred else [tool for tool in tools if tool.name != "search_tools"]

    async def search_tools(self, ctx: RunContext[object], query: str) -> list[dict[str, str]] | str:
        """There are more tools than those you can see. Find them here, and then call them.

        Args:
            query: A few keywords for what the tool should do, or its name.
        """
        found = rank_tools(self._deferred, query)[:_MOST_RESULTS]
        ctx.reveal(*(tool.name for tool in found))
        listed = [{"name": tool.name, "description": (tool.description or "").partition("\n")[0]} for tool in found]
        return listed or "No tool matches. Try other keywords."


def rank_tools(tools: Sequence[ToolDefinition], query: str) -> list[ToolDefinition]:
    """Those that share a word with the query. A rare word counts for more, and so does one in the name."""
    wanted = _words(query)
    texts = [(_words(tool.name), _words(tool.description or "")) for tool in tools]
    counts = Counter(word for name, description in texts for word in wanted & (name | description))
    rarity = {word: math.log(1 + len(tools) / count) for word, count in counts.items()}

    def score(tool: ToolDefinition, name: frozenset[str], description: frozenset[str]) -> float:
        if tool.name == query.strip():
            return math.inf
        in_name = math.fsum(rarity[word] for word in wanted & name) * (
            _NAME_WEIGHT + len(wanted & name) / (len(name) or 1)
        )
        return in_name + math.fsum(rarity[word] for word in wanted & description)

    scored = [(score(tool, *words), tool) for tool, words in zip(tools, texts, strict=True)]
    return [tool for points, tool in sorted(scored, key=lambda pair: -pair[0]) if points]


@lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    """Without English endings. In scripts that have no spaces, each character counts as a word."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", text)).casefold()
    return frozenset(word[:_STEM_LENGTH] + _ENDING.sub("", word[_STEM_LENGTH:]) for word in _WORD.findall(parted))
