"""The keys of a workflow's steps."""

from typing import Annotated, Literal, get_args

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.spec import codes
from agentc_compiler.spec.field import TypeOrFields
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Entries, Section, as_mapping, key
from agentc_compiler.spec.reading.values import (
    Count,
    Duration,
    Expression,
    Filled,
    FilledPairs,
    Items,
    Positive,
    Prose,
    ReadContext,
    Reader,
    Text,
    one_of,
    read_anything,
)
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar

Kind = Literal["agent", "tool", "ask", "value", "if", "match", "for_each", "parallel", "repeat", "return", "fail"]
KINDS: tuple[Kind, ...] = get_args(Kind)
COMPANIONS: dict[str, tuple[Kind, ...]] = {
    **dict.fromkeys(("prompt", "input", "deps", "thread"), ("agent",)),
    "args": ("tool",),
    "returns": ("ask",),
    "type": ("value",),
    "then": ("if",),
    "else": ("if", "match"),
    "cases": ("match",),
    "as": ("for_each",),
    "concurrency": ("for_each",),
    "steps": ("for_each", "repeat"),
    "until": ("repeat",),
    "retries": ("agent", "tool"),
}
"""The keys that go only with some kinds."""

_Items = Annotated[Node, Reader(read_anything, {}, holds="expression")]

NO_JUMPS = (
    "steps run in the order of their list: to choose among them write 'if' or 'match', "
    "and to go back put them under 'repeat: 3' with 'until: CONDITION'"
)
_IN_ORDER = "remove it: steps run in the order of their list, and each sees those before it as steps.ID"
_IN_THE_AGENT = "define the agent under 'agents' at the top of the file, put this there, and write 'agent: NAME' here"


