"""Mistakes in an OpenAPI document, and in a toolset's use of one."""

from agentc_compiler.diagnostics import Code

_SHOP = """\
openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "https://shop.example"}]
paths:
  /orders:
    get: {operationId: listOrders, summary: List the orders.}
"""
_UPLOAD = """\
  /photos:
    post: {operationId: addPhoto, summary: Add a photo., requestBody: {content: {image/png: {}}}}
"""
_KEY = """\
security: [{key: []}]
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
"""

INVALID_OPENAPI = Code(
    "invalid-openapi",
    "The file is not a document in OpenAPI 3.0, OpenAPI 3.1 or Swagger 2.0, or the part that describes a chosen "
    "operation breaks OpenAPI's rules.",
    wrong="toolsets:\n  shop: {openapi: _notes.yaml}",
    right="toolsets:\n  shop: {openapi: _shop.yaml}",
    files={"specs/_notes.yaml": "title: Shop\n", "specs/_shop.yaml": _SHOP},
)
UNSUPPORTED_OPERATION = Code(
    "unsupported-operation",
    "An operation needs something that a tool cannot do, such as sending or receiving a file. Leave it out with "
    "`exclude`, or name the operations that you want under `include`.",
    wrong="toolsets:\n  shop: {openapi: _shop.yaml}",
    right="toolsets:\n  shop: {openapi: _shop.yaml, exclude: [addPhoto]}",
    files={"specs/_shop.yaml": _SHOP + _UPLOAD},
)
MISSING_CREDENTIALS = Code(
    "missing-credentials",
    "The document says that an operation needs a key or a token, and the toolset's `headers` has none. The model is "
    "never asked for one, so the service will refuse the call. This is a warning, since a gateway in between may add "
    "the credentials.",
    wrong="toolsets:\n  shop: {openapi: _shop.yaml}",
    right="deps:\n  key: {type: secret, env: SHOP_KEY}\n"
    'toolsets:\n  shop:\n    openapi: _shop.yaml\n    headers: {X-Key: "{{ deps.key }}"}',
    files={"specs/_shop.yaml": _SHOP + _KEY},
)
