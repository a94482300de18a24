"""The keys of tools and checks."""

from agentc_compiler.load.field_spec import FieldSpec, TypeOrFields
from agentc_compiler.load.sections import Entries, Section, key
from agentc_compiler.load.values import Anything, Count, Duration, Flag, Items, Prose, Text


class CheckSpec(Section):
    """A condition that a value must meet. When it fails, the model gets the message and tries again."""

    exclusive = (("assert", "python"), ("message", "python"), ("assert", "context"))
    habits = {"condition": "assert", "if": "assert", "check": "assert", "error": "message"}

    condition: Text | None = key("An expression that must hold.", "assert")
    message: Prose | None = key("What the model is told when it does not: a template.")
    python: Text | None = key("A function that raises ModelRetry for a bad value, as module:function.")
    context: Flag | None = key("Whether the function takes a RunContext first.")


class ToolSpec(Section):
    """Something that the model can call."""

    exclusive = (("params", "params_schema"),)
    habits = {"parameters": "params", "args": "params", "input": "params", "output": "returns", "function": "python"}
    unsupported = frozenset(
        {"http", "agent", "deps", "external", "approval"}
        | {"strict", "metadata", "include_return_schema", "when", "prepare", "defer_loading"}
    )

    description: Prose | None = key("What the tool does and when to use it. The model reads this.")
    params: Entries[FieldSpec] | None = key("The arguments, as fields.")
    params_schema: Anything | None = key("The arguments as JSON Schema, or the path of a file that holds it.")
    returns: TypeOrFields | None = key("The type or the fields of the result. By default, any JSON.")
    python: Text | None = key("The function to call, as module:function.")
    context: Flag | None = key("Whether the function takes a RunContext first.")
    checks: Items[CheckSpec] | None = key("Checks on args, made before the tool runs.")
    retries: Count | None = key("How often in a row the model may get this tool wrong, in place of retries.tools.")
    timeout: Duration | None = key("How long a call may take, in place of tool_timeout.")
    sequential: Flag | None = key("Whether a call waits for earlier calls and holds back later ones.")
