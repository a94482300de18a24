"""Mistakes in `tests`."""

from agentc_compiler.diagnostics import Code

_TOOL = "tools:\n  count: {description: Count the stock., returns: integer, external: true}\n"

INVALID_TEST = Code(
    "invalid-test",
    "A test does not fit its agent. Its deps, input, tool results and script are held to the spec's types, and a field "
    "that a type lacks is taken for a slip. In a script it is only a warning before the last reply, since a test may "
    "show how a model's mistake is mended. An eval's deps and tool results are checked in the same way.",
    wrong=f"{_TOOL}tests:\n  it counts:\n    prompt: How many?\n    tools: {{count: three}}",
    right=f"{_TOOL}tests:\n  it counts:\n    prompt: How many?\n    tools: {{count: 3}}",
)
UNUSED_CASE = Code(
    "unused-case",
    "No call uses this entry of `tool_cases`, or no step this value of `steps` or `step_cases`, so the test does not "
    "try what it seems to. Often the case's `args` "
    "differ from the call's. A build sees it when a script never calls the tool, and `agentc test` after a run.",
    wrong=f"{_TOOL}tests:\n  it fails:\n    prompt: How many?\n    tool_cases: [{{tool: count, fails: Closed.}}]\n"
    "    script: [output: Sorry.]",
    right=f"{_TOOL}tests:\n  it fails:\n    prompt: How many?\n    tool_cases: [{{tool: count, fails: Closed.}}]\n"
    "    script: [call: count, output: Sorry.]",
)
