"""Whether a toolset's credentials can satisfy what an operation demands."""

from collections.abc import Collection
from typing import NamedTuple

from agentc_compiler.syntax.nodes import Mapping
from agentc_compiler.tool_kinds.openapi.check.document import Document, entries, invalid, listed, mapping
from agentc_compiler.tool_kinds.openapi.check.parameters import header_key
from agentc_compiler.types.json_schema.documents import text_at
from agentc_compiler.types.json_schema.keywords import Draft


class Credential(NamedTuple):
    key: str
    """Where a toolset sets it: `headers` or `query`."""
    name: str


def missing_credentials(
    operation: Mapping, document: Document, fixed_headers: Collection[str], fixed_query: Collection[str]
) -> list[Credential] | None:
    """The fewest that would have to be added. None if none would do."""

    def is_set(needed: Credential) -> bool:
        return needed.name in fixed_query if needed.key == "query" else header_key(needed.name) in fixed_headers

    alternatives = listed(operation if "security" in operation.values else document.root, "security")
    options = []
    for alternative in alternatives:
        requirement = mapping(alternative, "a security requirement")
        needed = [_credential(requirement, name, document) for name in requirement.values]
        if all(needed):
            options.append([*dict.fromkeys(each for each in needed if each and not is_set(each))])
    return min(options, key=len, default=None) if alternatives else []


def _credential(requirement: Mapping, name: str, document: Document) -> Credential | None:
    if document.draft is Draft.SWAGGER:
        schemes = entries(document.root, "securityDefinitions").values
    else:
        schemes = entries(entries(document.root, "components"), "securitySchemes").values
    if name not in schemes:
        raise invalid(requirement.keys[name], f"there is no security scheme '{name}'")
    scheme = document.follow(schemes[name], "a security scheme")
    if text_at(scheme, "type") != "apiKey":
        return None if text_at(scheme, "type") == "mutualTLS" else Credential("headers", "Authorization")
    if (place := text_at(scheme, "in")) == "cookie":
        return Credential("headers", "Cookie")
    key = {"header": "headers", "query": "query"}.get(place)
    return Credential(key, text_at(scheme, "name")) if key and text_at(scheme, "name") else None
