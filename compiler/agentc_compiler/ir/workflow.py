"""A workflow's steps, as a tree.

Each value is a variable of the generated code, and `Compiled.uses` holds the names of the variables that are read.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.implementation import Callee
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Type

FLOW = "flow"
STEP = "step"
ERROR = "error"
DEPS = "deps"
RUN = "run"
"""The variables whose names are fixed."""


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type


@dataclass(frozen=True)
class Closure:
    """What a function of its own takes from the steps around it."""

    parameters: tuple[Variable, ...]
    known: tuple[str, ...]
    """Python conditions that earlier steps have proved, which type checkers do not carry into a function."""


@dataclass(frozen=True)
class Conversion:
    """From a value that has what a type needs, to that type."""

    type: Type
    members: tuple[tuple[str, Type], ...] = ()
    """For a union whose members cannot be told by their fields: the member that each class of value becomes."""


@dataclass(frozen=True)
class Value:
    code: Compiled
    closure: Closure | None = field(default=None, compare=False)
    """Set if the code is more than an expression."""
    conversion: Conversion | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Block:
    steps: tuple["Step", ...]
    value: Value | None = None
    """What it gives, if that is needed and it reaches its end."""
    ends: bool = False
    """Whether every way through it returns or fails."""

    def walk(self) -> Iterator["Step"]:
        """The steps at every depth, as they are written."""
        for step in self.steps:
            yield step
            for block in step.blocks:
                yield from block.walk()


@dataclass(frozen=True)
class RunAgent:
    name: str
    module: str
    prompt: Value | None
    """Text or the agent's input. Without it the agent goes on with its thread."""
    deps: tuple[tuple[str, Value], ...]
    """With those that are passed on by name."""
    thread: str | None
    retries: int
    output: Conversion | None = field(compare=False)
    """From the agent's classes to the workflow's."""
    can_pause: bool
    host_deps: frozenset[str]
    """The workflow's deps that have a say in where that agent's requests go."""

    @property
    def callee(self) -> Callee:
        deps = tuple((name, value.code) for name, value in self.deps)
        return Callee(self.name, self.module, deps, self.can_pause, self.host_deps)


@dataclass(frozen=True)
class CallTool:
    name: str
    args: Value
    retries: int


@dataclass(frozen=True)
class Ask:
    question: Value
    returns: Type


@dataclass(frozen=True)
class NameValue:
    value: Value


@dataclass(frozen=True)
class Branch:
    label: str
    """`then`, `else` or the name of a case."""
    condition: Compiled | None
    """None for the last, which takes what is left."""
    block: Block
    known: tuple[str, ...] = field(default=(), compare=False)
    """Python conditions that hold in it, though type checkers cannot tell."""


@dataclass(frozen=True)
class Choose:
    """An `if` or a `match`."""

    subject: str
    """As the author wrote it."""
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class ForEach:
    items: Value
    item: Variable
    index: str = field(compare=False)
    """The variable behind `loop.index`."""
    block: Block
    gives: Type | None = field(compare=False)
    """The type of the block's value."""
    closure: Closure = field(compare=False)
    concurrency: int


@dataclass(frozen=True)
class Strand:
    """One of the steps that run at once."""

    block: Block
    closure: Closure = field(compare=False)
    gives: tuple[Variable, ...] = field(compare=False)


@dataclass(frozen=True)
class Parallel:
    strands: tuple[Strand, ...]


@dataclass(frozen=True)
class Repeat:
    rounds: int
    block: Block
    until: Compiled | None
    index: str = field(compare=False)
    previous: tuple[tuple[Variable, str], ...] = field(compare=False)
    """Each variable behind `previous`, with the one whose value it keeps."""


@dataclass(frozen=True)
class Return:
    value: Value


@dataclass(frozen=True)
class Fail:
    message: Value


Action: TypeAlias = RunAgent | CallTool | Ask | NameValue | Choose | ForEach | Parallel | Repeat | Return | Fail


Skip: TypeAlias = Literal["skip"]


@dataclass(frozen=True)
class Handler:
    block: Block
    message: str = field(compare=False)
    """The variable behind `error.message`."""
    denied: str = field(compare=False)


@dataclass(frozen=True)
class Step:
    name: str
    """Its id, or else made up. Only steps in different branches share one."""
    id: str | None
    kind: str
    """The key that says what it does."""
    type: Type | None
    """Of what it gives when it runs and succeeds. None if it has no value, or none that is needed."""
    action: Action
    when: Compiled | None
    timeout: float | None
    on_error: Handler | Skip | None
    span: Span = field(compare=False)
    variable: Variable | None = field(compare=False)
    """Where its value is kept. The type covers `when` and `on_error`."""
    optional: tuple[str, ...] = field(compare=False)
    """The variables that some way through it gives no value."""
    lost: tuple[str, ...] = field(compare=False)
    """Those whose values do not count if it fails."""
    named_at: Span | None = field(default=None, compare=False, repr=False)

    @property
    def expressions(self) -> list[Compiled]:
        """Its own conditions, templates and values, without those of the steps inside."""
        own: list[Value | Compiled | None]
        match self.action:
            case RunAgent(prompt=prompt, deps=deps):
                own = [prompt, *(value for _, value in deps)]
            case CallTool(args=one) | Ask(one) | NameValue(one) | ForEach(one) | Return(one) | Fail(one):
                own = [one]
            case Choose(branches=branches):
                own = [branch.condition for branch in branches]
            case Repeat(until=until):
                own = [until]
            case Parallel():
                own = []
        return [each.code if isinstance(each, Value) else each for each in (self.when, *own) if each]

    @property
    def blocks(self) -> list[Block]:
        match self.action:
            case Choose(branches=branches):
                own = [branch.block for branch in branches]
            case Parallel(strands):
                own = [strand.block for strand in strands]
            case ForEach(block=block) | Repeat(block=block):
                own = [block]
            case _:
                own = []
        return [*own, self.on_error.block] if isinstance(self.on_error, Handler) else own


@dataclass(frozen=True)
class Workflow:
    block: Block
    start: Variable = field(compare=False)
    """The input or the prompt."""
    can_pause: bool
    variables: frozenset[str] = field(compare=False)
    types: frozenset[Type] = field(compare=False)
    """All that its code mentions."""
    watched: dict[str, str] = field(default_factory=dict, compare=False)
    """The variable of each id that a test reads. The code hands their values over."""

    @property
    def agent_steps(self) -> list[tuple[Step, RunAgent]]:
        return [(step, step.action) for step in self.block.walk() if isinstance(step.action, RunAgent)]

    @property
    def host_deps(self) -> frozenset[str]:
        return frozenset().union(*(action.host_deps for _, action in self.agent_steps))
