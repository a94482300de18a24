"""Mistakes in requests to services."""

from agentc_compiler.diagnostics import Code

_TOOL = """\
deps:
  shop_url: url
tools:
  get_order:
    description: Look an order up.
    params: {id: string}
    http:
"""

INVALID_URL = Code(
    "invalid-url",
    "A tool's `url` starts with `http://`, `https://` or a dep of type `url`. Credentials go in `headers`.",
    wrong=f'{_TOOL}      url: "shop.example/orders/{{{{ args.id }}}}"',
    right=f'{_TOOL}      url: "https://shop.example/orders/{{{{ args.id }}}}"',
)
INVALID_SELECT = Code(
    "invalid-select",
    "`select` takes a [JMESPath](https://jmespath.org) expression, such as `order`, `items[0]` or `items[*].name`.",
    wrong=f'{_TOOL}      url: "{{{{ deps.shop_url }}}}/orders"\n      select: "orders[0"',
    right=f'{_TOOL}      url: "{{{{ deps.shop_url }}}}/orders"\n      select: "orders[0]"',
)
