"""Mistakes in names, types and references."""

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
UNUSED_TYPE = Code(
    "unused-type",
    "A type is defined, but the deps, input, output and tools never use it. Often a key such as `output` is missing.",
    wrong="types:\n  Reply: {fields: {text: string}}",
    right="types:\n  Reply: {fields: {text: string}}\noutput: Reply",
)
UNUSED_INPUT = Code(
    "unused-input",
    "The model gets only the text of `prompt`, so input that no template mentions never reaches it.",
    wrong="input:\n  topic: string\nprompt: Write a poem.",
    right="input:\n  topic: string\nprompt: Write a poem about {{ input.topic }}.",
)
MISPLACED_KEY = Code(
    "misplaced-key",
    "The key exists, but would have no effect in this place.",
    wrong="types:\n  Tier: {type: string, default: free}\ndeps:\n  tier: Tier",
    right="types:\n  Tier: string\ndeps:\n  tier: {type: Tier, default: free}",
)
INVALID_NAME = Code(
    "invalid-name",
    "A field can have any name, but a type's name is one word, and a tool's name is limited to what every provider "
    "accepts. `final_result`, `search_tools` and `load_capability` are reserved.",
    wrong="types:\n  Line item: string",
    right="types:\n  LineItem: string\noutput: LineItem",
)
INVALID_REFERENCE = Code(
    "invalid-reference",
    "Python code is named as `module:function`, so `get_time` in the file `shop/clock.py` is `shop.clock:get_time`.",
    wrong="tools:\n  get_time: {description: The time., python: clock.get_time}",
    right="tools:\n  get_time: {description: The time., python: clock:get_time}",
    files={"clock.py": 'def get_time() -> str:\n    return "noon"\n'},
)
NO_DESCRIPTION = Code(
    "no-description",
    "A model chooses among tools by their descriptions, so a tool without one is easily missed or misused.",
    wrong="tools:\n  get_time: {python: clock:get_time}",
    right=INVALID_REFERENCE.right,
    files=INVALID_REFERENCE.files,
)
UNKNOWN_PROVIDER = Code(
    "unknown-provider",
    "A model is written as `provider:name`. The provider has to be one that agentc knows; the name can be any.",
    wrong="model: llama3.2",
    right="model: ollama:llama3.2",
)
DUPLICATE_AGENT = Code(
    "duplicate-agent",
    "Two specs would become the same Python module. Folders, capitals and the difference between `-` and `_` do not "
    "keep them apart.",
    wrong="name: order_help",
    right="name: order_status",
    files={"specs/order-help.yaml": "model: ollama:llama3.2"},
)
INVALID_IMPORT = Code(
    "invalid-import",
    "`imports` takes shared files, whose name or folder starts with `_`. Shared files may import each other, but not "
    "in a circle.",
    wrong="imports: [other.yaml]",
    right="imports: [_common.yaml]",
    files={"specs/other.yaml": "model: ollama:llama3.2", "specs/_common.yaml": "types: {Sku: string}"},
)
NAME_CLASH = Code(
    "name-clash",
    "A spec and the files that it imports share one set of names, so each type and each tool is defined only once.",
    wrong="imports: [_common.yaml]\ntypes:\n  Sku: integer\noutput: Sku",
    right="imports: [_common.yaml]\noutput: Sku",
    files={"specs/_common.yaml": "types: {Sku: string}"},
)
UNMET_NEED = Code(
    "unmet-need",
    "A shared file lists the deps that it needs. Each agent that imports it has to have them, with the same type or a "
    "narrower one.",
    wrong="imports: [_shop.yaml]",
    right="imports: [_shop.yaml]\ndeps:\n  customer_id: string",
    files={"specs/_shop.yaml": "deps: {customer_id: string}"},
)
MISPLACED_TYPE = Code(
    "misplaced-type",
    "A `file` is sent to the model with the prompt, so it can stand only under `input`.",
    wrong="deps:\n  scan: file",
    right="input:\n  scan: file\nprompt: Read the attached scan.",
)
UNMARKED_SECRET = Code(
    "unmarked-secret",
    "A dep is read from a variable whose name suggests a credential. Only a `secret` is kept out of prompts, errors "
    "and saved runs.",
    wrong="deps:\n  token: {type: string, env: SHOP_TOKEN}",
    right="deps:\n  token: {type: secret, env: SHOP_TOKEN}",
)
