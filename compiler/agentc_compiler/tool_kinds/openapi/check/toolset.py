"""Makes tools of the chosen operations of one document."""

from collections.abc import Callable
from functools import partial

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import listing, reworded
from agentc_compiler.ir.address import Address, Pairs
from agentc_compiler.ir.auth import Auth
from agentc_compiler.ir.types import Named, ObjectDefinition, Type
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.http.check.address import check_address
from agentc_compiler.tool_kinds.http.check.auth import check_auth
from agentc_compiler.tool_kinds.http.check.values import check_fields, check_headers
from agentc_compiler.tool_kinds.openapi import codes
from agentc_compiler.tool_kinds.openapi.check.bodies import read_body, read_replies
from agentc_compiler.tool_kinds.openapi.check.document import Document, Operation, Unsupported, invalid, mapping
from agentc_compiler.tool_kinds.openapi.check.parameters import header_key, read_parameters
from agentc_compiler.tool_kinds.openapi.check.security import Credential, missing_credentials
from agentc_compiler.tool_kinds.openapi.check.servers import server_address
from agentc_compiler.tool_kinds.openapi.check.styles import check_writable
from agentc_compiler.tool_kinds.openapi.check.swagger import as_openapi_3
from agentc_compiler.tool_kinds.openapi.check.types import OperationTypes
from agentc_compiler.tool_kinds.openapi.implementation import BODY, OperationCall, Parameter
from agentc_compiler.types.json_schema.documents import text_at
from agentc_compiler.types.json_schema.keywords import Draft


class Toolset:
    def __init__(
        self, key: Scalar, spec: ToolsetSpec, document: Document, operation_count: int, signatures: Signatures
    ) -> None:
        self._key = key
        self._spec = spec
        self._document = document
        self._report = signatures.report
        self._table = signatures.definitions.table
        chosen = (len(spec.include) if spec.include else operation_count) - len(spec.exclude or ())
        self._types = OperationTypes(document, signatures.definitions, signatures.report, chosen)
        self._fixed_headers = {header_key(name) for name in spec.headers.values} if spec.headers else set()
        self._fixed_headers |= {"authorization"} if spec.has("auth") else set()
        self._fixed_query = set(spec.query.values if spec.query else ())

    def tool(self, name: str, operations: list[Operation], shown: str, span: Span) -> ToolSource | None:
        first, *rivals = operations
        refusal = f"'{name}' ({first.method} {first.path.text}) cannot be a tool"
        way_out = "remove it from 'include'" if self._spec.include else "list it under 'exclude'"
        try:
            if rivals:
                raise invalid(rivals[0].node, f"{rivals[0].method} {rivals[0].path.text} has the same 'operationId'")
            return self._source(name, first, shown, span)
        except Unsupported as reason:
            self._report.error(codes.UNSUPPORTED_OPERATION, span, f"{refusal}: {reason}", way_out)
        except Mistake as mistake:
            found = mistake.diagnostic
            self._report.error(
                found.code, found.span, f"{refusal}: {found.message}", reworded(found.help, after=f"; or {way_out}")
            )
        return None

    def _source(self, name: str, operation: Operation, shown: str, span: Span) -> ToolSource:
        if operation.method == "TRACE":
            raise Unsupported("TRACE would show the request's credentials to the model")
        if self._document.draft is Draft.SWAGGER:
            operation = as_openapi_3(operation, self._document)
        document, node = self._document, mapping(operation.node, "an operation")
        body = read_body(node, document)
        replies = read_replies(node, operation.method, document)
        declared = read_parameters(
            operation, document, self._fixed_headers, self._fixed_query, taken=[BODY] if body else []
        )
        parameters = tuple(argument.parameter for argument in declared.arguments)
        args = self._types.arguments(shown, declared.arguments, body, node.span)
        self._check_styles(parameters, args.type)
        returns = self._types.result(shown, replies)
        self._check_credentials(
            name,
            missing_credentials(node, document, self._fixed_headers, self._fixed_query),
            declared.unmet_headers,
            span,
        )

        def call(address: Address, headers: Pairs, query: Pairs, auth: Auth | None) -> OperationCall:
            encoding = body.encoding if body else None
            path = operation.path.text
            return OperationCall(
                operation.method, address, headers, path, parameters, encoding, replies.accept, query, auth
            )

        passages = dict.fromkeys(text_at(node, key).strip() for key in ("summary", "description"))
        implement = partial(self._implement, self._address(operation), call)
        return ToolSource(args, returns, implement, "\n\n".join(filter(None, passages)))

    def _implement(
        self, url: Scalar | None, call: Callable[[Address, Pairs, Pairs, Auth | None], OperationCall], scopes: Scopes
    ) -> OperationCall | None:
        # Without `args` in scope, nothing that the model says can reach the host or these headers.
        address = check_address(url, scopes) if url else None
        headers = check_headers(self._spec.headers, scopes)
        query, auth = check_fields(self._spec.query, scopes), check_auth(self._spec.auth, self._spec.headers, scopes)
        return call(address, headers, query, auth) if address else None

    def _address(self, operation: Operation) -> Scalar | None:
        if self._spec.has("base_url"):
            return self._spec.base_url
        if (address := server_address(operation, self._document)) is None:
            message = f"the document does not say which host '{self._key.text}' is on"
            self._report.error(MISSING_KEY, self._key.span, message, "add 'base_url', with the service's address")
        return address

    def _check_styles(self, parameters: tuple[Parameter, ...], args: Type) -> None:
        assert isinstance(args, Named)
        definition = self._table[args.name]
        assert isinstance(definition, ObjectDefinition)
        types = {field.name: field.type for field in definition.fields}
        for parameter in parameters:
            if parameter.argument in types:
                check_writable(parameter, types[parameter.argument], self._table)

    def _check_credentials(
        self, name: str, for_security: list[Credential] | None, required: list[str], span: Span
    ) -> None:
        if for_security is None:
            message = f"'{name}' needs a certificate, which a toolset cannot send"
            help = "leave it out, or point 'base_url' at a gateway that adds the credentials"
            self._report.warning(codes.MISSING_CREDENTIALS, span, message, help)
            return
        needed = [*(Credential("headers", header) for header in required), *for_security]
        for key in ("headers", "query"):
            if missing := {header_key(each.name): each.name for each in needed if each.key == key}:
                # The same words for every operation, so that they are said once.
                message = f"the document asks for {listing(missing.values(), 'and')}, which '{key}' does not set"
                help = f"add it under '{key}', with its value from a secret dep"
                help += ", or sign in with 'auth'" if "authorization" in missing else ""
                self._report.warning(codes.MISSING_CREDENTIALS, self._key.span, message, help)
