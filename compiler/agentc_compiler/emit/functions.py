"""Templates, checks and the user's functions, as typed Python."""

from collections.abc import Container, Iterable, Sequence

from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Assertion, Check, Function
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import JSON, Type
from agentc_compiler.literals import bracketed, literal
from agentc_compiler.names import class_name, free_name
from agentc_compiler.rendering import render_macro

FUNCTIONS = "functions.py.jinja"


def context_parameter(module: ModuleWriter, name: str = "ctx") -> str:
    return f"{name}: {module.runtime('RunContext')}[Deps]"


def template(module: ModuleWriter, name: str, code: Compiled | None) -> str | None:
    if code is None:
        return None
    if code.constant is not None:
        return module.constant(name, literal(code.constant))
    return compiled_function(module, name, code, "str")


def templates(module: ModuleWriter, name: str, codes: Sequence[Compiled]) -> str | None:
    sources = (template(module, _numbered(name, index, codes), code) for index, code in enumerate(codes))
    return items([source for source in sources if source])


def condition(module: ModuleWriter, name: str, code: Compiled | None) -> str | None:
    return compiled_function(module, name, code, "bool") if code else None


def checks(module: ModuleWriter, name: str, checks: Sequence[Check], subject: str, type_: Type) -> str | None:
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
    return items(sources)


class Expressions:
    """Writes compiled templates into one function, which `finish` defines."""

    def __init__(self, module: ModuleWriter, name: str, args: Type | None = None) -> None:
        self.module = module
        self._name = name
        self._parameters = [f"args: {module.annotation(args)}"] if args else []
        self._uses: set[str] = set()

    def of(self, code: Compiled) -> str:
        """One that is more than an expression gets a function of its own."""
        if code.expression is not None:
            self._uses |= code.uses
            return code.expression
        function = compiled_function(self.module, f"{self._name}_text", code, "str", *self._parameters)
        return f"{function}({'ctx, args' if self._parameters else 'ctx'})"

    def pairs(self, pairs: Iterable[tuple[str, Compiled]]) -> str:
        """A dict."""
        return bracketed("{", [f"{literal(name)}: {self.of(code)}" for name, code in pairs], "}")

    def finish(self, result: str, returns: str) -> str:
        """The name of a function of `ctx`, and of `args` if there are any, that returns `result`."""
        return _function(self.module, self._name, f"return {result}", self._uses, returns, self._parameters)


def compiled_function(module: ModuleWriter, name: str, code: Compiled, returns: str, *parameters: str) -> str:
    return _function(module, name, code.body, code.uses, returns, parameters)


def _function(
    module: ModuleWriter, name: str, body: str, uses: Container[str], returns: str, parameters: Sequence[str]
) -> str:
    if "filters" in uses:
        module.namespace.adopt("agentc_runtime.compiled", "filters")
    scope = {
        "deps": "ctx.deps",
        "input": f"{module.runtime('input_of')}(ctx, Input)",
        "run": f"{module.runtime('run_info')}(ctx)",
        "calls": "_calls(ctx)",
    }
    module.uses_calls |= "calls" in uses
    name = module.private_name(name)
    block = render_macro(
        FUNCTIONS,
        "compiled",
        name=name,
        parameters=[context_parameter(module), *parameters],
        returns=returns,
        bindings=[(variable, source) for variable, source in scope.items() if variable in uses],
        body=body.strip("\n"),
    )
    module.blocks.append(block)
    return name


def loader(module: ModuleWriter, name: str, function: Function) -> str:
    """A function that imports the user's, typed so that mypy compares the two."""
    names = [parameter for parameter, _ in function.parameters]
    own = [f"{parameter}: {module.annotation(type_)}" for parameter, type_ in function.parameters]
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
