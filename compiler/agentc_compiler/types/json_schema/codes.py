"""Mistakes in JSON Schema."""

from agentc_compiler.diagnostics import Code

_SEVERITY = "\n\nThis is an error in a spec, and a warning in a separate schema file, which someone else may own."

INVALID_SCHEMA = Code(
    "invalid-schema",
    "A JSON Schema keyword has a value that JSON Schema does not allow, so there is no telling what it should accept.",
    wrong="output_schema: {type: int}",
    right="output_schema: {type: integer}",
)
REMOTE_REF = Code(
    "remote-ref",
    "A `$ref` names a schema on the web. A build never uses the network, so that it gives the same result every time. "
    "Save that schema in the project and refer to it by its path.",
    wrong="output_schema: {$ref: 'https://example.com/address.json'}",
    right="output_schema: {$ref: _schemas/address.json}",
    files={"specs/_schemas/address.json": '{"type": "object", "properties": {"city": {"type": "string"}}}\n'},
)
DANGLING_REF = Code(
    "dangling-ref",
    "A `$ref` points at a place where there is no schema. After `#` come the keys that lead from the top of the "
    "schema to the part that you mean, each after a `/`.",
    wrong="output_schema:\n  $defs: {City: {type: string}}\n  $ref: '#/$defs/Citty'",
    right="output_schema:\n  $defs: {City: {type: string}}\n  $ref: '#/$defs/City'",
)
REF_LOOP = Code(
    "ref-loop",
    "A schema refers to itself without stepping into a property or an item, so checking a value would never end. "
    "A schema may contain itself only under a keyword such as `properties` or `items`.",
    wrong="output_schema:\n  anyOf: [{type: string}, {$ref: '#'}]",
    right="output_schema:\n  anyOf: [{type: string}, {type: array, items: {$ref: '#'}}]",
)
UNENFORCEABLE_SCHEMA = Code(
    "unenforceable-schema",
    "A value is accepted exactly when its schema accepts it, so a rule that cannot be checked stops the build. "
    "Most often it is a `pattern` that is not a valid regular expression.",
    wrong="output_schema: {type: string, pattern: '^(a|b$'}",
    right="output_schema: {type: string, pattern: '^(a|b)$'}",
)
SCHEMA_TOO_COMPLEX = Code(
    "schema-too-complex",
    "A schema is past one of the limits that keep builds and runs quick. The message says which. Flatten the schema, "
    "or leave out the parts that the agent does not need.",
    wrong="output_schema: " + "{items: " * 41 + "{}" + "}" * 41,
    right="output_schema: {type: array, items: {type: string}}",
)
SCHEMA_NOT_OBJECT = Code(
    "schema-not-object",
    "Deps and a tool's parameters are named values, so their schema must describe one object, with a property for "
    "each value.",
    wrong="deps_schema: {type: string}",
    right="deps_schema:\n  type: object\n  properties: {name: {type: string}}",
)
UNKNOWN_SCHEMA_KEYWORD = Code(
    "unknown-schema-keyword",
    "JSON Schema ignores a keyword that it does not know, so a misspelt rule is never checked. Start a key with `x-` "
    "to keep it as a note." + _SEVERITY,
    wrong="output_schema: {type: string, maxLenght: 80}",
    right="output_schema: {type: string, maxLength: 80}",
)
UNKNOWN_SCHEMA_FORMAT = Code(
    "unknown-schema-format",
    "Only the formats that JSON Schema defines are checked. Any other would let every value through." + _SEVERITY,
    wrong="output_schema: {type: string, format: url}",
    right="output_schema: {type: string, format: uri}",
)
IGNORED_SCHEMA_KEYWORD = Code(
    "ignored-schema-keyword",
    "A keyword has no effect where it stands: it is meant for another type of value, needs another keyword beside it, "
    "or is not part of the draft that `$schema` names." + _SEVERITY,
    wrong="output_schema: {type: array, maxLength: 3}",
    right="output_schema: {type: array, maxItems: 3}",
)
UNKNOWN_REQUIRED_PROPERTY = Code(
    "unknown-required-property",
    "`required` lists a name that is not under `properties`. The model would have to give a field that nothing "
    "describes, and the field that you meant would be optional." + _SEVERITY,
    wrong="output_schema:\n  type: object\n  properties: {reply: {type: string}}\n  required: [repyl]",
    right="output_schema:\n  type: object\n  properties: {reply: {type: string}}\n  required: [reply]",
)
SCHEMA_VALUE_MISMATCH = Code(
    "schema-value-mismatch",
    "A `default`, or a value under `enum` or `const`, is refused by its own schema, so it can never be used."
    + _SEVERITY,
    wrong="output_schema: {type: integer, maximum: 5, default: 9}",
    right="output_schema: {type: integer, maximum: 5, default: 3}",
)
IMPOSSIBLE_SCHEMA = Code(
    "impossible-schema",
    "No value can meet these rules, as when a minimum is above its maximum." + _SEVERITY,
    wrong="output_schema: {type: integer, minimum: 5, maximum: 1}",
    right="output_schema: {type: integer, minimum: 1, maximum: 5}",
)
