"""The keys under `auth`."""

from dataclasses import replace

from agentc_compiler.check.scopes import Scopes
from agentc_compiler.ir.auth import Auth, Basic, OAuth2
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Type
from agentc_compiler.spec.auth import AuthSpec, OAuth2Spec
from agentc_compiler.spec.codes import CONFLICTING_KEYS, INVALID_VALUE, MISSING_KEY
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_compiler.tool_kinds.http.check.address import check_address


def check_auth(spec: AuthSpec | None, headers: Mapping | None, scopes: Scopes, **names: Type) -> Auth | None:
    """Only deps may be used. `names` are the others of the place, so that their use can be explained."""
    if spec is None:
        return None
    if not spec.has("oauth2", "basic"):
        scopes.report.error(MISSING_KEY, spec.span(), "this does not say how to sign in", "add 'oauth2' or 'basic'")
    for name, key in headers.keys.items() if headers else ():
        if name.lower() == "authorization":
            scopes.report.error(CONFLICTING_KEYS, key.span, "'auth' sets this header", "keep one of the two")
    if spec.basic:
        user, password = (_text(text, scopes, names) for text in (spec.basic.user, spec.basic.password))
        return Basic(user, password) if user and password else None
    return _oauth2(spec.oauth2, scopes, names) if spec.oauth2 else None


def _oauth2(spec: OAuth2Spec, scopes: Scopes, names: dict[str, Type]) -> OAuth2 | None:
    address = check_address(spec.token_url, scopes, **names) if spec.token_url else None
    parts = [part for part in (address.base, address.rest) if part and _from_deps(part, scopes)] if address else []
    client, secret = (_text(text, scopes, names) for text in (spec.client_id, spec.client_secret))
    asked = tuple(found for text in spec.scopes or () if (found := _text(text, scopes, names)))
    if not (address and client and secret):
        return None
    # The path, too, can decide who gets the secret.
    deps = frozenset(name for part in parts for name in part.deps_read)
    return OAuth2(replace(address, host_deps=address.host_deps | deps), client, secret, asked)


def _text(text: Scalar | None, scopes: Scopes, names: dict[str, Type]) -> Compiled | None:
    found = scopes.outgoing(text, **names) if text else None
    return found if found and _from_deps(found, scopes) else None


def _from_deps(template: Compiled, scopes: Scopes) -> bool:
    if others := sorted(template.uses - {"deps", "filters"}):
        scopes.report.error(INVALID_VALUE, template.span, f"'auth' cannot use '{others[0]}'", "put the value in 'deps'")
    return not others
