"""The keys of a test."""

from typing import Annotated

from agentc_compiler.spec.reading.sections import Section, key, read_section
from agentc_compiler.spec.reading.values import (
    Anything,
    Count,
    Expression,
    FixedProse,
    Items,
    Pairs,
    ReadContext,
    Reader,
    Text,
)
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence


class ToolCaseSpec(Section):
    """What one call of a tool gives."""

    required = {"tool": "get_order"}
    exclusive = (("result", "fails", "retry"),)
    habits = {"returns": "result", "error": "fails", "call": "tool", "name": "tool"}

    tool: Text | None = key("The tool's name.")
    args: Pairs | None = key("Arguments that the call must have. Others can be anything.")
    result: Anything | None = key("What the tool gives for this call.")
    fails: Text | None = key("What the model is told of a call that fails.")
    retry: Text | None = key("What the model is told when it has to try again.")


class StepCaseSpec(Section):
    """What a workflow's step gives in one round, or for one item."""

    required = {"step": "ID"}
    exclusive = (("result", "fails"),)
    habits = {
        **dict.fromkeys(("value", "output", "returns", "answer"), "result"),
        **dict.fromkeys(("round", "item"), "index"),
        **dict.fromkeys(("id", "name"), "step"),
        "error": "fails",
    }

    step: Text | None = key("The step's id.")
    index: Count | None = key("The round or the item, counted from 1 like loop.index.")
    result: Anything | None = key("The step's value.")
    fails: Text | None = key("The message with which the step fails.")


class ReplySpec(Section):
    """Something that the model says: a call, or its output."""

    exclusive = (("call", "output"), ("args", "output"))
    habits = {"tool": "call", "text": "output", "reply": "output", "arguments": "args", "params": "args"}

    call: Text | None = key("The name of the tool that it calls.")
    args: Pairs | None = key("The call's arguments.")
    output: Anything | None = key("Its final answer.")
    agent: Text | None = key("In a workflow, the agent that says this.")


def _read_reply(node: Node, reading: ReadContext) -> list[ReplySpec]:
    parts = node.items if isinstance(node, Sequence) and node.items else (node,)
    return [part for each in parts if (part := read_section(ReplySpec, each, reading.report, reading.key))]


Reply = Annotated[list[ReplySpec], Reader(_read_reply, {"type": "array"}, (ReplySpec,))]


class DenialSpec(Section):
    """A request for approval is denied, with a reason."""

    required = {"deny": "That is too much."}
    habits = dict.fromkeys(("reason", "message", "denied"), "deny")

    deny: Text | None = key("The reason, which the model reads.")


def _read_approval(node: Node, reading: ReadContext) -> bool | str:
    if isinstance(node, Scalar) and isinstance(node.value, bool):
        return node.value
    if not isinstance(node, Mapping):
        help = "write true or false, without quotes, or deny with a reason as in: {deny: That is too much.}"
        raise reading.wrong(node, "true or false", help)
    denial = read_section(DenialSpec, node, reading.report, reading.key)
    return denial.deny.text if denial and denial.deny else False


Approval = Annotated[bool | str, Reader(_read_approval, {"type": "boolean"}, (DenialSpec,))]


class TestSpec(Section):
    """One run of the agent, and what must hold after it."""

    exclusive = (("prompt", "input"), ("refused", "script"), ("refused", "expect"), ("fails", "expect"))
    habits = {
        **dict.fromkeys(("assert", "expected", "asserts", "checks", "then"), "expect"),
        **dict.fromkeys(("mocks", "results", "stubs"), "tools"),
        **dict.fromkeys(("message", "user"), "prompt"),
        "vars": "deps",
        "approval": "approve",
    }
    advice = {
        "output": "write what must hold under 'expect', as in: - output.total == 20",
        "env": "give the values under 'deps', by the names of the deps",
        "description": "say it in the test's name, or in a comment that starts with #",
        "name": "remove it: a test's name is the key that it stands under",
        "model": "choose another model with: agentc test --record --model PROVIDER:NAME",
    }

    prompt: FixedProse | None = key("The user's message.")
    input: Anything | None = key("The input, for an agent that has one.")
    deps: Pairs | None = key("The deps. Secrets and those with 'env' can be left out.")
    today: Text | None = key("What run.today is, as in 2026-01-31.")
    tools: Pairs | None = key("For each tool, the result that it gives in place of running.")
    tool_cases: Items[ToolCaseSpec] | None = key("Results and failures of single calls, tried before 'tools'.")
    steps: Pairs | None = key("For a workflow's agent, tool and ask steps, the value in place of running.")
    step_cases: Items[StepCaseSpec] | None = key("Values and failures of single rounds or items, tried before 'steps'.")
    real_tools: Items[Text] | None = key("The tools that really run.")
    approve: Items[Approval] | None = key(
        "The answer to each request for approval: true, false or {deny: REASON}. A list gives answers in turn."
    )
    script: Items[Reply] | None = key("The model's replies, in place of a recording.")
    refused: Text | None = key("Words from the message with which one of 'input_checks' has to refuse the run.")
    fails: Text | None = key("Words from the message with which a workflow has to fail.")
    expect: Items[Expression] | None = key("Conditions that must hold after the run, such as output.total == 20.")
