"""Templates, checks and the user's functions, as typed Python."""

from collections.abc import Collection, Iterable, Sequence

from agentc_compiler.emit.rendering import render_macro
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Assertion, Check
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import JSON, Type
from agentc_compiler.python.literals import LONG_TEXT, bracketed, literal
from agentc_compiler.python.names import class_name, free_name, variable_name

FUNCTIONS = "functions.py.jinja"


def context_parameter(module: ModuleWriter, name: str = "ctx") -> str:
    return f"{name}: {module.runtime('RunContext')}[Deps]"


def template(module: ModuleWriter, name: str, code: Compiled | None) -> str | None:
    if code is None:
        return None
    if code.constant is not None:
        source = literal(code.constant)
        return module.constant(name, source) if len(code.constant) > LONG_TEXT else source
    return compiled_function(module, name, code, "str")


def templates(module: ModuleWriter, name: str, codes: Sequence[Compiled]) -> str | None:
    sources = (template(module, _numbered(name, index, codes), code) for index, code in enumerate(codes))
    return items([source for source in sources if source])


def condition(module: ModuleWriter, name: str, code: Compiled | None) -> str | None:
    return compiled_function(module, name, code, "bool") if code else None


def checks(
    module: ModuleWriter, name: str, checks: Sequence[Check], subject: str, type_: Type, built_in: Sequence[str] = ()
) -> str | None:
    """`built_in` goes last, so that it sees what the user's functions have changed."""
    sources = []
    for index, check in enumerate(checks):
        numbered = _numbered(name, index, checks)
        if isinstance(check, Assertion):
            parameter = f"{subject}: {module.annotation(type_)}"
            function = compiled_function(module, numbered, check.code, "str | None", parameter)
            sources.append(call(module.runtime("Assertion"), function))
        else:
            load = loader(module, numbered, check)
            sources.append(call(module.runtime("PythonCheck"), load, context=value(check.context)))
    return items([*sources, *built_in])


class Expressions:
    """Writes compiled templates into one function, which `finish` defines."""

    def __init__(self, module: ModuleWriter, name: str, args: Type | None = None) -> None:
        self.module = module
        self._name = name
        self._parameters = [f"args: {module.annotation(args)}"] if args else []
        self._uses: set[str] = set()
        self._calls_read: set[str] = set()

    def of(self, code: Compiled) -> str:
        """One that is more than an expression gets a function of its own."""
        self._calls_read |= code.calls_read
        if code.expression is not None:
            self._uses |= code.uses
            return code.expression
        returns = "str" if code.gives_text else "object"
        function = compiled_function(self.module, f"{self._name}_text", code, returns, *self._parameters)
        return f"{function}({'ctx, args' if self._parameters else 'ctx'})"

    def pairs(self, pairs: Iterable[tuple[str, Compiled]]) -> str:
        """A dict."""
        return bracketed("{", [f"{literal(name)}: {self.of(code)}" for name, code in pairs], "}")

    def finish(self, result: str, returns: str) -> str:
        """The name of a function of `ctx`, and of `args` if there are any, that returns `result`."""
        body = f"return {result}"
        return _function(self.module, self._name, body, self._uses, self._calls_read, returns, self._parameters)


def compiled_function(module: ModuleWriter, name: str, code: Compiled, returns: str, *parameters: str) -> str:
    return _function(module, name, code.body, code.uses, code.calls_read, returns, parameters)


def _function(
    module: ModuleWriter,
    name: str,
    body: str,
    uses: Collection[str],
    calls_read: Collection[str],
    returns: str,
    parameters: Sequence[str],
) -> str:
    if "filters" in uses:
        module.namespace.adopt("agentc_runtime.compiled", "filters")
    scope = {
        "deps": "ctx.deps",
        "input": f"{module.runtime('run_input')}(ctx, {module.input_codec})",
        "run": f"{module.runtime('run_info')}(ctx)",
        "calls": "_calls(ctx)",
        "denied": "_denied(ctx)",
    }
    module.names_used.update(uses)
    name = module.private_name(name)
    block = render_macro(
        FUNCTIONS,
        "compiled",
        name=name,
        parameters=[context_parameter(module), *parameters],
        returns=returns,
        bindings=[(variable_name(key, module.table), source) for key, source in scope.items() if key in uses],
        body=body.strip("\n"),
    )
    if calls_read:
        tools = [literal(tool) for key, tool in module.tool_names.items() if key in calls_read or "*" in calls_read]
        block = f"@{call(module.runtime('reads_calls'), *tools)}\n{block}"
    module.blocks.append(block)
    return name


def loader(module: ModuleWriter, name: str, function: Function) -> str:
    """A function that imports the user's, typed so that mypy compares the two."""
    names = [name if function.by_keyword else variable_name(name) for name, _ in function.parameters]
    own = [f"{name}: {module.annotation(type_)}" for name, (_, type_) in zip(names, function.parameters, strict=True)]
    leading = [free_name("self", names), *[context_parameter(module, free_name("ctx", names))] * function.context]
    parameters = [*leading, "/", *["*"] * bool(own), *own] if function.by_keyword else [*leading, *own, "/"]
    # Whatever serialises will do for JSON, and `dict[str, int]` is not a `JsonValue` to a type checker.
    returns = "object" if function.returns in (None, JSON) else _awaitable_too(module, function.returns)
    load = module.private_name(f"load_{name}")
    block = render_macro(
        FUNCTIONS,
        "loader",
        name=load,
        protocol=module.private_name(class_name(name, "function")),
        protocol_base=module.namespace.use("typing", "Protocol"),
        signature=bracketed("def __call__(", parameters, f") -> {returns}"),
        module=function.reference.module,
        function=function.reference.name,
        local=variable_name(function.reference.name),
    )
    module.blocks.append(block)
    module.loaders[load] = function
    return load


def _awaitable_too(module: ModuleWriter, type_: Type | None) -> str:
    assert type_
    hint = module.annotation(type_)
    return f"{module.namespace.use('collections.abc', 'Awaitable')}[{hint}] | {hint}"


def _numbered(name: str, index: int, among: Sequence[object]) -> str:
    return f"{name}_{index + 1}" if len(among) > 1 else name
