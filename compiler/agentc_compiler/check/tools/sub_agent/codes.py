"""Mistakes in calls of other agents."""

from agentc_compiler.diagnostics import Code

_FILES = {"specs/translator.yaml": "model: ollama:llama3.2\ndeps: {language: string}\n"}
_TOOL = "tools:\n  translate:\n    description: Translate a text.\n    agent: "
_RIGHT = _TOOL + "translator\n    deps: {language: \"'French'\"}"

UNKNOWN_AGENT = Code(
    "unknown-agent",
    "`agent` takes the name of another spec of the project. Agents cannot call each other in a circle.",
    wrong=_TOOL + "translater",
    right=_RIGHT,
    files=_FILES,
)
AGENT_DEPS = Code(
    "agent-deps",
    "A tool has to give its agent every dep that has no default, each as an expression of a type that fits. Fixed "
    "text takes two pairs of quotes: the outer ones are YAML's.",
    wrong=_TOOL + "translator\n    deps: {language: 5}",
    right=_RIGHT,
    files=_FILES,
)
