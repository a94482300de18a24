"""The keys that agents and shared files have in common."""

from typing import Annotated, ClassVar

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.spec import codes
from agentc_compiler.spec.capability import CapabilityEntry, inline_bundles
from agentc_compiler.spec.database import DatabaseSpec
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.reading.sections import Entries, Section, key
from agentc_compiler.spec.reading.values import FilePath, Items, ReadContext, Reader
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar

_LANGUAGE_VERSION = 1


def _read_version(node: Node, reading: ReadContext) -> int:
    if not isinstance(node, Scalar) or node.text != str(_LANGUAGE_VERSION):
        message = f"this version of agentc knows only version {_LANGUAGE_VERSION} of the spec language"
        raise Mistake(codes.NOT_SUPPORTED, node.span, message, f"write 'spec: {_LANGUAGE_VERSION}', or upgrade agentc")
    return _LANGUAGE_VERSION


class ModuleSpec(Section):
    """A file that becomes a Python module."""

    how_to_start: ClassVar[str]

    spec: Annotated[int, Reader(_read_version, {"const": _LANGUAGE_VERSION})] | None = key(
        "The version of the spec language, which is 1. It can be left out."
    )
    imports: Items[FilePath] | None = key(
        "The paths of shared files, whose types, tools and bundles become available here."
    )
    types: Entries[FieldSpec] | None = key(
        "Types of your own, by name, for use in several places. They may refer to each other."
    )
    deps: Entries[FieldSpec] | None = key(
        "Values that a run is given and the model cannot choose, such as who is signed in, or a service's address."
    )
    databases: Entries[DatabaseSpec] | None = key("The databases that `sql` tools and toolsets use, by name.")
    tools: Entries[ToolSpec] | None = key(
        "What the model or a step can call, by name: a web service, a query, a search and so on."
    )
    toolsets: Entries[ToolsetSpec] | None = key(
        "Many tools at once, from an OpenAPI document, an MCP server or a database, by a name for each source."
    )
    capabilities: Items[CapabilityEntry] | None = key(
        "Extra abilities: built-in ones such as web_search, bundles of instructions and tools, and Python classes."
    )

    @property
    def all_toolsets(self) -> list[tuple[Scalar, ToolsetSpec | None]]:
        """With those of inline bundles."""
        groups = [self.toolsets, *(bundle.toolsets for bundle in inline_bundles(self.capabilities))]
        return [entry for group in groups for entry in group or ()]

    @property
    def imports_without_tools(self) -> list[Scalar]:
        """The entries of `imports` that it has only for their types and bundles."""
        return []

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        if not isinstance(node, Mapping):
            message = "a spec is a group of keys, and this file has none"
            raise Mistake(codes.MISSING_KEY, node.span, message, cls.how_to_start)
        keys = {name: written for name, written in node.keys.items() if not name.startswith("x-")}
        return Mapping({name: node.values[name] for name in keys}, keys, node.span)


class SharedSpec(ModuleSpec):
    """What several agents share."""

    how_to_start = "start with 'types:' or 'tools:'"
