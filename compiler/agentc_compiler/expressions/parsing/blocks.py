"""The blocks of a template. An expression that could not be read is None, and already reported."""

from dataclasses import dataclass, field
from typing import TypeAlias

from jinja2 import nodes

from agentc_compiler.expressions.parsing.lexing import Tag


@dataclass
class Print:
    value: nodes.Expr


@dataclass
class Set:
    name: str
    value: nodes.Expr | None
    tag: Tag


@dataclass
class Include:
    path: nodes.Const
    ends_line: bool


@dataclass
class If:
    tag: Tag
    arms: list[tuple[nodes.Expr | None, list["Block"]]]
    otherwise: list["Block"] | None = None


@dataclass
class For:
    tag: Tag
    names: list[str]
    """More than one only after a mistake."""
    items: nodes.Expr | None = None
    condition: nodes.Expr | None = None
    body: list["Block"] = field(default_factory=list)
    otherwise: list["Block"] | None = None


Block: TypeAlias = str | Print | Set | Include | If | For
