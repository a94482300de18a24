"""The keys of a test."""

from typing import Annotated

from agentc_compiler.load.sections import Section, key, read_section
from agentc_compiler.load.values import Anything, FixedProse, Flag, Items, Pairs, Reader, Reading, Text
from agentc_compiler.nodes import Node, Sequence


class ToolCaseSpec(Section):
    """What one call of a tool gives."""

    required = {"tool": "get_order"}
    exclusive = (("result", "fails", "retry"),)
    habits = {"returns": "result", "error": "fails", "call": "tool", "name": "tool"}

    tool: Text | None = key("The tool's name.")
    args: Pairs | None = key("Arguments that the call must have. Others can be anything.")
    result: Anything | None = key("The result.")
    fails: Text | None = key("What the model is told of a call that fails.")
    retry: Text | None = key("What the model is told when it has to try again.")


class ReplySpec(Section):
    """Something that the model says: a call, or its output."""

    exclusive = (("call", "output"), ("args", "output"))
    habits = {"tool": "call", "text": "output", "reply": "output", "arguments": "args", "params": "args"}

    call: Text | None = key("The name of the tool that it calls.")
    args: Pairs | None = key("The call's arguments.")
    output: Anything | None = key("Its final answer.")


def _read_reply(node: Node, reading: Reading) -> list[ReplySpec]:
    parts = node.items if isinstance(node, Sequence) and node.items else (node,)
    return [part for each in parts if (part := read_section(ReplySpec, each, reading.report, reading.key))]


Reply = Annotated[list[ReplySpec], Reader(_read_reply, {"type": "array"}, (ReplySpec,))]


class TestSpec(Section):
    """One run of the agent, and what must hold after it."""

    exclusive = (("prompt", "input"),)
    habits = {
        **dict.fromkeys(("assert", "expected", "asserts", "checks", "then"), "expect"),
        **dict.fromkeys(("mocks", "results", "stubs"), "tools"),
        **dict.fromkeys(("message", "user"), "prompt"),
        "vars": "deps",
        "approval": "approve",
    }
    advice = {
        "output": "write what must hold under 'expect', as in: - output.total == 20",
        "name": "remove it: a test's name is the key that it stands under",
        "model": "choose another model with: agentc test --record --model PROVIDER:NAME",
    }

    prompt: FixedProse | None = key("The user's message.")
    input: Pairs | None = key("The input, for an agent that has one.")
    deps: Pairs | None = key("The deps. Secrets and those with 'env' can be left out.")
    today: Text | None = key("What run.today is, as in 2026-01-31.")
    tools: Pairs | None = key("For each tool, the result that it gives in place of running.")
    tool_cases: Items[ToolCaseSpec] | None = key("Results and failures of single calls, tried before 'tools'.")
    real_tools: Items[Text] | None = key("The tools that really run.")
    approve: Items[Flag] | None = key("The answer to each request for approval, or a list of answers in turn.")
    script: Items[Reply] | None = key("The model's replies, in place of a recording.")
    expect: Items[Text] | None = key("Expressions over output, calls and run that must hold.")
