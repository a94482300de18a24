"""The outcomes of tests, as text and as JUnit XML."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree import ElementTree

from agentc_commands.testing.attempt import Attempt
from agentc_commands.testing.runner import Outcome
from agentc_compiler.check.spec_tests.codes import UNUSED_CASE
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.diagnostics.escapes import with_escapes
from agentc_compiler.ir.tests import StepCase
from agentc_runtime import (
    FilePart,
    ModelMessage,
    RetryPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

_LONGEST_TURN = 2_000
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def explanation(outcome: Outcome) -> list[str]:
    """Of a test's first failed attempt, and of the others' reasons if they differ."""
    first, *others = outcome.failed
    lines = list(_failures(first, outcome))
    seen = {failure.message for failure in first.failures}
    for other in others:
        if unseen := [failure for failure in other.failures if failure.message not in seen]:
            seen |= {failure.message for failure in unseen}
            lines += ["In another run:", *_failures(Attempt(unseen, []), outcome)]
    return lines


def warnings(outcome: Outcome) -> Iterator[Diagnostic]:
    for case in outcome.unused:
        if isinstance(case, StepCase):
            message = f"the step '{case.step}' never took this {'value' if case.outcome == 'result' else 'failure'}"
            help = "see whether the run comes to that step as often as you expect, or remove this"
        else:
            message = f"no call of '{case.tool}' used this case"
            help = "compare its 'args' with those of the calls, or remove it"
        yield Diagnostic("warning", UNUSED_CASE, case.span or outcome.span, message, help)


def _failures(attempt: Attempt, outcome: Outcome) -> Iterator[str]:
    for failure in attempt.failures:
        span = failure.span or outcome.span
        first, *rest = "\n".join([failure.message, *failure.details]).split("\n")
        yield f"{span.file.path}:{span.line}: {first}"
        yield from (f"  {line}" for line in rest)
    if attempt.messages:
        yield "Conversation:"
        for speaker, text in turns(attempt.messages):
            shown = text[:_LONGEST_TURN].strip() + "..." * (len(text) > _LONGEST_TURN)
            yield from (f"  {'' if at else speaker:<6} {line}" for at, line in enumerate(shown.splitlines() or [""]))


def turns(messages: Sequence[ModelMessage]) -> Iterator[tuple[str, str]]:
    for part in (part for message in messages for part in message.parts):
        match part:
            case UserPromptPart(content):
                yield "user", content
            case FilePart():
                yield "user", f"attaches {part.name or part.media_type}"
            case TextPart(content):
                yield "model", content
            case ToolCallPart():
                yield "model", f"calls {part.tool_name} {part.args_as_json()}"
            case ToolReturnPart() if not (part.tool_name.startswith("final_result") and part.outcome == "success"):
                yield "tool", f"{part.tool_name}: {part.model_response()}"
            case RetryPromptPart(content):
                yield "retry", content


def junit(outcomes: Sequence[Outcome]) -> bytes:
    def counts(group: Sequence[Outcome]) -> dict[str, str]:
        failures, seconds = sum(bool(each.failed) for each in group), sum(each.seconds for each in group)
        return {"tests": str(len(group)), "failures": str(failures), "errors": "0", "time": f"{seconds:.3f}"}

    root = ElementTree.Element("testsuites", counts(outcomes), name="agentc")
    for agent, grouped in groupby(outcomes, lambda outcome: outcome.agent):
        group = list(grouped)
        suite = ElementTree.SubElement(root, "testsuite", counts(group), name=_xml(agent))
        for outcome in group:
            place = {"file": _xml(outcome.span.file.path), "line": str(outcome.span.line)}
            names = {"classname": _xml(agent), "name": _xml(outcome.name), "time": f"{outcome.seconds:.3f}"}
            case = ElementTree.SubElement(suite, "testcase", names | place)
            if outcome.failed:
                failure = ElementTree.SubElement(case, "failure", message=_xml(outcome.failed[0].failures[0].message))
                failure.text = _xml("\n".join(explanation(outcome)))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _xml(text: str) -> str:
    return with_escapes(_NOT_XML, text)
