"""Mistakes in calls of other agents."""

from agentc_compiler.diagnostics import Code

_READER = "input: {scan: file}\nprompt: Read it.\n"
_READING = _READER + "tools:\n  read:\n    description: Read the scan.\n    agent: reader\n    input: "

AGENT_INPUT = Code(
    "agent-input",
    "Under `input`, a tool fills in fields of its agent's input, which the model then does not see. Each has to be a "
    "field of that input, and its value has to fit. An expression goes in braces.",
    wrong=_READING + "{scan: input.scan}",
    right=_READING + '{scan: "{{ input.scan }}"}',
    files={"specs/reader.yaml": "model: ollama:gemma3\n" + _READER},
)
