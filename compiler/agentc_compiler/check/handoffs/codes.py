"""Mistakes in handoffs."""

from agentc_compiler.diagnostics import Code

INVALID_HANDOFF = Code(
    "invalid-handoff",
    "An agent that takes over gets the conversation and deps, and nothing else. So it cannot have an 'input' or be a "
    "workflow, and each dep that it needs has to come from a dep of the same name or from the handoff's 'deps'.",
    wrong="handoffs: [seats]",
    right="deps: {airline: string}\nhandoffs: [seats]",
    files={"specs/seats.yaml": "model: ollama:llama3.2\ndeps: {airline: string}\n"},
)
