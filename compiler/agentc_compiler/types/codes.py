"""Mistakes in types and their constraints."""

from agentc_compiler.diagnostics import Code

UNKNOWN_TYPE = Code(
    "unknown-type",
    "This is not a type. Types are written in words: `string`, `list of Order`, `optional date`, `A or B`. A name of "
    "your own has to be defined under `types`.",
    wrong="output:\n  tags: string[]",
    right="output:\n  tags: list of string",
)
INVALID_CHOICE = Code(
    "invalid-choice",
    "A list of allowed values holds different words or numbers that fit the type. A numeral that YAML would change, "
    "such as `01` or `1.10`, goes in quotes.",
    wrong="output:\n  month: [01, 02]",
    right='output:\n  month: ["01", "02"]',
)
INVALID_CONSTRAINT = Code(
    "invalid-constraint",
    "A constraint does not suit its type, or no value can meet it. `min` and `max` are for numbers, `min_length` and "
    "`max_length` for text and lists, and `pattern` for text.",
    wrong="output:\n  title: {type: string, max: 80}",
    right="output:\n  title: {type: string, max_length: 80}",
)
INVALID_DEFAULT = Code(
    "invalid-default",
    "A default or an example does not fit its own definition.",
    wrong="output:\n  stars: {type: integer, max: 5, default: 9}",
    right="output:\n  stars: {type: integer, max: 5, default: 3}",
)
AMBIGUOUS_UNION = Code(
    "ambiguous-union",
    "Some value would fit more than one member of `A or B`, so the member would have to be guessed. Objects differ "
    "when each needs a field that the other lacks, or when they share a field with different allowed values. A whole "
    "output that is a union of named objects is exempt, because it travels with its name.",
    wrong="types:\n  Card: {fields: {id: string}}\n  Bank: {fields: {id: string}}\noutput:\n  paid_by: Card or Bank",
    right="types:\n  Card: {fields: {id: string, kind: [card]}}\n  Bank: {fields: {id: string, kind: [bank]}}\n"
    "output:\n  paid_by: Card or Bank",
)
ENDLESS_TYPE = Code(
    "endless-type",
    "A type may refer to itself, but there has to be a way to stop: an optional field, or a list that can be empty.",
    wrong="types:\n  Step: {fields: {next: Step}}\noutput: Step",
    right="types:\n  Step: {fields: {next: optional Step}}\noutput: Step",
)
MISPLACED_TYPE = Code(
    "misplaced-type",
    "A `file` is sent to the model with the prompt, so it can stand only under `input`.",
    wrong="deps:\n  scan: file",
    right="input:\n  scan: file\nprompt: Read the attached scan.",
)
