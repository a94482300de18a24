"""A run of a program, and the function that fills in its arguments."""

import shlex
from dataclasses import dataclass

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.address import Pairs
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Needs, Quote, Resource, Target, sources, used
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.python.literals import bracketed, literal


@dataclass(frozen=True)
class CommandCall(Backend):
    program: str
    arguments: tuple[Compiled, ...]
    stdin: Compiled | None
    env: Pairs
    prints_json: bool
    levels_up: int
    """From a generated module's folder to the project's, where the program is run."""

    @property
    def _words(self) -> list[str]:
        return [self.program, *(argument.source for argument in self.arguments)]

    @property
    def target(self) -> Target:
        read = frozenset(name for _, template in self.env for name in template.deps_read)
        return Resource("run", "command", shlex.join(self._words), read)

    @property
    def identity(self) -> object:
        return used({"run": self._words, "stdin": self.stdin and self.stdin.source, "env": sources(self.env)})

    @property
    def settings(self) -> dict[str, object]:
        return {"program": self.program, "arguments": self.arguments, "stdin": self.stdin, "env": self.env}

    @property
    def needs(self) -> Needs:
        fixed = (argument.constant for argument in self.arguments)
        return Needs(command=(self.program, *(word for word in fixed if isinstance(word, str))))

    @property
    def label(self) -> str:
        return f"run {self.program}"

    def action(self, quote: Quote) -> str:
        return f"runs {quote(shlex.join(self._words))}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        runtime = module.namespace.use("agentc_runtime.compiled", "command", "_command")
        writer = Expressions(module, f"{tool.python_name}_command", tool.args.type)
        words, takes_options = [literal(self.program)], True
        for argument in self.arguments:
            # A dash that the author wrote, as in --since={{ args.day }}, is meant as an option.
            is_guarded = takes_options and argument.constant is None and not argument.source.startswith("-")
            words.append(call(f"{runtime}.not_an_option", writer.of(argument)) if is_guarded else writer.of(argument))
            takes_options &= argument.constant != "--"
        invocation = call(
            f"{runtime}.Invocation",
            bracketed("[", words, "]"),
            stdin=writer.of(self.stdin) if self.stdin else None,
            env=writer.pairs(self.env) if self.env else None,
        )
        return call(
            f"{runtime}.Program",
            writer.finish(invocation, f"{runtime}.Invocation"),
            call(f"{runtime}.folder_above", "__file__", literal(self.levels_up)),
            prints_json=value(self.prints_json),
        )
