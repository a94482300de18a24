"""The keys that agents and shared files have in common."""

from typing import Annotated, ClassVar

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load import codes
from agentc_compiler.load.capability_spec import CapabilityEntry, inline_bundles
from agentc_compiler.load.field_spec import FieldSpec
from agentc_compiler.load.sections import Entries, Section, key
from agentc_compiler.load.tool_spec import ToolSpec
from agentc_compiler.load.toolset_spec import ToolsetSpec
from agentc_compiler.load.values import Items, Reader, Reading, Text
from agentc_compiler.nodes import Mapping, Node, Scalar

_LANGUAGE_VERSION = 1


def _read_version(node: Node, reading: Reading) -> int:
    if not isinstance(node, Scalar) or node.text != str(_LANGUAGE_VERSION):
        message = f"this version of agentc knows only version {_LANGUAGE_VERSION} of the spec language"
        raise Mistake(codes.NOT_SUPPORTED, node.span, message, f"write 'spec: {_LANGUAGE_VERSION}', or upgrade agentc")
    return _LANGUAGE_VERSION


class ModuleSpec(Section):
    """A file that becomes a Python module."""

    how_to_start: ClassVar[str]

    spec: Annotated[int, Reader(_read_version, {"const": _LANGUAGE_VERSION})] | None = key("The language's version.")
    imports: Items[Text] | None = key(
        "The paths of shared files, whose types, tools and bundles become available here."
    )
    types: Entries[FieldSpec] | None = key("Named types, which may refer to each other and to themselves.")
    deps: Entries[FieldSpec] | None = key("The fields that the application supplies for a run.")
    tools: Entries[ToolSpec] | None = key("What the model can call, by name.")
    toolsets: Entries[ToolsetSpec] | None = key(
        "Tools from OpenAPI documents and MCP servers, by a name for each source."
    )
    capabilities: Items[CapabilityEntry] | None = key(
        "Built-ins, bundles and Python classes. A shared file only defines bundles, which agents then name."
    )

    @property
    def all_toolsets(self) -> list[tuple[Scalar, ToolsetSpec | None]]:
        """With those of inline bundles."""
        groups = [self.toolsets, *(bundle.toolsets for bundle in inline_bundles(self.capabilities))]
        return [entry for group in groups for entry in group or ()]

    @classmethod
    def prepare(cls, node: Node, reading: Reading) -> Mapping:
        if not isinstance(node, Mapping):
            message = "a spec is a group of keys, and this file has none"
            raise Mistake(codes.MISSING_KEY, node.span, message, cls.how_to_start)
        keys = {name: written for name, written in node.keys.items() if not name.startswith("x-")}
        return Mapping({name: node.values[name] for name in keys}, keys, node.span)


class SharedSpec(ModuleSpec):
    """What several agents share."""

    how_to_start = "start with 'types:' or 'tools:'"
