"""Checks a `command` tool."""

import re
from dataclasses import replace

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.check.tools.programs import check_variable_names, check_variables
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.ir.types import STRING
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.command.implementation import CommandCall
from agentc_compiler.tool_kinds.command.keys import CommandSpec
from agentc_compiler.types import kinds

_FILLED_IN = re.compile(r"\{[{%#](.*[}%#]\})?", re.DOTALL)
_SHELL_WORDS = ("|", "||", "&&", ">", ">>", "2>&1")
_TEXT_KINDS = {"string", "date", "datetime", "uuid", "null"}
_EXAMPLE = 'as in run: [wc, -w, --, "{{ args.path }}"]'


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    args, returns = signatures.params(key.text, spec), signatures.returns(key.text, spec) or ResolvedType(STRING)
    return ToolSource(args, returns, lambda scopes: _call(spec.command, args, returns, scopes))


def _call(spec: CommandSpec | None, args: ResolvedType, returns: ResolvedType, scopes: Scopes) -> CommandCall | None:
    if spec is None or spec.run is None:
        return None
    errors, names = scopes.report.error_count, {"args": args.type, **scopes.records}
    with scopes.report.catching():
        _check_words(spec.run, spec, scopes)
    arguments = tuple(found for word in spec.run[1:] if (found := scopes.outgoing(word, **names)))
    stdin = scopes.outgoing(spec.stdin, **names) if spec.stdin else None
    env = check_variables(spec.env, scopes, **names)
    if scopes.report.error_count > errors:
        return None
    prints_json = not {*map(kinds.kind, kinds.members(returns.type, scopes.table))} <= _TEXT_KINDS
    return CommandCall(spec.run[0].text, arguments, stdin, env, prints_json, scopes.project.levels_up)


def _check_words(words: list[Scalar], spec: CommandSpec, scopes: Scopes) -> None:
    if not words or not words[0].text.strip():
        raise Mistake(INVALID_VALUE, spec.span("run"), "this names no program", f"write a list, {_EXAMPLE}")
    program, *arguments = words
    first, *rest = _FILLED_IN.sub("*", program.text).split()
    if rest and (not re.search(r"[/\\]", first) or any(word.startswith(("-", "*")) for word in rest)):
        message = "no shell reads this, so all of it would be taken for the name of a program"
        raise Mistake(INVALID_VALUE, program.span, message, f"write a list of words, {_EXAMPLE}")
    if _FILLED_IN.search(program.text):
        message, help = "the program is fixed text, so nothing is filled in here", "make a tool for each program"
        raise Mistake(INVALID_VALUE, program.span, message, help)
    for word in words:
        if "\0" in word.text:
            raise Mistake(INVALID_VALUE, word.span, "a command cannot hold the character \\0", "remove it")
        if word.text in _SHELL_WORDS:
            message = f"no shell reads this, so '{program.text}' gets '{word.text}' as an argument"
            scopes.report.warning(INVALID_VALUE, word.span, message, "to join programs, put them in a script")
    # Only a * in the policy matches a *, so the letters inside a template cannot satisfy a pattern.
    outlines = [replace(word, text=_FILLED_IN.sub("*", word.text)) for word in arguments]
    scopes.project.policy.refuse_command(program, outlines, check_variable_names(spec.env))


CHECK_TOOL: CheckTool = _source
