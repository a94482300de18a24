"""The request of an operation in an OpenAPI document."""

from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.address import Address, Pairs
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.auth import Auth
from agentc_compiler.ir.implementation import Quote, Target, sources, used
from agentc_compiler.python.literals import literal
from agentc_compiler.tool_kinds.http.implementation import RequestWriter

BODY = "body"
"""The argument that holds the request's body."""


@dataclass(frozen=True)
class Parameter:
    name: str
    """As the service knows it."""
    argument: str
    """As the model knows it."""
    location: str
    style: str
    """One of OpenAPI's, or `json`."""
    explode: bool

    @property
    def identity(self) -> object:
        names = {"name": self.name, "argument": self.argument}
        return used({**names, "location": self.location, "style": self.style, "explode": self.explode})


@dataclass(frozen=True)
class JsonBody:
    media_type: str


@dataclass(frozen=True)
class FormBody:
    fields: tuple[Parameter, ...]
    """Those that have a style of their own."""


@dataclass(frozen=True)
class MultipartBody:
    files: tuple[tuple[str, str], ...]
    """The fields that are sent as files, each with its media type."""
    json_fields: tuple[str, ...]


Body: TypeAlias = JsonBody | FormBody | MultipartBody


@dataclass(frozen=True)
class OperationCall(Backend):
    method: str
    address: Address
    headers: Pairs
    path: str
    """With `{name}` for each parameter in it."""
    parameters: tuple[Parameter, ...]
    body: Body | None
    accept: str | None
    query: Pairs
    auth: Auth | None

    @property
    def target(self) -> Target:
        return self.address

    @property
    def sign_in(self) -> Auth | None:
        return self.auth

    @property
    def identity(self) -> object:
        request = {"method": self.method, "address": self.address.source, "path": self.path, "accept": self.accept}
        found = used({**request, "headers": sources(self.headers), "parameters": _identities(self.parameters)})
        if isinstance(self.body, JsonBody):
            found["body"] = {"media_type": self.body.media_type}
        elif isinstance(self.body, MultipartBody):
            found["body"] = {"files": dict(self.body.files), "json_fields": self.body.json_fields}
        elif self.body:
            found["body"] = used({"fields": _identities(self.body.fields)})
        return found | used({"query": sources(self.query), "auth": self.auth and self.auth.identity})

    @property
    def settings(self) -> dict[str, object]:
        found: dict[str, object] = {"method": self.method, "url": self.address, "headers": self.headers}
        found |= {"path": self.path, "accept": self.accept, "query": self.query, "auth": self.auth}
        if self.parameters:
            found["parameters"] = {each.argument: each for each in self.parameters}
        if self.body:
            found["body"] = {f.name: f for f in self.body.fields} if isinstance(self.body, FormBody) else self.body
        return found

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"

    def action(self, quote: Quote) -> str:
        return f"sends {quote(self.method + ' ' + self.address.source.rstrip('/') + self.path)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        constant = module.constant(f"{tool.python_name}_operation", _operation(module, self))
        writer = RequestWriter(module, f"{tool.python_name}_request", tool.args.type)
        construction = call(
            f"{constant}.request",
            "args",
            writer.address(self.address),
            headers=writer.pairs(self.headers) if self.headers else None,
            query=writer.fields(self.query),
            auth=writer.auth(self.auth),
        )
        return call(f"{_runtime(module)}.OperationTool", writer.finish(construction, writer.runtime("Request")))


def _identities(parameters: tuple[Parameter, ...]) -> dict[str, object]:
    return {parameter.argument: parameter.identity for parameter in parameters}


def _runtime(module: ModuleWriter) -> str:
    return module.namespace.use("agentc_runtime.compiled", "openapi", "_openapi")


def _operation(module: ModuleWriter, operation: OperationCall) -> str:
    runtime, body = _runtime(module), operation.body

    def listed(parameters: tuple[Parameter, ...]) -> str | None:
        return items([_parameter(runtime, parameter) for parameter in parameters])

    return call(
        f"{runtime}.Operation",
        literal(operation.method),
        literal(operation.path),
        parameters=listed(operation.parameters),
        json=literal(body.media_type) if isinstance(body, JsonBody) else None,
        form=listed(body.fields) or "[]" if isinstance(body, FormBody) else None,
        multipart=_multipart(runtime, body) if isinstance(body, MultipartBody) else None,
        accept=value(operation.accept),
    )


def _multipart(runtime: str, body: MultipartBody) -> str:
    return call(f"{runtime}.Multipart", files=value(dict(body.files)), json_fields=value([*body.json_fields] or None))


def _parameter(runtime: str, parameter: Parameter) -> str:
    return call(
        f"{runtime}.Parameter",
        *map(literal, (parameter.name, parameter.location, parameter.style)),
        explode=value(parameter.explode),
        argument=None if parameter.argument == parameter.name else literal(parameter.argument),
    )
