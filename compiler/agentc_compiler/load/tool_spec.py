"""The keys of tools and checks."""

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load import codes
from agentc_compiler.load.field_spec import FieldSpec, TypeOrFields
from agentc_compiler.load.http_spec import HttpSpec
from agentc_compiler.load.sections import Entries, Section, key
from agentc_compiler.load.values import (
    Anything,
    Count,
    Duration,
    FixedProse,
    Flag,
    Items,
    JsonObject,
    Pairs,
    Prose,
    Reading,
    Text,
)
from agentc_compiler.nodes import Mapping, Node, Scalar

IMPLEMENTATIONS = ("python", "http", "agent", "external")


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


class ToolOptions(Section):
    """What can be said of any tool, wherever it comes from."""

    habits = {"requires_approval": "approval", "confirm": "approval"}

    description: FixedProse | None = key("What the tool does and when to use it. The model reads this.")
    checks: Items[CheckSpec] | None = key("Checks on args, made before the tool runs.")
    approval: Text | None = key("Whether a person has to agree to a call first: true, or an expression.")
    retries: Count | None = key("How often in a row the model may get this tool wrong, in place of retries.tools.")
    timeout: Duration | None = key("How long a call may take, in place of tool_timeout.")
    sequential: Flag | None = key("Whether a call waits for earlier calls and holds back later ones.")
    when: Text | None = key("An expression, judged before each request. The tool is offered only while it holds.")
    preparer: Text | None = key(
        "A function that edits or omits the definition each step, as module:function.", "prepare"
    )
    strict: Flag | None = key("Whether the provider holds arguments to the schema. By default it does where it can.")
    metadata: JsonObject | None = key("Values of your own, which 'prepare' and hooks see. The model does not.")
    include_return_schema: Flag | None = key("Whether the model is told what 'returns' says.")
    defer_loading: Flag | None = key("Whether the tool is hidden until the model finds it with search_tools.")

    @classmethod
    def check_entries(cls, group: Mapping, reading: Reading) -> None:
        for name, value in group.values.items():
            if name in cls.model_fields and isinstance(value, Scalar):
                message = f"'{name}' stands beside the tools, so it would be the name of one"
                raise Mistake(codes.UNKNOWN_KEY, group.keys[name].span, message, "indent it like its tool's other keys")


class ToolSpec(ToolOptions):
    """Something that the model can call."""

    exclusive = (("params", "params_schema"), IMPLEMENTATIONS)
    habits = {
        **ToolOptions.habits,
        **dict.fromkeys(("parameters", "args", "arguments", "input", "with"), "params"),
        **dict.fromkeys(("function", "run", "uses", "handler", "call", "implementation"), "python"),
        **dict.fromkeys(("takes_ctx", "ctx"), "context"),
        "input_schema": "params_schema",
        "output": "returns",
    }
    advice = {
        "name": "remove it: a tool's name is the key that it stands under",
        **dict.fromkeys(HttpSpec.model_fields, "move it under 'http'"),
    }

    params: Entries[FieldSpec] | None = key("The arguments, as fields.")
    params_schema: Anything | None = key("The arguments as JSON Schema, or the path of a file that holds it.")
    returns: TypeOrFields | None = key("The type or the fields of the result. By default, any JSON.")
    python: Text | None = key("The function to call, as module:function.")
    context: Flag | None = key("Whether the function takes a RunContext first.")
    http: HttpSpec | None = key("The request to send.")
    agent: Text | None = key("The name of another agent to run. Its input is the params, and its output the result.")
    deps: Pairs | None = key("The deps of that agent, each as an expression.")
    external: Flag | None = key("Whether the run pauses so that the application can supply the result.")
