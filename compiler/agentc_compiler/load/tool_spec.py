"""The keys of tools and checks."""

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load import codes
from agentc_compiler.load.field_spec import FieldSpec, TypeOrFields
from agentc_compiler.load.sections import Entries, Section, key
from agentc_compiler.load.values import Anything, Count, Duration, FixedProse, Flag, Items, Prose, Reading, Text
from agentc_compiler.nodes import Mapping, Node, Scalar


class CheckSpec(Section):
    """A condition that a value must meet. When it fails, the model gets the message and tries again."""

    exclusive = (("assert", "python"), ("message", "python"), ("assert", "context"))
    habits = {"condition": "assert", "if": "assert", "check": "assert", "error": "message"}

    condition: Text | None = key("An expression that must hold.", "assert")
    message: Prose | None = key("What the model is told when it does not: a template.")
    python: Text | None = key("A function that raises ModelRetry for a bad value, as module:function.")
    context: Flag | None = key("Whether the function takes a RunContext first.")

    @classmethod
    def prepare(cls, node: Node, reading: Reading) -> Mapping:
        if isinstance(node, Scalar) and node.text:
            help = "write '- assert: CONDITION', and 'message: TEXT' on the next line, lined up with 'assert'"
            raise reading.wrong(node, "a condition with a message", help)
        return super().prepare(node, reading)


class ToolSpec(Section):
    """Something that the model can call."""

    exclusive = (("params", "params_schema"),)
    habits = {
        **dict.fromkeys(("parameters", "args", "arguments", "input", "with"), "params"),
        **dict.fromkeys(("function", "run", "uses", "handler", "call", "implementation"), "python"),
        **dict.fromkeys(("takes_ctx", "ctx"), "context"),
        "input_schema": "params_schema",
        "output": "returns",
        "requires_approval": "approval",
    }
    advice = {"name": "remove it: a tool's name is the key that it stands under"}
    unsupported = frozenset(
        {"http", "agent", "deps", "external", "approval"}
        | {"strict", "metadata", "include_return_schema", "when", "prepare", "defer_loading"}
    )

    description: FixedProse | None = key("What the tool does and when to use it. The model reads this.")
    params: Entries[FieldSpec] | None = key("The arguments, as fields.")
    params_schema: Anything | None = key("The arguments as JSON Schema, or the path of a file that holds it.")
    returns: TypeOrFields | None = key("The type or the fields of the result. By default, any JSON.")
    python: Text | None = key("The function to call, as module:function.")
    context: Flag | None = key("Whether the function takes a RunContext first.")
    checks: Items[CheckSpec] | None = key("Checks on args, made before the tool runs.")
    retries: Count | None = key("How often in a row the model may get this tool wrong, in place of retries.tools.")
    timeout: Duration | None = key("How long a call may take, in place of tool_timeout.")
    sequential: Flag | None = key("Whether a call waits for earlier calls and holds back later ones.")

    @classmethod
    def check_entries(cls, group: Mapping, reading: Reading) -> None:
        for name, value in group.values.items():
            if name in cls.model_fields and isinstance(value, Scalar):
                message = f"'{name}' stands beside the tools, so it would be the name of one"
                raise Mistake(codes.UNKNOWN_KEY, group.keys[name].span, message, "indent it like its tool's other keys")
