"""Reads a schema of any draft into 2020-12's terms."""

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, did_you_mean
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types.json_schema import codes, keywords, shapes
from agentc_compiler.types.json_schema.documents import Documents, Scope, text_at
from agentc_compiler.types.json_schema.findings import Findings
from agentc_compiler.types.json_schema.keywords import Draft
from agentc_compiler.types.json_schema.model import Schema, cut_off
from agentc_runtime.for_compiler import NO_FRACTION

MAX_DEPTH = 40
MAX_SCHEMAS = 50_000

_KNOWN = sorted({*keywords.RULES, *keywords.NOTES, *keywords.STRUCTURE})
_EXCLUSIVE = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
_NEEDS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}


class Reader:
    def __init__(self, documents: Documents, findings: Findings, most_schemas: int = MAX_SCHEMAS) -> None:
        self._most_schemas = most_schemas
        self._documents = documents
        self._findings = findings
        self._targets: dict[int, Schema] = {}
        self._unread: list[Schema] = []
        self._dynamic_refs: list[Scalar] = []
        self._count = 0

    def read(self, node: Node, nearest: int | None = None) -> Schema:
        """What an earlier call has read is not read again.

        With `nearest`, the schema's own references are followed, and then others only for that many parts more.
        """
        root = self._target(node)
        direct = 1
        for position, schema in enumerate(self._unread):
            if nearest is not None and position >= direct and nearest <= 0:
                cut_off(root, set(self._unread[position:]))
                break
            before = self._count
            self._fill(schema, 0)
            if position == 0:
                direct = len(self._unread)
            elif nearest is not None and position >= direct:
                nearest -= self._count - before
        self._unread.clear()
        for ref in self._dynamic_refs:
            if self._documents.dynamic_anchors[ref.text.partition("#")[2]] > 1:
                message = f"'{ref.text}' could mean several schemas, depending on the way that leads here"
                help = "use '$ref', and point it at the one that you mean"
                self._findings.error(Mistake(codes.UNENFORCEABLE_SCHEMA, ref.span, message, help))
        return root

    def _target(self, node: Node) -> Schema:
        """Read later, so that a chain of references takes no stack."""
        if id(node) not in self._targets:
            self._targets[id(node)] = Schema(node)
            self._unread.append(self._targets[id(node)])
        return self._targets[id(node)]

    def _nested(self, node: Node, depth: int) -> Schema:
        schema = Schema(node)
        self._fill(schema, depth + 1)
        return schema

    def _fill(self, schema: Schema, depth: int) -> None:
        node = schema.node
        self._count += 1
        if depth > MAX_DEPTH:
            message = f"this schema is nested more than {MAX_DEPTH} deep"
            help = "move an inner part under '$defs', and point at it with '$ref'"
            self._findings.error(Mistake(codes.SCHEMA_TOO_COMPLEX, node.span, message, help))
        elif self._count > self._most_schemas:
            message = f"this schema has more than {self._most_schemas:,} parts"
            help = "leave out the parts that the agent does not need"
            self._findings.error(Mistake(codes.SCHEMA_TOO_COMPLEX, self._unread[0].node.span, message, help))
        elif isinstance(node, Mapping):
            self._fill_keywords(schema, node, depth)
        elif shapes.is_flag(node):
            schema.never = not node.plain()
        else:
            named = node.text if isinstance(node, Scalar) and node.text in keywords.TYPES else "string"
            message = f"a schema belongs here, but this is {shapes.in_words(node)}"
            help = f"write a map of keywords, such as {{type: {named}}}"
            self._findings.error(Mistake(codes.INVALID_SCHEMA, node.span, message, help))

    def _fill_keywords(self, schema: Schema, node: Mapping, depth: int) -> None:
        scope = self._documents.scope(node)
        for keyword, value in node.values.items():
            try:
                if self._applies(keyword, node, scope):
                    self._keyword(schema, keyword, value, node, depth)
            except Mistake as mistake:
                if keyword in keywords.NOTES:
                    self._findings.suspect(mistake)
                else:
                    self._findings.error(mistake)
        self._modernise(schema, node, scope)

    def _applies(self, keyword: str, node: Mapping, scope: Scope) -> bool:
        key = node.keys[keyword]
        if keyword not in keywords.RULES:
            if keyword not in _KNOWN and not (scope.openapi and keyword in keywords.OPENAPI_NOTES):
                self._unknown(key, scope)
            return keyword in keywords.NOTES or keyword in keywords.DEFINITIONS
        if keyword in keywords.NOT_IN_DRAFT.get(scope.draft, ()):
            self._ignored(key, f"is not part of {scope.draft.value}", "remove '$schema' to use keywords of any draft")
        elif keyword != "$ref" and "$ref" in node.values and scope.draft in keywords.REF_STANDS_ALONE:
            self._ignored(key, f"is ignored beside '$ref' in {scope.draft.value}", "put the '$ref' inside 'allOf'")
        elif (needed := _NEEDS.get(keyword)) and needed not in node.values:
            self._ignored(key, f"has no effect without '{needed}'", f"add '{needed}' beside it")
        elif keyword == "if" and not {"then", "else"} & node.values.keys():
            self._ignored(key, "has no effect without 'then' or 'else'", "add 'then' beside it")
            return True  # It still counts towards `unevaluatedProperties`.
        elif keyword == "additionalItems" and not isinstance(node.values.get("items"), Sequence):
            self._ignored(key, "has no effect unless 'items' is a list", "remove it")
        else:
            return True
        return False

    def _keyword(self, schema: Schema, keyword: str, value: Node, holder: Mapping, depth: int) -> None:
        if keyword in keywords.REFS:
            self._reference(schema, keyword, shapes.text(keyword, value), holder)
        elif keyword in keywords.DEFINITIONS:
            # Unused definitions cannot matter, but an author wants to hear of mistakes in their own.
            if self._findings.is_inline(value.span):
                for definition in shapes.entries(keyword, value).values.values():
                    self._target(definition)
        elif keyword == "items" and isinstance(value, Sequence):
            if value.items:
                schema.lists["prefixItems"] = [self._nested(item, depth) for item in value.items]
        elif keyword in keywords.ONE_SCHEMA:
            schema.one["items" if keyword == "additionalItems" else keyword] = self._nested(value, depth)
        elif keyword in keywords.SCHEMA_LISTS:
            if not (listed := shapes.items(keyword, value, "[{type: string}]")):
                raise Mistake(codes.INVALID_SCHEMA, value.span, f"'{keyword}' lists no schemas", "remove it")
            schema.lists.setdefault(keyword, []).extend(self._nested(item, depth) for item in listed)
        elif keyword in keywords.SCHEMA_MAPS:
            named = shapes.entries(keyword, value)
            schema.maps[keyword] = {name: self._nested(item, depth) for name, item in named.values.items()}
            for pattern in named.keys.values() if keyword == "patternProperties" else ():
                shapes.check_name_pattern(pattern)
        elif keyword == "dependencies":
            self._dependencies(schema, shapes.entries(keyword, value), depth)
        elif keyword == "format":
            self._format(schema, value, holder)
        elif not (shapes.is_flag(value) and (keyword in _EXCLUSIVE or keyword == "required")):
            schema.values[keyword] = shapes.plain_value(keyword, value)

    def _reference(self, schema: Schema, keyword: str, ref: Scalar, holder: Mapping) -> None:
        target = self._documents.resolve(ref, holder)
        if target is None:
            schema.values["$ref"] = ref.text
            return
        referred = self._target(target.node)
        referred.label = referred.label or target.label
        if keyword == "$ref":
            schema.one["$ref"] = referred
        else:
            self._dynamic_refs.append(ref)
            schema.lists.setdefault("allOf", []).append(Schema(ref, one={"$ref": referred}))

    def _dependencies(self, schema: Schema, dependencies: Mapping, depth: int) -> None:
        holder = schema
        if isinstance(schema.node, Mapping) and {"dependentRequired", "dependentSchemas"} & schema.node.values.keys():
            holder = Schema(dependencies)
            schema.lists.setdefault("allOf", []).append(holder)
        lists = {name: needed for name, needed in dependencies.values.items() if isinstance(needed, Sequence)}
        if lists:
            holder.values["dependentRequired"] = {name: shapes.names(name, needed) for name, needed in lists.items()}
        if schemas := {name: self._nested(n, depth) for name, n in dependencies.values.items() if name not in lists}:
            holder.maps["dependentSchemas"] = schemas

    def _format(self, schema: Schema, value: Node, holder: Mapping) -> None:
        name = shapes.text("format", value).text
        if name in keywords.FORMATS:
            schema.values["format"] = name
        elif not self._documents.scope(holder).openapi:
            meant = "uri" if name == "url" else closest(name, keywords.FORMATS)
            help = did_you_mean(name, meant) if meant else "remove it, and use 'pattern' or 'description' instead"
            message = f"JSON Schema has no format '{name}', so it is not checked"
            self._findings.suspect(Mistake(codes.UNKNOWN_SCHEMA_FORMAT, value.span, message, help))

    def _modernise(self, schema: Schema, node: Mapping, scope: Scope) -> None:
        """The old forms that take two keywords to mean something."""
        for exclusive, bound in _EXCLUSIVE.items():
            if _is_true(node, exclusive) and bound in schema.values:
                schema.values[exclusive] = schema.values.pop(bound)
            elif _is_true(node, exclusive) and bound not in node.values:
                self._ignored(node.keys[exclusive], f"has no effect without '{bound}'", "write the bound in its place")
        if "required" in node.values and shapes.is_flag(flag := node.values["required"]):
            help = "remove it, and list the required properties beside 'properties', as in required: [name]"
            self._findings.suspect(Mistake(codes.INVALID_SCHEMA, flag.span, "'required' takes a list of names", help))
        if flagged := [name for name, child in schema.properties.items() if _is_true(child.node, "required")]:
            schema.values["required"] = [*dict.fromkeys([*schema.required, *flagged])]
        if scope.draft is Draft.FOUR and schema.stated_kinds & {"integer", "number"} == {"integer"}:
            schema.values[NO_FRACTION] = True
        if is_nullable(node, scope.draft) and "type" in schema.values:
            schema.values["type"] = [
                *dict.fromkeys([*map(str, schema.listed("type") or [schema.values["type"]]), "null"])
            ]

    def _unknown(self, key: Scalar, scope: Scope) -> None:
        if key.text in keywords.DRAFT_3_RULES and "draft-03" in text_at(scope.document, "$schema"):
            help = f"write '{keywords.DRAFT_3_RULES[key.text]}', as drafts 4 and later do"
            raise Mistake(codes.UNENFORCEABLE_SCHEMA, key.span, f"draft 3's '{key.text}' cannot be checked", help)
        if key.text.startswith("x-"):
            return
        meant = closest(key.text, _KNOWN)
        help = keywords.KEYWORD_HABITS.get(key.text) or (
            did_you_mean(key.text, meant)
            if meant
            else f"move it under 'properties', or name it 'x-{key.text}' as a note"
        )
        message = f"JSON Schema has no keyword '{key.text}', so it has no effect"
        self._findings.suspect(Mistake(codes.UNKNOWN_SCHEMA_KEYWORD, key.span, message, help))

    def _ignored(self, key: Scalar, why: str, help: str) -> None:
        self._findings.suspect(Mistake(codes.IGNORED_SCHEMA_KEYWORD, key.span, f"'{key.text}' {why}", help))


def is_nullable(node: Node, draft: Draft) -> bool:
    return any(_is_true(node, keyword) for keyword in keywords.NULLABLE.get(draft, ()))


def _is_true(node: Node, keyword: str) -> bool:
    flag = node.values.get(keyword) if isinstance(node, Mapping) else None
    return isinstance(flag, Scalar) and flag.value is True