class StepSpec(Section):
    """One step of a workflow."""

    exclusive = (KINDS, ("prompt", "input"))
    habits = table(
        {
            "condition only_if": "when",
            "switch route router": "match",
            "branches routes": "cases",
            "default otherwise": "else",
            "foreach each map for": "for_each",
            "max_concurrency max_parallel": "concurrency",
            "do body": "steps",
            "params parameters arguments": "args",
            "inputs": "input",
            "message task user_prompt": "prompt",
            "retry max_retries": "retries",
            "timeout-minutes": "timeout",
            "catch except on_failure": "on_error",
            "raise error throw": "fail",
            "question human": "ask",
            "set let": "value",
            "session history": "thread",
        }
    )
    advice = table(
        {
            "name output_key register save_as": "write 'id: NAME', and later steps see its value as steps.NAME",
            "next goto edges on_success transitions": NO_JUMPS,
            "needs depends_on after context": _IN_ORDER,
            "run script shell command python function call": (
                "define a tool under 'tools', and call it with 'tool: NAME' and 'args'"
            ),
            "uses action workflow": "write 'agent: NAME' for an agent or a workflow, or 'tool: NAME' for a tool",
            "with": "write 'args' for a tool, and 'prompt' or 'input' for an agent",
            "sub_agents subagents agents tasks": (
                "give each a step of its own, as in '- agent: NAME'; under 'parallel' they run at once"
            ),
            "instructions system_prompt model model_settings tools output expected_output": _IN_THE_AGENT,
            "loop while max_iterations": "write 'repeat: 3' with 'until: CONDITION', or 'for_each: LIST'",
            "elif": "write 'else', and below it a step '- if: CONDITION'; for allowed values, 'match' is shorter",
            "continue-on-error continue_on_error ignore_errors": "write 'on_error: skip'",
            "approval": "give the tool 'approval', or ask first with a step 'ask: QUESTION' and 'returns: boolean'",
            "description": "remove it, or make it a comment by putting # before it",
        }
    )

    id: Text | None = key("The step's name. Later steps see its value as steps.ID.")
    agent: Text | None = key("The agent or workflow to run. The step's value is its output.")
    tool: Text | None = key("The tool to call, with no model. The step's value is what it returns.")
    ask: Prose | None = key("A question for a person: a template. The run pauses, and the value is their answer.")
    value: Filled | None = key("A value to name. Texts are templates, and a lone {{ }} keeps its type.")
    if_: Expression | None = key("A condition, such as steps.check.good, that chooses between 'then' and 'else'.", "if")
    match: Expression | None = key("A value, such as steps.triage.topic, that chooses one of the 'cases'.")
    for_each: _Items | None = key("A list, such as steps.plan.questions. The steps run for each of its items.")
    parallel: "Items[StepSpec] | None" = key("Steps that run at once. They cannot see each other.")
    repeat: Positive | None = key("Runs its steps again and again, at most this many times. 'until' ends that sooner.")
    return_: Filled | None = key("Ends the workflow with this output.", "return")
    fail: Prose | None = key("Stops the workflow as failed, with this message: a template.")
    prompt: Prose | None = key("What the agent is told: a template.")
    input: Filled | None = key("The values for the fields under that agent's 'input'.")
    deps: FilledPairs | None = key(
        "Values for that agent's deps. Those left out come from the workflow's deps of the same name."
    )
    thread: Text | None = key(
        "A name for a conversation. Steps with the same one see its earlier messages. 'main' is the run's own."
    )
    args: Filled | None = key("The values for the tool's params, by name.")
    returns: TypeOrFields | None = key("The type or the fields of the answer. The default is text.")
    type: TypeOrFields | None = key("The type or the fields of the value.")
    then: "Items[StepSpec] | None" = key("The steps that run if the condition holds.")
    else_: "Items[StepSpec] | None" = key("The steps that run otherwise.", "else")
    cases: "Entries[CaseSpec] | None" = key(
        "The steps for each value that 'match' can give, or for each type that it can have."
    )
    as_: Text | None = key("What the steps call the item. The default is item.", "as")
    concurrency: Positive | None = key("How many items run at once. The default is 1.")
    steps: "Items[StepSpec] | None" = key("The steps that run for each item, or in each round.")
    until: Expression | None = key("A condition, judged after each round, that ends the rounds.")
    when: Expression | None = key("A condition. The step runs only if it holds.")
    timeout: Duration | None = key("How long the step may take.")
    retries: Count | None = key("How often an agent or a tool is started again after it has failed.")
    on_error: "OnErrorSpec | None" = key("What happens if the step fails: skip, or steps that see 'error'.")

    @property
    def kind(self) -> Kind | None:
        """None unless there is exactly one."""
        kinds = [kind for kind in KINDS if self.has(kind)]
        return kinds[0] if len(kinds) == 1 else None

    @property
    def branches(self) -> "list[list[StepSpec]]":
        """The lists of steps in it, of which a run takes only one. Those of `on_error` are not among them."""
        cases = [case.steps for _, case in self.cases or () if case]
        return [steps for steps in (self.then, *cases, self.else_, self.parallel, self.steps) if steps]

    @property
    def handler(self) -> "list[StepSpec]":
        return (self.on_error and self.on_error.steps) or []

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        if isinstance(node, Mapping):
            return node
        word = node.text if isinstance(node, Scalar) and node.text.replace("-", "_").isidentifier() else "NAME"
        help = f"write a step such as '- agent: {word}' or '- tool: {word}'; for no steps at all, write []"
        raise reading.wrong(node, "steps", help)

    @classmethod
    def advice_for(cls, name: str, given: Mapping) -> str | None:
        if name == "with" and (kind := next((kind for kind in ("tool", "agent") if kind in given.keys), None)):
            return "write 'args'" if kind == "tool" else "write 'input' for the agent's input, or 'prompt' for text"
        if name == "output" and "agent" not in given.keys:
            return "write 'returns' for the answer to 'ask', 'type' for a 'value', or 'return' to end the workflow"
        return super().advice_for(name, given)


class CaseSpec(Section):
    """The steps of one case."""

    shorthand = ("steps",)
    is_bare = True

    steps: Items[StepSpec] | None = key("The steps that run in this case.")

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        return as_mapping(node, "steps")


class OnErrorSpec(Section):
    """`skip`, or steps."""

    shorthand = ("steps",)
    is_bare = True

    skip: Annotated[str, one_of(Literal["skip"])] | None = key("The step's value is null.")
    steps: Items[StepSpec] | None = key("They return, fail, or end with the value that stands in.")

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        if isinstance(node, Scalar) and node.text != "skip":
            help = "write 'skip' to go on without the value, or list the steps that run in its place"
            raise Mistake(codes.INVALID_VALUE, node.span, "'on_error' takes 'skip' or steps", help)
        return as_mapping(node, "skip" if isinstance(node, Scalar) else "steps")
