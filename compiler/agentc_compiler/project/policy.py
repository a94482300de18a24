"""What the project's engineers allow its specs to use."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.project import codes
from agentc_compiler.syntax.nodes import Scalar

Patterns = tuple[str, ...]


@dataclass(frozen=True)
class Policy:
    """Each list holds patterns with `*`, and None allows anything. The `refuse_` methods raise `Mistake`."""

    models: Patterns | None = None
    hosts: Patterns | None = None
    env: Patterns | None = None
    python: Patterns | None = None
    """None allows the project's own modules."""
    commands: Patterns = ()

    def refuse_model(self, model: str, span: Span) -> None:
        _refuse_unlisted("models", self.models, model, f"the model '{model}'", span)

    def refuse_host(self, host: str, span: Span) -> None:
        patterns = self.hosts and tuple(pattern.lower() for pattern in self.hosts)
        _refuse_unlisted("hosts", patterns, host.lower().rstrip("."), f"the host '{host}'", span)

    def refuse_variable(self, name: str, span: Span) -> None:
        _refuse_unlisted("env", self.env, name, f"the environment variable '{name}'", span)

    def refuse_module(self, module: str, span: Span, *, is_own: bool) -> None:
        if self.python is None and not is_own:
            message = f"'{module}' is not one of the project's own modules"
            help = f"wrap it in a module of the project, or ask an engineer to list it under {_place('python')}"
            raise Mistake(codes.NOT_ALLOWED, span, message, help)
        _refuse_unlisted("python", self.python, module, f"the module '{module}'", span)

    def refuse_command(self, command: Scalar, args: Sequence[Scalar], env_names: Sequence[Scalar]) -> None:
        words, variables = [command.text, *(arg.text for arg in args)], [name.text for name in env_names]
        if not any(_allows_command(shlex.split(pattern), words, variables) for pattern in self.commands):
            entry = " ".join([*(f"{name}=*" for name in variables), shlex.join(words)])
            help = f"ask an engineer to add this to the list {_place('commands')}: {entry}"
            raise Mistake(codes.NOT_ALLOWED, command.span, "the project does not allow this command", help)


def _refuse_unlisted(key: str, patterns: Patterns | None, value: str, described: str, span: Span) -> None:
    if patterns is not None and not any(_matches(value, pattern) for pattern in patterns):
        allowed = f"use {listing(patterns)}, or " if patterns else ""
        help = f"{allowed}ask an engineer to list it under {_place(key)}"
        raise Mistake(codes.NOT_ALLOWED, span, f"the project does not allow {described}", help)


def _allows_command(pattern: list[str], words: list[str], variables: list[str]) -> bool:
    # A variable such as LD_PRELOAD or NODE_OPTIONS can make any program run other code, so each is listed too.
    assignments = list(takewhile(lambda word: re.fullmatch(r"[\w*]+=\*", word), pattern))
    expected = pattern[len(assignments) :]
    if expected[-1:] == ["*"]:
        expected, words = expected[:-1], words[: len(expected) - 1]
    return (
        len(words) == len(expected)
        and all(map(_matches, words, expected))
        and all(any(_matches(name, allowed.removesuffix("=*")) for allowed in assignments) for name in variables)
    )


def _matches(value: str, pattern: str) -> bool:
    """Only `*` is special."""
    return fnmatchcase(value, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _place(key: str) -> str:
    return f"'policy.{key}' in the project's configuration"
