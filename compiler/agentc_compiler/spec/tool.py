"""The keys of tools and checks."""

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.spec import codes
from agentc_compiler.spec.field import FieldSpec, TypeOrFields
from agentc_compiler.spec.kind import merged
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Entries, Section, key
from agentc_compiler.spec.reading.values import (
    Count,
    Duration,
    Expression,
    FixedProse,
    Flag,
    Items,
    JsonObject,
    Prose,
    PythonName,
    ReadContext,
    SchemaOrPath,
)
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.tool_kinds.registry import TOOL_KINDS, TOOLSET_KINDS, ToolKeys

_KINDS = tuple(kind.kind() for kind in TOOL_KINDS)


class CheckSpec(Section):
    """A condition that a value must meet. When it fails, the model gets the message and tries again."""

    exclusive = (("assert", "python"), ("message", "python"), ("assert", "context"))
    habits = table({"condition if check expr expression expect that": "assert", "error msg": "message"})
    advice = {"when": "put it in the condition, as in 'assert: not (WHEN) or CONDITION'"}

    condition: Expression | None = key("A condition that must hold, such as output.total > 0.", "assert")
    message: Prose | None = key("What the model is told when it does not: a template.")
    python: PythonName | None = key(
        "Python code that does the check, as module:function. It raises ModelRetry for a bad value."
    )
    context: Flag | None = key(
        "Whether the Python function is given the run, with its deps, as its first argument (a RunContext)."
    )

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        if isinstance(node, Scalar) and node.text:
            help = "write '- assert: CONDITION', and 'message: TEXT' on the next line, lined up with 'assert'"
            raise reading.wrong(node, "a condition with a message", help)
        return super().prepare(node, reading)


class ToolOptions(Section):
    """What can be said of any tool, wherever it comes from."""

    habits = table(
        {
            "requires_approval confirm": "approval",
            "if enabled condition": "when",
            "timeout-minutes": "timeout",
            "retry": "retries",
        }
    )

    description: FixedProse | None = key("What the tool does and when to use it. The model reads this.")
    checks: Items[CheckSpec] | None = key(
        "Conditions on a call's arguments. If one fails, the tool does not run, and the model is told why."
    )
    approval: Expression | None = key(
        "Whether a person has to agree to a call first: true, or a condition such as args.amount > 100."
    )
    retries: Count | None = key("How often in a row the model may get this tool wrong, in place of retries.tools.")
    timeout: Duration | None = key("How long a call may take, in place of tool_timeout.")
    sequential: Flag | None = key("Whether a call waits for earlier calls and holds back later ones.")
    when: Expression | None = key("An expression, judged before each request. The tool is offered only while it holds.")
    preparer: PythonName | None = key(
        "Python code that can change or hide the tool before each request, as module:function.", "prepare"
    )
    strict: Flag | None = key(
        "Whether the provider forces the model's arguments to fit 'params'. By default it does where it can."
    )
    metadata: JsonObject | None = key(
        "Notes of your own, for Python code such as 'prepare'. The model does not see them."
    )
    include_return_schema: Flag | None = key("Whether the model is told what 'returns' says.")
    defer_loading: Flag | None = key("Whether the tool is hidden until the model finds it with search_tools.")

    @classmethod
    def check_entries(cls, group: Mapping, reading: ReadContext) -> None:
        for name, value in group.values.items():
            if name in cls.model_fields and isinstance(value, Scalar):
                message = f"'{name}' stands beside the tools, so it would be the name of one"
                raise Mistake(codes.UNKNOWN_KEY, group.keys[name].span, message, "indent it like its tool's other keys")


class ToolSignatureKeys(ToolOptions):
    """What a tool takes and gives."""

    params: Entries[FieldSpec] | None = key(
        "What a call has to give the tool, as 'name: type'. Templates see these as args.NAME."
    )
    params_schema: SchemaOrPath | None = key("The arguments as JSON Schema, or the path of a file that holds it.")
    returns: TypeOrFields | None = key(
        "The type or the fields of the result. Without it any result is taken, but templates cannot look into it."
    )


class ToolSpec(ToolKeys, ToolSignatureKeys):
    """Something that the model can call."""

    exclusive = (("params", "params_schema"), _KINDS)
    habits = {
        **ToolOptions.habits,
        **table({"parameters args arguments input with": "params", "input_schema schema": "params_schema"}),
        **table({"output response result": "returns"}),
        **merged(kind.habits for kind in TOOL_KINDS),
    }
    advice = {
        **table(
            {
                "name": "remove it: a tool's name is the key that it stands under",
                "output_schema outputSchema returns_schema": "write the result's type or fields under 'returns'",
                "needs depends_on": "to offer it only after another tool, write 'when: calls.OTHER | length > 0'",
                "parallel": "calls run side by side, unless the tool says 'sequential: true'",
                "type": f"remove it: {listing(_KINDS, 'or')} says what kind of tool this is",
            }
        ),
        **{kind.kind(): "move this entry from 'tools' to 'toolsets'" for kind in TOOLSET_KINDS},
        **merged(kind.advice for kind in TOOL_KINDS),
    }
