"""Whether a toolset's headers can satisfy what an operation demands."""

from collections.abc import Collection

from agentc_compiler.check.schemas.documents import text_at
from agentc_compiler.check.tools.openapi.document import Document, entries, invalid, listed, mapping
from agentc_compiler.check.tools.openapi.parameters import header_key
from agentc_compiler.nodes import Mapping


def missing_headers(operation: Mapping, document: Document, fixed_headers: Collection[str]) -> list[str] | None:
    """The fewest headers that would have to be added. None if no headers would do."""
    alternatives = listed(operation if "security" in operation.values else document.root, "security")
    options = []
    for alternative in alternatives:
        requirement = mapping(alternative, "a security requirement")
        headers = [_header(requirement, name, document) for name in requirement.values]
        if all(headers):
            options.append([*dict.fromkeys(h for h in headers if h and header_key(h) not in fixed_headers)])
    return min(options, key=len, default=None) if alternatives else []


def _header(requirement: Mapping, name: str, document: Document) -> str | None:
    """The one that carries a scheme's credentials."""
    schemes = entries(entries(document.root, "components"), "securitySchemes").values
    if name not in schemes:
        raise invalid(requirement.keys[name], f"there is no security scheme '{name}'")
    scheme = document.follow(schemes[name], "a security scheme")
    if text_at(scheme, "type") == "apiKey":
        return {"header": text_at(scheme, "name"), "cookie": "Cookie"}.get(text_at(scheme, "in"))
    return None if text_at(scheme, "type") == "mutualTLS" else "Authorization"
