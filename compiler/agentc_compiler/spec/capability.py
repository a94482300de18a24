"""The entries of `capabilities`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, did_you_mean
from agentc_compiler.spec import codes
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.model import ModelSpec, SettingsSpec
from agentc_compiler.spec.passage import Passage
from agentc_compiler.spec.reading.sections import Entries, Section, key, read_section
from agentc_compiler.spec.reading.values import (
    Count,
    Expression,
    FixedProse,
    Flag,
    Items,
    Pairs,
    Prose,
    PythonName,
    ReadContext,
    Reader,
    Text,
    number,
)
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar

BUILT_INS = {
    "web_search": "Lets the model search the web, through its provider.",
    "tool_search": "Lets the model search for the tools that are hidden until it needs them.",
    "compaction": "Has the model summarise the start of a long history.",
}


class CompactionSpec(Section):
    """Has the model summarise the start of a long history."""

    habits = dict.fromkeys(("max_tokens", "threshold", "tokens"), "max_input_tokens")

    max_input_tokens: Annotated[int, number(500, whole=True)] | None = key(
        "The size of a request above which to summarise. The default is three quarters of the model's context window."
    )
    keep: Count | None = key("How many of the latest replies stay as they are, with their results. The default is 2.")
    instructions: FixedProse | None = key("What else a summary has to keep.")


class CompactionEntrySpec(Section):
    """Compaction, with options."""

    required = {"compaction": "{keep: 2}"}

    compaction: CompactionSpec | None = key(BUILT_INS["compaction"])


class PythonCapabilitySpec(Section):
    """A subclass of Capability."""

    required = {"python": "shop.hooks:Audit"}
    advice = {"when": "put this entry under the 'capabilities' of a bundle, and give that the 'when'"}

    python: PythonName | None = key("Python code that adds an ability, as module:Class.")
    args: Pairs | None = key("Fixed values that the class is started with, by name.")


@dataclass(frozen=True)
class BuiltInSpec:
    name: Scalar
    options: CompactionSpec | None = None


class BundleSpec(Section):
    """Instructions, tools and a model that apply together."""

    habits = {"name": "id", "settings": "model_settings", "if": "when", "defer": "defer_loading"}
    advice = {
        **dict.fromkeys(BUILT_INS, "make it an entry of its own, with a dash in front"),
        "types": "move it to the start of the line",
        "system_prompt": "write 'instructions'",
        **dict.fromkeys(SettingsSpec.model_fields, "move it under 'model_settings'"),
    }

    id: Text | None = key("The name by which agents use it, and the model loads it.")
    description: Prose | None = key("What it is for: a template. The model reads this to decide whether to load it.")
    deps: Entries[FieldSpec] | None = key("The deps that it needs of each agent that uses it.")
    instructions: Items[Passage] | None = key("Templates that follow the agent's own instructions.")
    tools: Entries[ToolSpec] | None = key("Further tools, by name.")
    toolsets: Entries[ToolsetSpec] | None = key("Further tools from OpenAPI documents and MCP servers.")
    model: Items[ModelSpec] | None = key("A model, or a list of them, in place of the agent's.")
    model_settings: SettingsSpec | None = key("Settings that replace the agent's while the bundle applies.")
    capabilities: "Items[CapabilityEntry] | None" = key("Further capabilities, which apply while this one does.")
    when: Expression | None = key("An expression, judged before each request. The bundle applies only while it holds.")
    defer_loading: Flag | None = key("Whether the model sees only the id and description, until it loads the bundle.")


Entry: TypeAlias = Scalar | BuiltInSpec | PythonCapabilitySpec | BundleSpec | None
"""Text is the name of an imported bundle, and None an entry that could not be read."""


def _read_entry(node: Node, reading: ReadContext) -> Entry:
    if isinstance(node, Scalar) and node.text:
        return BuiltInSpec(node) if node.text in BUILT_INS else node
    if not isinstance(node, Mapping):
        raise reading.wrong(node, "names and bundles", "write a name such as web_search, or remove this entry")
    if len(node.keys) == 1 and not BundleSpec.guess(name := next(iter(node.keys))) and not _is_python(node):
        return _read_built_in(node.keys[name], node.values[name], reading)
    if len(node.keys) > 1 and (name := next(iter(node.keys))) in BUILT_INS:
        raise _crowded(name, list(node.keys.values())[1])
    if _is_python(node):
        return read_section(PythonCapabilitySpec, node, reading.report, reading.key)
    return read_section(BundleSpec, node, reading.report, reading.key)


def _crowded(built_in: str, other: Scalar) -> Mistake:
    if built_in == "compaction" and CompactionSpec.guess(other.text):
        help = "indent it further, so that it is under 'compaction'"
    elif other.text in ("when", "defer_loading"):
        help = f"put '{built_in}' under the 'capabilities' of a bundle, and give that the '{other.text}'"
    else:
        help = "make each an entry of its own, with a dash in front"
    return Mistake(codes.UNKNOWN_KEY, other.span, f"'{other.text}' cannot stand beside '{built_in}'", help)


def _is_python(node: Mapping) -> bool:
    return not node.keys.keys().isdisjoint({"python", "args"})


def _read_built_in(name: Scalar, options: Node, reading: ReadContext) -> BuiltInSpec:
    if name.text not in BUILT_INS:
        meant = closest(name.text, BUILT_INS)
        help = (
            did_you_mean(name.text, meant)
            if meant
            else f"start a bundle with '- id: {name.text}', and its keys below that"
        )
        raise Mistake(codes.UNKNOWN_KEY, name.span, f"there is no built-in capability '{name.text}'", help)
    if (given := options.plain()) is True or given in (None, {}):
        return BuiltInSpec(name)
    if given is False:
        raise Mistake(codes.INVALID_VALUE, options.span, f"'{name.text}' cannot be turned off", "remove this entry")
    if name.text != "compaction":
        raise Mistake(codes.INVALID_VALUE, options.span, f"'{name.text}' takes no options", f"write '- {name.text}'")
    return BuiltInSpec(name, read_section(CompactionSpec, options, reading.report, name.text))


CapabilityEntry = Annotated[
    Entry, Reader(_read_entry, {"type": "string"}, (BundleSpec, PythonCapabilitySpec, CompactionEntrySpec))
]


def all_entries(entries: Iterable[Entry] | None) -> Iterator[Entry]:
    """At every depth of inline bundles."""
    for entry in entries or ():
        yield entry
        if isinstance(entry, BundleSpec):
            yield from all_entries(entry.capabilities)


def inline_bundles(entries: Iterable[Entry] | None) -> list[BundleSpec]:
    return [entry for entry in all_entries(entries) if isinstance(entry, BundleSpec)]
