"""Names of tools and agents that do not exist."""

from agentc_compiler.diagnostics import Code

_DOCUMENT = """\
openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "https://shop.example"}]
paths:
  /orders:
    get: {operationId: listOrders, summary: List the orders., responses: {"204": {description: Done.}}}
"""
_CALL = "tools:\n  translate:\n    description: Translate a text.\n    agent: "

UNKNOWN_TOOL = Code(
    "unknown-tool",
    "`include`, `exclude` or `tools` names a tool that the toolset does not have. They use each tool's own name, "
    "without the toolset's `prefix`.",
    wrong="toolsets:\n  shop: {openapi: _shop.yaml, include: [listOrder]}",
    right="toolsets:\n  shop: {openapi: _shop.yaml, include: [listOrders]}",
    files={"specs/_shop.yaml": _DOCUMENT},
)
UNKNOWN_AGENT = Code(
    "unknown-agent",
    "`agent` takes the name of another spec of the project. Agents cannot call each other in a circle.",
    wrong=_CALL + "translater",
    right=_CALL + "translator",
    files={"specs/translator.yaml": "model: ollama:llama3.2\n"},
)
