"""Mistakes that keep a file from being read as YAML, JSON or text."""

from agentc_compiler.diagnostics import Code

YAML_SYNTAX = Code(
    "yaml-syntax",
    "The file is not valid YAML. Each key is followed by a colon and a space, and every quote and bracket is closed.",
    wrong="instructions: [Be brief., Be kind.",
    right="instructions: [Be brief., Be kind.]",
)
INDENTATION = Code(
    "indentation",
    "The spaces at the start of a line say what it belongs to. Keys that belong together start in the same column, "
    "further right than the key that they stand under. The rest of the file is checked as if the line were mended.",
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
    "In unquoted text, a `#` after a space starts a comment, so the rest of the line is lost. A first word that starts "
    "with `&` is lost too, since YAML takes it for a label.",
    wrong="instructions: Mention ticket #42.",
    right='instructions: "Mention ticket #42."',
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
NOT_TEXT = Code(
    "not-text",
    "`{file: PATH}` and `{% include %}` read plain text, which a PDF, a Word or Excel file or an image is not. Save "
    "its text in a `.txt`, `.md` or `.csv` file. A PDF or an image can also be sent with the prompt, as an `input` "
    "field of the type `file`.",
)
TOO_LARGE = Code(
    "too-large",
    "A file is past a limit on size, nesting or what its aliases expand to. The message gives the limit.",
)
