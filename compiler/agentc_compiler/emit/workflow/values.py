"""What all functions of a workflow share: its constants, its annotations and its values."""

import ast
from collections.abc import Iterable
from textwrap import indent

from agentc_compiler.emit.tools import ToolWriter
from agentc_compiler.emit.writer import ModuleWriter, call
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.agent import Agent, Shape
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Choice, ListOf, MapOf, Named, Primitive, Type, Union, union
from agentc_compiler.python.literals import bracketed, literal
from agentc_compiler.python.names import free_name

_KINDS = {str: Primitive("string"), bool: Primitive("boolean"), int: Primitive("integer"), float: Primitive("number")}


class WorkflowWriter:
    def __init__(self, module: ModuleWriter, tools: ToolWriter, source: Agent, workflow: ir.Workflow) -> None:
        self.module = module
        self._tool_writer = tools
        self._tools = {tool.name: tool for tool in source.all_tools}
        self._taken = {*workflow.variables, *source.types}
        self._constants: dict[object, str] = {}
        self.agents: dict[str, str] = {}
        self.asks: list[str] = []
        self._asked: dict[str, int] = {}

    def runtime(self, name: str) -> str:
        return f"{self.module.namespace.use('agentc_runtime.compiled', 'workflow', 'wf')}.{name}"

    def local(self, wish: str) -> str:
        """The name for a further variable."""
        self._taken.add(name := free_name(wish, self._taken))
        return name

    def hint(self, type_: Type) -> str:
        """For a variable. Its collections are the read-only ones and it has no literals, as expressions assume."""
        use = self.module.namespace.use
        match type_:
            case Named("<run>"):
                return self.runtime("RunInfo")
            case Choice(values):
                return self.hint(union(*(_KINDS[type(value)] for value in values)))
            case ListOf(item):
                return f"{use('collections.abc', 'Sequence')}[{self.hint(item)}]"
            case MapOf(value):
                return f"{use('collections.abc', 'Mapping')}[{use('builtins', 'str')}, {self.hint(value)}]"
            case Union(()):
                return use("typing", "Never")
            case Union(members):
                return self.any_of(members)
        return self.module.annotation(type_)

    def any_of(self, types: Iterable[Type]) -> str:
        members = [member for type_ in types for member in getattr(type_, "members", None) or [type_]]
        hints = dict.fromkeys(self.hint(each) for member in members for each in _by_class(member))
        return " | ".join(sorted(hints, key=lambda hint: hint == "None"))

    def parameters(self, closure: ir.Closure) -> list[str]:
        return [f"{each.name}: {self.hint(each.type)}" for each in closure.parameters]

    def assertions(self, known: Iterable[str]) -> list[str]:
        return [f"assert {self._using_filters(condition)}" for condition in known]

    def expression(self, code: Compiled) -> str:
        assert code.expression is not None
        return self._using_filters(code.expression)

    def value(self, value: ir.Value, name: str) -> str:
        """One that is more than an expression gets a function, which is named after `name`."""
        if value.closure is None:
            return self.converted(self.expression(value.code), value.conversion)
        function = self.module.private_name(f"{name}_text")
        returns = self.module.namespace.use("builtins", "str" if value.code.gives_text else "object")
        head = bracketed(f"def {function}(", self.parameters(value.closure), f") -> {returns}:")
        self.define(head, [*self.assertions(value.closure.known), self._using_filters(value.code.body)])
        return self.converted(call(function, *(each.name for each in value.closure.parameters)), value.conversion)

    def define(self, head: str, lines: Iterable[str]) -> None:
        self.module.blocks.append("\n".join([head, indent("\n".join(lines), "    ")]))

    def converted(self, code: str, conversion: ir.Conversion | None) -> str:
        if conversion is None:
            return code
        if not conversion.members:
            return f"{self.codec(conversion.type)}.fit({code})"
        if conversion not in self._constants:
            codecs = [f"{literal(given)}: {self.codec(member)}" for given, member in conversion.members]
            members = self.runtime(f"Members[{self.module.annotation(conversion.type)}]")
            self._constants[conversion] = self.module.constant("members", call(members, bracketed("{", codecs, "}")))
        return f"{self._constants[conversion]}.fit({code})"

    def codec(self, type_: Type) -> str:
        if type_ not in self._constants:
            name = type_.name if isinstance(type_, Named) else type_.kind if isinstance(type_, Primitive) else "value"
            self._constants[type_] = self.module.codec(f"as_{name}", Shape(type_))
        return self._constants[type_]

    def agent(self, module: str) -> str:
        return self.agents.setdefault(module, self.module.namespace.use(f"..{module}", "agent", f"_{module}_agent"))

    def tool_codecs(self, name: str) -> tuple[str, str]:
        """Of its arguments and its result."""
        return self._tool_writer.args_codec(self._tools[name]), self._tool_writer.result_codec(self._tools[name])

    def ask(self, name: str, returns: Type) -> str:
        count = self._asked[name] = self._asked.get(name, 0) + 1
        key = literal(f"{name} {count}") if count > 1 else None
        source = call(self.runtime("Ask"), literal(name), self.codec(returns), key=key)
        self.asks.append(self.module.constant(f"ask_{name}", source))
        return self.asks[-1]

    def _using_filters(self, code: str) -> str:
        if "filters." in code and "filters" in _names(code):
            self.module.namespace.adopt("agentc_runtime.compiled", "filters")
        return code


def _by_class(member: Type) -> list[Type]:
    return [_KINDS[type(value)] for value in member.values] if isinstance(member, Choice) else [member]


def _names(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
