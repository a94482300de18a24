"""Mistakes in a file's form."""

from agentc_compiler.diagnostics import Code

YAML_SYNTAX = Code(
    "yaml-syntax",
    "The file is not valid YAML. Keys that belong together start in the same column, each key is followed by a colon "
    "and a space, and every quote and bracket is closed.",
    wrong="output:\n    reply: string\n  urgent: boolean",
    right="output:\n  reply: string\n  urgent: boolean",
)
NEEDS_QUOTES = Code(
    "needs-quotes",
    "YAML gives a meaning to `: ` inside text, and to characters such as `{`, `[`, `*` and `@` at its start. Such "
    "text goes in quotes, or in a block: `|` after the key, and the text indented below.",
    wrong="instructions: Step one: greet the customer.",
    right='instructions: "Step one: greet the customer."',
)
TAB = Code(
    "tab",
    "YAML is indented with spaces, never tabs. Most editors can be told to type spaces for the Tab key.",
    wrong="output:\n\treply: string",
    right="output:\n  reply: string",
)
TEXT_CUT_SHORT = Code(
    "text-cut-short",
    "In unquoted text, a `#` after a space starts a comment, so the rest of the line is lost.",
    wrong="instructions: Mention ticket #42.",
    right='instructions: "Mention ticket #42."',
)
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
JSON_SYNTAX = Code(
    "json-syntax",
    "A `.json` file is not valid JSON. Comments and a comma after the last item are the usual causes.",
    wrong="output_schema: _broken.json",
    right="output_schema: _mended.json",
    files={"specs/_broken.json": '{"type": "object",}', "specs/_mended.json": '{"type": "object"}'},
)
DUPLICATE_KEY = Code(
    "duplicate-key",
    "A key is given twice in one group, so one of its values would be lost.",
    wrong="instructions: Be brief.\ninstructions: Be kind.",
    right="instructions: [Be brief., Be kind.]",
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
INVALID_VALUE = Code(
    "invalid-value",
    "The key does not take this value. The message says what it takes.",
    wrong="tool_timeout: soon",
    right="tool_timeout: 10s",
)
NOT_SUPPORTED = Code(
    "not-supported",
    "The spec asks for something that this version of agentc cannot do. It is refused so that it is never ignored.",
    wrong="spec: 2",
    right="spec: 1",
)
MISSING_FILE = Code(
    "missing-file",
    "A file that the spec names cannot be read. A path starts from the folder of the file that mentions it.",
    wrong="instructions: {file: specs/_tone.md}",
    right="instructions: {file: _tone.md}",
    files={"specs/_tone.md": "Be kind."},
)
OUTSIDE_PROJECT = Code(
    "outside-project",
    "A path or a link leads out of the project. A build reads only the project, so it gives the same result anywhere.",
    wrong="instructions: {file: ../../tone.md}",
    right="instructions: {file: _tone.md}",
    files={"specs/_tone.md": "Be kind."},
)
NOT_UTF8 = Code(
    "not-utf8",
    "Files are read as UTF-8, with or without a byte order mark. Choose UTF-8 as the encoding in your editor's "
    "*Save As* dialog.",
)
TOO_LARGE = Code(
    "too-large",
    "A file is past a limit on size, nesting or what its aliases expand to. The message gives the limit.",
)
INVALID_CONFIGURATION = Code(
    "invalid-configuration",
    "`agentc.toml`, or `[tool.agentc]` in `pyproject.toml`, has a mistake.",
)
AMBIGUOUS_TYPE = Code(
    "ambiguous-type",
    "A type can be read in two ways. `list of A or B` and `optional A or B` need parentheses, and under `output` or "
    "`returns` a lone `type` key could be either the type or a field.",
    wrong="output: list of string or integer",
    right="output: list of (string or integer)",
)
NOT_ALLOWED = Code(
    "not-allowed",
    "The project's engineers decide which models, hosts, Python modules, commands and environment variables specs may "
    "use, under `policy` in `agentc.toml` or `pyproject.toml`. Without a policy, `python` may name only the project's "
    "own modules, and no command is allowed.",
    wrong="model: ollama:llama3.2",
    right="model: ollama:qwen3",
    files={"agentc.toml": '[policy]\nmodels = ["ollama:qwen*"]\n'},
)

INVALID_LOCK = Code(
    "invalid-lock",
    "agentc.lock cannot be read, as after a merge conflict or an edit by hand, or because a newer agentc wrote it. "
    "`agentc lock` writes it again.",
)
