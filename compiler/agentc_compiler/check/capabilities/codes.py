"""Mistakes in `capabilities`."""

from agentc_compiler.diagnostics import Code

UNKNOWN_CAPABILITY = Code(
    "unknown-capability",
    "A name under `capabilities` is a built-in, or the `id` of a bundle in a file that the spec imports.",
    wrong="imports: [_tone.yaml]\ncapabilities: [polit]",
    right="imports: [_tone.yaml]\ncapabilities: [polite]",
    files={"specs/_tone.yaml": "capabilities:\n  - {id: polite, instructions: Be polite.}\n"},
)
INVALID_BUNDLE = Code(
    "invalid-bundle",
    "A bundle has to hold something. One in a shared file needs an `id`, and one with `defer_loading` a `description` "
    "too, which is all that the model sees of it. No two bundles of an agent have the same `id`.",
    wrong="capabilities:\n  - {id: returns, defer_loading: true, instructions: Returns are free.}",
    right="capabilities:\n  - id: returns\n    description: The rules for sending goods back.\n"
    "    defer_loading: true\n    instructions: Returns are free.",
)
NO_EFFECT = Code(
    "no-effect",
    "A capability can do nothing for this agent, as `tool_search` cannot when no tool has `defer_loading: true`.",
    wrong="capabilities: [tool_search]",
    right="tools:\n  ask: {description: Ask the warehouse., external: true, defer_loading: true}\n"
    "capabilities: [tool_search]",
)
