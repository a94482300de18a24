"""A workflow's steps in an author's words, for the terminal and for the playground."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class Lane:
    """A list of steps inside another."""

    label: str
    steps: list["OutlinedStep"]


@dataclass(frozen=True)
class OutlinedStep:
    name: str
    """As events and pauses call it."""
    kind: str
    detail: str
    notes: list[str]
    lanes: list[Lane]
    on_error: list["OutlinedStep"]


def outline(workflow: Agent) -> list[OutlinedStep]:
    """Empty for an agent that has no steps."""
    approvals = {tool.name: tool.approval for tool in workflow.all_tools}

    def steps(block: ir.Block) -> list[OutlinedStep]:
        return [
            OutlinedStep(
                step.name,
                step.kind,
                " ".join(_detail(step.action).split()),
                [" ".join(note.split()) for note in _notes(step, approvals)],
                [Lane(label, steps(inner)) for label, inner in lanes(step.action)],
                steps(step.on_error.block) if isinstance(step.on_error, ir.Handler) else [],
            )
            for step in block.steps
        ]

    return steps(workflow.workflow.block) if workflow.workflow else []


def outline_lines(steps: list[OutlinedStep], indent: str = "") -> Iterator[str]:
    for step in steps:
        notes = f" ({', '.join(step.notes)})" if step.notes else ""
        name = "" if re.fullmatch(rf"{step.kind}(_\d+)?", step.name) else f"{step.name}: "
        yield f"{indent}{name}{step.kind} {step.detail}".rstrip() + notes
        for lane in [*step.lanes, Lane("on_error", step.on_error)]:
            if lane.label and lane.steps:
                yield f"{indent}  {lane.label}:"
            yield from outline_lines(lane.steps, indent + ("    " if lane.label else "  "))


def lanes(action: ir.Action) -> list[tuple[str, ir.Block]]:
    """Only branches have labels."""
    match action:
        case ir.Choose(branches=branches):
            return [(branch.label, branch.block) for branch in branches]
        case ir.Parallel(strands):
            return [("", strand.block) for strand in strands]
        case ir.ForEach(block=block) | ir.Repeat(block=block):
            return [("", block)]
        case _:
            return []


def _detail(action: ir.Action) -> str:
    match action:
        case ir.RunAgent(name=text) | ir.CallTool(name=text) | ir.Choose(subject=text):
            return text
        case ir.Ask(value) | ir.NameValue(value) | ir.ForEach(value) | ir.Return(value) | ir.Fail(value):
            return value.code.source
        case ir.Repeat(rounds=rounds, until=until):
            times = "once" if rounds == 1 else f"{rounds} times"
            return f"at most {times}, until {until.source}" if until else times
        case ir.Parallel():
            return ""


def _notes(step: ir.Step, approvals: dict[str, Compiled | bool]) -> Iterator[str]:
    action = step.action
    if step.when:
        yield f"when {step.when.source}"
    if isinstance(action, ir.CallTool) and (approval := approvals.get(action.name)):
        yield f"needs approval when {approval.source}" if isinstance(approval, Compiled) else "needs approval"
    if isinstance(action, ir.RunAgent) and action.thread:
        yield f"thread {action.thread}"
    if isinstance(action, ir.RunAgent | ir.CallTool) and action.retries:
        yield f"retries {action.retries}"
    if isinstance(action, ir.ForEach) and action.concurrency > 1:
        yield f"{action.concurrency} at once"
    if step.timeout:
        yield f"timeout {step.timeout:g}s"
    if step.on_error == "skip":
        yield "skipped on error"
