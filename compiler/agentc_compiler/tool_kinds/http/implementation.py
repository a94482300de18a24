"""The request of an `http` tool, and the function that builds it."""

from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.address import Address, Pairs
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.auth import Auth, OAuth2
from agentc_compiler.ir.implementation import Quote, Target, sources, used
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.python.literals import bracketed, literal

JsonTemplate: TypeAlias = "Compiled | list[JsonTemplate] | dict[str, JsonTemplate]"


class RequestWriter(Expressions):
    def runtime(self, name: str) -> str:
        return f"{self.module.namespace.use('agentc_runtime.compiled', 'web', '_web')}.{name}"

    def address(self, address: Address) -> str:
        """Source for a `web.Address`."""
        return call(
            self.runtime("Address"),
            base=self.of(address.base) if address.base else None,
            rest=self.of(address.rest) if address.rest else None,
            allowed_hosts=None if address.allowed_hosts is None else literal(list(address.allowed_hosts)),
        )

    def auth(self, auth: Auth | None) -> str | None:
        if auth is None:
            return None
        runtime = self.module.namespace.use("agentc_runtime.compiled", "auth", "_auth")
        if not isinstance(auth, OAuth2):
            return call(f"{runtime}.Basic", self.of(auth.user), self.of(auth.password))
        client = self.of(auth.client_id), self.of(auth.client_secret)
        scopes = items([self.of(scope) for scope in auth.scopes])
        return call(f"{runtime}.OAuth2", f"{self.address(auth.token_url)}.url()", *client, scopes=scopes)

    def fields(self, pairs: Pairs) -> str | None:
        return items([bracketed("(", [literal(name), self.of(code)], ")") for name, code in pairs])

    def json(self, template: JsonTemplate) -> str:
        if isinstance(template, list):
            return bracketed("[", [self.json(item) for item in template], "]")
        if not isinstance(template, dict):
            return self.of(template)
        entries = bracketed("{", [f"{literal(name)}: {self.json(item)}" for name, item in template.items()], "}")
        # A null that the author wrote out is sent, and one that a template gives is left out.
        optional = [name for name, item in template.items() if not isinstance(item, list | dict) and item.uses]
        return call(self.runtime("without_nulls"), entries, literal(optional)) if optional else entries


@dataclass(frozen=True)
class HttpCall(Backend):
    method: str
    address: Address
    query: Pairs
    headers: Pairs
    form: Pairs | None
    json: "JsonTemplate | None"
    select: str | None
    auth: Auth | None

    @property
    def target(self) -> Target:
        return self.address

    @property
    def sign_in(self) -> Auth | None:
        return self.auth

    @property
    def identity(self) -> object:
        parts = {"query": sources(self.query), "headers": sources(self.headers), "form": sources(self.form)}
        auth = used({"auth": self.auth and self.auth.identity})
        body = {"json": _json_source(self.json)} if self.json else {}
        return (
            used({"method": self.method, "address": self.address.source, **parts, "select": self.select}) | body | auth
        )

    @property
    def settings(self) -> dict[str, object]:
        parts = {"query": self.query, "headers": self.headers, "form": self.form, "json": self.json}
        return {"method": self.method, "url": self.address, **parts, "select": self.select, "auth": self.auth}

    @property
    def label(self) -> str:
        return f"{self.method} {self.address.source}"

    def action(self, quote: Quote) -> str:
        return f"sends {quote(self.label)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        writer = RequestWriter(module, f"{tool.python_name}_request", tool.args.type)
        construction = call(
            writer.runtime("Request"),
            literal(self.method),
            writer.address(self.address),
            query=writer.fields(self.query),
            headers=writer.pairs(self.headers) if self.headers else None,
            form=None if self.form is None else writer.fields(self.form) or "[]",
            json=None if self.json is None else writer.json(self.json),
            auth=writer.auth(self.auth),
        )
        return call(
            writer.runtime("Http"), writer.finish(construction, writer.runtime("Request")), select=value(self.select)
        )


def _json_source(template: JsonTemplate) -> object:
    if isinstance(template, dict):
        return {name: _json_source(item) for name, item in template.items()}
    return [_json_source(item) for item in template] if isinstance(template, list) else template.source
