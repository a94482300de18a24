"""Mistakes between a spec and the Python code that it names."""

from agentc_compiler.diagnostics import Code

_TOOL = "tools:\n  get_time:\n    description: The time.\n    returns: {}\n    python: clock:{}"
_CLOCK = {"clock.py": 'def get_time() -> str:\n    return "noon"\n'}

MISSING_PYTHON = Code(
    "missing-python",
    "The module, function or class that `python` names is not there. Modules are looked for in the project's folder, "
    "in its `src` folder and among the installed packages. The types are generated all the same, so that the missing "
    "function can be written against them.",
    wrong=_TOOL.format("string", "get_times"),
    right=_TOOL.format("string", "get_time"),
    files=_CLOCK,
)
WRONG_SIGNATURE = Code(
    "wrong-signature",
    "The function's parameters or result differ from the spec's. A tool gets its `params` by keyword; a check gets "
    "the value and returns nothing. With `context: true`, a `RunContext` comes first. Either may be `async`.",
    wrong=_TOOL.format("number", "get_time"),
    right=_TOOL.format("string", "get_time"),
    files=_CLOCK,
)
CIRCULAR_IMPORT = Code(
    "circular-import",
    "The class of a `python` dep is imported together with the agent, so its module cannot import the generated "
    "package. Modules of tools and checks can.",
    wrong="deps:\n  pool: {python: shop:Pool}",
    right="deps:\n  pool: {python: pools:Pool}",
    files={"shop.py": "import generated\n\n\nclass Pool: ...\n", "pools.py": "class Pool: ...\n"},
)
PYTHON_SYNTAX = Code(
    "python-syntax",
    "A Python file that a spec refers to cannot be read, usually because of a syntax error. Nothing else is "
    "type-checked until it is mended.",
)
GENERATED_CODE = Code(
    "generated-code",
    "mypy objects to the generated code itself, or could not run. Unless a `python` dep names something that is not a "
    "plain class, this is a fault in agentc.",
)
