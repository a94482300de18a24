"""The address that a document gives for an operation."""

import re

from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.openapi.check.document import Document, Operation, entries, invalid, listed, mapping
from agentc_compiler.types.json_schema.documents import text_at


def server_address(operation: Operation, document: Document) -> Scalar | None:
    """That of the first server, with its variables' defaults. None unless it names a host."""
    holders = (mapping(operation.node, "an operation"), operation.path_item, document.root)
    first = next((server for holder in holders for server in listed(holder, "servers")), None)
    if first is None:
        return None
    server = mapping(first, "a server")
    url = server.values.get("url")
    if not isinstance(url, Scalar):
        raise invalid(server, "this server has no 'url'")
    defaults = {name: text_at(variable, "default") for name, variable in entries(server, "variables").values.items()}
    address = re.sub(r"\{([^{}]*)\}", lambda found: defaults.get(found[1], found[0]), url.text)
    # The address is compiled as a template, and a document must not be able to read deps through it.
    if re.search("[{}]", address):
        help = "give it one under 'variables', or give the toolset a 'base_url'"
        raise invalid(url, "this address has a variable without a default", help)
    return Scalar(address, address, url.span) if re.match(r"[A-Za-z][\w+.-]*://", address) else None
