"""Mistakes that show only in a whole spec, or among several."""

from agentc_compiler.diagnostics import Code
from agentc_compiler.project.codes import INVALID_REFERENCE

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
REPEATED_MODEL = Code(
    "repeated-model",
    "The models of a list are tried in order when one fails. The same model a second time is likely to fail in the "
    "same way, and `retries` already says how often a request is repeated.",
    wrong="model: [ollama:qwen3, ollama:qwen3]",
    right="model: [ollama:qwen3, ollama:llama3.2]",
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
UNMET_NEED = Code(
    "unmet-need",
    "A shared file lists the deps that it needs. Each agent that imports it has to have them, with the same type or a "
    "narrower one.",
    wrong="imports: [_shop.yaml]",
    right="imports: [_shop.yaml]\ndeps:\n  customer_id: string",
    files={"specs/_shop.yaml": "deps: {customer_id: string}"},
)
UNMARKED_SECRET = Code(
    "unmarked-secret",
    "A dep is read from a variable whose name suggests a credential. Only a `secret` is kept out of prompts, errors "
    "and saved runs.",
    wrong="deps:\n  token: {type: string, env: SHOP_TOKEN}",
    right="deps:\n  token: {type: secret, env: SHOP_TOKEN}",
)
NOTHING_TO_CITE = Code(
    "nothing-to-cite",
    "The quote of a `citation` is looked up in the documents of the agent's `search` tools, so the agent needs one.",
    wrong="output: {sources: list of citation}",
    right="output: {sources: list of citation}\ntools:\n  find: {description: Search., search: {files: _handbook}}",
    files={"specs/_handbook/leave.md": "You have 25 days of leave."},
)

_TRANSLATOR = {"specs/translator.yaml": "model: ollama:llama3.2\ndeps: {language: string}\n"}
_TRANSLATE = "tools:\n  translate:\n    description: Translate a text.\n    agent: "
_IN_FRENCH = _TRANSLATE + "translator\n    deps: {language: French}"

AGENT_DEPS = Code(
    "agent-deps",
    "A tool has to give its agent every dep that has no default, each of a type that fits. A dep is a plain value, a "
    "template or an expression.",
    wrong=_TRANSLATE + "translator\n    deps: {language: 5}",
    right=_IN_FRENCH,
    files=_TRANSLATOR,
)

_HTTP_TOOL = """\
deps:
  shop_url: url
tools:
  get_order:
    description: Look an order up.
    params: {id: string}
    http:
"""
MODEL_CHOOSES_HOST = Code(
    "model-chooses-host",
    "Only the spec and `deps` may say which host a request goes to. Otherwise a message could talk the model into "
    "sending your credentials elsewhere, or into reaching a machine inside your network.",
    wrong=f'{_HTTP_TOOL}      url: "https://{{{{ args.id }}}}/order"',
    right=f'{_HTTP_TOOL}      url: "{{{{ deps.shop_url }}}}/orders/{{{{ args.id }}}}"',
)
