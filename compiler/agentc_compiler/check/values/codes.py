"""Mistakes in values that are written in YAML."""

from agentc_compiler.diagnostics import Code

_START = "input: {count: integer}\noutput: {total: integer}\nsteps:\n  - return: "

VALUE_DOES_NOT_FIT = Code(
    "value-does-not-fit",
    "A step is given a value of another type than it needs. An object fits if it has the fields that are needed, "
    "whatever its own type is called.",
    wrong=_START + '{sum: "{{ input.count }}"}',
    right=_START + '{total: "{{ input.count }}"}',
)
NEEDS_BRACES = Code(
    "needs-braces",
    "In a value or a prompt, text stands for itself, and only what is between `{{` and `}}` is worked out. Conditions "
    "and the list of `for_each` are expressions already, and take no braces.",
    wrong=_START + "{total: input.count}",
    right=_START + '{total: "{{ input.count }}"}',
)
