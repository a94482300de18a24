"""Requests to services, as functions that build them."""

from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.http import Address, HttpCall, JsonTemplate, Pairs
from agentc_compiler.literals import bracketed, literal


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


def http_runner(module: ModuleWriter, tool: Tool, request: HttpCall) -> str:
    writer = RequestWriter(module, f"{tool.python_name}_request", tool.args.type)
    construction = call(
        writer.runtime("Request"),
        literal(request.method),
        writer.address(request.address),
        query=writer.fields(request.query),
        headers=writer.pairs(request.headers) if request.headers else None,
        form=None if request.form is None else writer.fields(request.form) or "[]",
        json=None if request.json is None else writer.json(request.json),
    )
    return call(
        writer.runtime("Http"), writer.finish(construction, writer.runtime("Request")), select=value(request.select)
    )
