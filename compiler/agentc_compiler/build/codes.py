"""Trouble with the generated package."""

from agentc_compiler.diagnostics import Code

STALE_OUTPUT = Code(
    "stale-output",
    "`agentc check` found that the generated package is not what the specs compile to. Run `agentc build` and commit "
    "the result. Edits to generated files count too, since the next build would undo them.",
)
CANNOT_WRITE = Code(
    "cannot-write",
    "A generated file cannot be written. A build replaces only files whose first line says that it wrote them there, "
    "so a file of your own in that place has to be moved.",
)
