"""Mistakes in keys, their values and names."""

from agentc_compiler.diagnostics import Code

KEY_IN_TEXT = Code(
    "key-in-text",
    "Everything that is indented below a `|` or `>` is text, so a key that is indented too far has no effect, and the "
    "model reads it.",
    wrong="instructions: |\n  Be brief.\n  retries: 3",
    right="instructions: |\n  Be brief.\nretries: 3",
)
NOT_FILLED_IN = Code(
    "not-filled-in",
    "This looks as if something will be put in its place, but it stays as it is. Only `{{ }}` is filled in, and only "
    "in templates: a default, or the description of a tool or a field, is plain text.",
    wrong="deps:\n  city: string\ninstructions: You live in {city}.",
    right="deps:\n  city: string\ninstructions: You live in {{ deps.city }}.",
)
UNKNOWN_KEY = Code(
    "unknown-key",
    "The language has no such key in this place. Check its spelling and its indentation. Keys of your own may stand "
    "at the top level if they start with `x-`.",
    wrong="instrutions: Be brief.",
    right="instructions: Be brief.",
)
MISSING_KEY = Code(
    "missing-key",
    "A key that is needed here is absent.",
    wrong="input:\n  topic: string",
    right="input:\n  topic: string\nprompt: Write about {{ input.topic }}.",
)
CONFLICTING_KEYS = Code(
    "conflicting-keys",
    "Two keys cannot be used together, usually because both say the same thing in different ways.",
    wrong="output: integer\noutput_schema: {type: integer}",
    right="output: integer",
)
MISPLACED_KEY = Code(
    "misplaced-key",
    "The key exists, but would have no effect in this place.",
    wrong="types:\n  Tier: {type: string, default: free}\ndeps:\n  tier: Tier",
    right="types:\n  Tier: string\ndeps:\n  tier: {type: Tier, default: free}",
)
INVALID_VALUE = Code(
    "invalid-value",
    "The key does not take this value. The message says what it takes.",
    wrong="tool_timeout: soon",
    right="tool_timeout: 10s",
)
TYPES_AS_VALUES = Code(
    "types-as-values",
    "Words between brackets are the allowed values, even if they are the names of types. To allow values of several "
    "types, put `or` between them. If the words themselves are meant, put them in quotes.",
    wrong="output:\n  answer: [string, integer]",
    right="output:\n  answer: string or integer",
)
NOT_SUPPORTED = Code(
    "not-supported",
    "The spec asks for something that this version of agentc cannot do. It is refused so that it is never ignored.",
    wrong="spec: 2",
    right="spec: 1",
)
AMBIGUOUS_TYPE = Code(
    "ambiguous-type",
    "A type can be read in two ways. `list of A or B` and `optional A or B` need parentheses, and under `output` or "
    "`returns` a lone `type` key could be either the type or a field.",
    wrong="output: list of string or integer",
    right="output: list of (string or integer)",
)
INVALID_NAME = Code(
    "invalid-name",
    "A field can have any name, but a type's name is one word, and a tool's name is limited to what every provider "
    "accepts. `final_result`, `search_tools` and `load_capability` are reserved.",
    wrong="types:\n  Line item: string",
    right="types:\n  LineItem: string\noutput: LineItem",
)
NAME_CLASH = Code(
    "name-clash",
    "A spec and the files that it imports share one set of names, so each type and each tool is defined only once.",
    wrong="imports: [_common.yaml]\ntypes:\n  Sku: integer\noutput: Sku",
    right="imports: [_common.yaml]\noutput: Sku",
    files={"specs/_common.yaml": "types: {Sku: string}"},
)
