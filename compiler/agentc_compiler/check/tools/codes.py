"""Mistakes in the choice of a toolset's tools."""

from agentc_compiler.diagnostics import Code

_DOCUMENT = """\
openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "https://shop.example"}]
paths:
  /orders:
    get: {operationId: listOrders, summary: List the orders., responses: {"204": {description: Done.}}}
"""

UNKNOWN_TOOL = Code(
    "unknown-tool",
    "`include`, `exclude` or `tools` names a tool that the toolset does not have. They use each tool's own name, "
    "without the toolset's `prefix`.",
    wrong="toolsets:\n  shop: {openapi: _shop.yaml, include: [listOrder]}",
    right="toolsets:\n  shop: {openapi: _shop.yaml, include: [listOrders]}",
    files={"specs/_shop.yaml": _DOCUMENT},
)
