"""Mistakes in `tests`."""

from agentc_compiler.diagnostics import Code

_TOOL = "tools:\n  count: {description: Count the stock., returns: integer, external: true}\n"

INVALID_TEST = Code(
    "invalid-test",
    "A test does not fit its agent. Its deps, input, tool results and script are held to the spec's types, and a field "
    "that a type lacks is taken for a slip. In a script it is only a warning before the last reply, since a test may "
    "show how a model's mistake is mended.",
    wrong=f"{_TOOL}tests:\n  it counts:\n    prompt: How many?\n    tools: {{count: three}}",
    right=f"{_TOOL}tests:\n  it counts:\n    prompt: How many?\n    tools: {{count: 3}}",
)
