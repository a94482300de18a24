"""The keys of a toolset."""

from itertools import permutations

from agentc_compiler.spec.kind import merged
from agentc_compiler.spec.reading.sections import Entries, key
from agentc_compiler.spec.reading.values import Flag, Items, Text
from agentc_compiler.spec.tool import ToolOptions
from agentc_compiler.tool_kinds.registry import TOOLSET_KINDS, ToolsetKeys


class ToolsetSpec(ToolsetKeys):
    """Many tools at once."""

    exclusive = (
        tuple(kind.kind() for kind in TOOLSET_KINDS),
        *((kind.kind(), name) for kind, other in permutations(TOOLSET_KINDS, 2) for name in other.companions()),
    )
    habits = {"only": "include", "allowed_tools": "include", **merged(kind.habits for kind in TOOLSET_KINDS)}
    advice = {
        **merged(kind.advice for kind in TOOLSET_KINDS),
        **dict.fromkeys(
            ToolOptions.model_fields.keys() - {"defer_loading"} | {"prepare"},
            "move it under 'tools', below the name of a tool",
        ),
    }

    include: Items[Text] | None = key("The tools to offer. The default is all of them.")
    exclude: Items[Text] | None = key("Tools to leave out.")
    prefix: Text | None = key("What to put in front of each tool's name.")
    defer_loading: Flag | None = key("Whether its tools are hidden until the model finds them with search_tools.")
    tools: Entries[ToolOptions] | None = key("Options such as approval, by a tool's name without the prefix.")
