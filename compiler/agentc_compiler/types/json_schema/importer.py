"""From a schema in a spec or a file to a type, and to the schemas for the model and the validator."""

from collections.abc import Callable
from dataclasses import replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.types import Named
from agentc_compiler.syntax.nodes import Mapping, Node
from agentc_compiler.types.definitions import Definitions, ImportedSchema
from agentc_compiler.types.json_schema import codes
from agentc_compiler.types.json_schema.derive import Deriver
from agentc_compiler.types.json_schema.documents import Documents, Load
from agentc_compiler.types.json_schema.findings import Findings
from agentc_compiler.types.json_schema.lint import lint_schemas
from agentc_compiler.types.json_schema.loops import check_references
from agentc_compiler.types.json_schema.model import Kinds, Schema, conjuncts, reachable
from agentc_compiler.types.json_schema.reader import Reader
from agentc_compiler.types.json_schema.writer import for_model, for_validator
from agentc_runtime.for_compiler import compile_schema


def import_schema(
    node: Node,
    name: str,
    definitions: Definitions,
    report: Report,
    *,
    inline: bool,
    need_object: bool,
    load: Load,
    document: Node | Documents | None = None,
    adjust: Callable[[Schema], None] | None = None,
    nearest: int | None = None,
) -> ImportedSchema | None:
    """Defines the schema's type under `name`, which the caller has reserved. None if the schema cannot be used.

    `document` is what `#` means when the schema is only a part of it, as in an OpenAPI description. `adjust`
    may change the schema once it is read. `nearest` is for `Reader.read`.
    """
    findings = Findings(report, node.span.file if inline else None)
    documents = document if isinstance(document, Documents) else Documents(document or node, load)
    root = Reader(documents, findings).read(node, nearest)
    if findings.unusable:
        return None
    deriver = Deriver(definitions)
    try:
        schemas = reachable(root)
        check_references(schemas)
        _check_enforceable(root)
        for suspicion in lint_schemas(schemas):
            findings.suspect(suspicion)
        if adjust:
            adjust(root)
            check_references(reachable(root))
        root = _opened(root, name)
        kinds = deriver.kinds(root)
        if need_object:
            _check_object(root, kinds, node)
        elif not kinds:
            help = "remove one of the rules that contradict each other"
            findings.suspect(Mistake(codes.IMPOSSIBLE_SCHEMA, node.span, "no value fits this schema", help))
    except Mistake as mistake:
        findings.error(mistake)
        return None
    if kinds == {"object"}:
        root.values["type"] = "object"
    elif need_object:
        # A copy, since a `$ref` back to the root still allows the other types.
        root = replace(root, values={**root.values, "type": "object"}, label=None)
    deriver.define(root, name, as_object=need_object)
    return ImportedSchema(Named(name), for_model(root), None if deriver.exact else for_validator(root))


def _opened(root: Schema, name: str) -> Schema:
    """The schema itself, where the root only refers to it."""
    root.label = name
    while "$ref" in root.one and root.rules <= {"$ref", "type"}:
        target = root.one["$ref"]
        if not target.stated_kinds <= root.stated_kinds:
            break
        target.values.update({key: root.values[key] for key in ("title", "description") if key in root.values})
        root = target
    return root


def _check_enforceable(root: Schema) -> None:
    try:
        compile_schema(for_validator(root))
    except ValueError:
        message = "this schema has a rule that cannot be checked"
        help = "look for a very large number, or a '$ref' to a part of a draft's own schema, and remove it"
        raise Mistake(codes.UNENFORCEABLE_SCHEMA, root.node.span, message, help) from None


def _check_object(root: Schema, kinds: Kinds, node: Node) -> None:
    parts = conjuncts([root])
    if "object" not in kinds:
        culprit = node.values.get("type", node) if isinstance(node, Mapping) else node
        help = "write 'type: object', and describe each value under 'properties'"
        raise Mistake(codes.SCHEMA_NOT_OBJECT, culprit.span, "this schema must describe an object", help)
    if not any(part.properties for part in parts) and any(part.rules & {"oneOf", "anyOf"} for part in parts):
        help = "list all the properties under 'properties', beside the alternatives"
        raise Mistake(codes.SCHEMA_NOT_OBJECT, node.span, "this schema must describe one object, not a choice", help)
