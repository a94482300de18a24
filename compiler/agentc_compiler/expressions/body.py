"""The statements of a generated function, and their text."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TypeAlias

from agentc_compiler.expressions import text
from agentc_compiler.expressions.facts import Test, both, one_of
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir.types import Type, TypeTable
from agentc_compiler.types import kinds


@dataclass(eq=False)
class Variable:
    name: str
    types: list[Type] = field(default_factory=list)
    """Of each value that it is given."""


@dataclass
class Assign:
    variable: Variable
    value: Value
    is_first: bool


@dataclass
class Branch:
    arms: list[tuple[Test, list["Statement"]]]
    otherwise: list["Statement"]


@dataclass
class Repeat:
    variable: str
    items: Value
    condition: Test | None
    index: str
    length: str
    body: list["Statement"]
    otherwise: list["Statement"]


Statement: TypeAlias = text.Piece | Assign | Branch | Repeat


def reads(code: str) -> set[str]:
    """The variables that some Python reads and does not bind itself."""
    found = list(ast.walk(ast.parse(code)))
    bound = {node.arg for node in found if isinstance(node, ast.arg)}
    bound |= {node.id for node in found if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return {node.id for node in found if isinstance(node, ast.Name)} - bound


def returning_text(statements: Sequence[Statement], parts: str, table: TypeTable) -> list[str]:
    """Lines that return what the statements print. `parts` is a free name."""
    writer = _Writer(parts, table)
    printing = next((n for n, each in enumerate(statements) if not isinstance(each, Assign)), len(statements))
    pieces = [each for each in statements[printing:] if isinstance(each, str | Value)]
    if len(pieces) == len(statements) - printing:
        last = f"return {writer.use(text.joined(pieces, wrap=True)[0])}"
        return [*writer.block(statements[:printing]), last]
    lines = writer.block(statements)
    return [f"{parts}: list[str] = []", *lines, f'return "".join({parts})'] if lines else ['return ""']


def indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines or ["pass"]]


@dataclass
class _If:
    """An `if` without other branches, kept whole so that one around it can be joined to it."""

    test: Test
    lines: list[str]

    def written(self) -> list[str]:
        return [f"if {self.test.code}:", *indented(self.lines)]


class _Writer:
    """Works backwards, so that it can leave out a variable that nothing reads."""

    def __init__(self, parts: str, table: TypeTable) -> None:
        self._parts, self._table = parts, table
        self._read: set[str] = set()

    def use(self, code: str) -> str:
        self._read |= reads(code)
        return code

    def block(self, statements: Sequence[Statement]) -> list[str]:
        return _flat(self._chunks(statements))

    def _chunks(self, statements: Sequence[Statement]) -> list[list[str] | _If]:
        chunks: list[list[str] | _If] = []
        for is_text, group in groupby(reversed(statements), key=lambda each: isinstance(each, str | Value)):
            run = list(group)
            if is_text:
                chunks.append(self._print([each for each in reversed(run) if isinstance(each, str | Value)]))
            for statement in run:
                if isinstance(statement, Assign):
                    chunks.append(self._assign(statement))
                elif isinstance(statement, Branch):
                    chunks.append(self._branch(statement))
                elif isinstance(statement, Repeat):
                    chunks.append(self._repeat(statement))
        return [chunk for chunk in reversed(chunks) if chunk]

    def _print(self, pieces: list[text.Piece]) -> list[str]:
        code = self.use(text.joined(pieces, wrap=True)[0])
        return [] if code == '""' else [f"{self._parts}.append({code})"]

    def _assign(self, statement: Assign) -> list[str]:
        variable, value = statement.variable, statement.value
        if variable.name not in self._read:
            return []
        is_evident = value.is_path or value.generator or not value.kinds & {"list", "map", "json"}
        assignment = f"{variable.name} = {self.use(value.code)}"
        if not statement.is_first or (len(variable.types) == 1 and is_evident and value.kinds != {"null"}):
            return [assignment]
        declared = kinds.annotation(kinds.either(*variable.types), self._table)
        if declared == kinds.annotation(value.type, self._table):
            return [f"{variable.name}: {declared} = {value.code}"]
        # mypy narrows a variable only at an assignment that follows its declaration.
        return [f"{variable.name}: {declared}", assignment]

    def _branch(self, statement: Branch) -> list[str] | _If:
        if choice := _as_choice(statement):
            return self._assign(choice)
        otherwise = self.block(statement.otherwise)
        bodies = [self._chunks(body) for _, body in reversed(statement.arms)][::-1]
        while bodies and not bodies[-1] and not otherwise:
            bodies.pop()
        arms: list[tuple[Test, list[str]]] = []
        for number, ((test, _), chunks) in enumerate(zip(statement.arms, bodies, strict=False), 1):
            self.use(test.code)
            arm = _under(test, chunks) if number == len(bodies) and not otherwise else _If(test, _flat(chunks))
            if len(bodies) == 1 and not otherwise:
                return arm
            arms.append((one_of(arms.pop()[0], arm.test) if arms and arms[-1][1] == arm.lines else arm.test, arm.lines))
        written = []
        for number, (test, lines) in enumerate(arms):
            written += [f"{'elif' if number else 'if'} {test.code}:", *indented(lines)]
        return [*written, "else:", *indented(otherwise)] if otherwise else written

    def _repeat(self, loop: Repeat) -> list[str]:
        otherwise, chunks = self._chunks(loop.otherwise), self._chunks(loop.body)
        if not (chunks or otherwise):
            return []
        items, counted, condition = self.use(loop.items.code), loop.index in self._read, loop.condition
        before, after = [], []
        if condition:
            self.use(condition.code)
        target = loop.variable if loop.variable in self._read else "_"
        if loop.length in self._read or (otherwise and condition):
            each = (
                f"1 for {target} in {loop.items.at(Precedence.OR)} if {condition.at(Precedence.OR)}"
                if condition
                else None
            )
            before.append(f"{loop.length} = {f'sum({each})' if each else f'len({items})'}")
        if otherwise:
            after = _under(
                Test(f"not {loop.length if condition else loop.items.atom}", Precedence.NOT), otherwise
            ).written()
        if condition and counted:
            before.append(f"{loop.index} = 0")
            chunks.insert(0, [f"{loop.index} += 1"])
        elif counted:
            target, items = f"{loop.index}, {target}", f"enumerate({items}, 1)"
        lines = _under(condition, chunks).written() if condition else _flat(chunks)
        return [*before, f"for {target} in {items}:", *indented(lines), *after]


def _as_choice(branch: Branch) -> Assign | None:
    """An `if` and `else` that only set one variable, as one assignment."""
    match branch:
        case Branch([(test, [Assign() as first])], [Assign() as second]) if first.variable is second.variable:
            code = f"{first.value.at(Precedence.OR)} if {test.at(Precedence.OR)} else {second.value.code}"
            return replace(first, value=first.value.derive(code, first.value.type, level=Precedence.IF))
    return None


def _under(test: Test, chunks: list[list[str] | _If]) -> _If:
    if len(chunks) == 1 and isinstance(inner := chunks[0], _If):
        return _If(both(test, inner.test), inner.lines)
    return _If(test, _flat(chunks))


def _flat(chunks: list[list[str] | _If]) -> list[str]:
    return [line for chunk in chunks for line in (chunk.written() if isinstance(chunk, _If) else chunk)]
