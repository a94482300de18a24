"""Mistakes in a workflow's steps."""

from agentc_compiler.diagnostics import Code

_SIZES = "input: {size: [small, large]}\nsteps:\n"
_AGENTS = "agents:\n  writer: {instructions: Write a poem.}\n"
_WRITE = _AGENTS + "steps:\n"

INVALID_STEP = Code(
    "invalid-step",
    "A step does exactly one thing, which one of its keys names: `agent`, `tool`, `ask`, `value`, `if`, `match`, "
    "`for_each`, `parallel`, `repeat`, `return` or `fail`. Its other keys have to go with that one, and `return` "
    "cannot stand inside `for_each` or `parallel`.",
    wrong=_WRITE + "  - prompt: Spring.",
    right=_WRITE + "  - agent: writer\n    prompt: Spring.",
)
UNKNOWN_STEP = Code(
    "unknown-step",
    "A step sees the steps before it, in its own list and in the lists around it. It does not see those inside a "
    "`for_each` that has ended, or those that run beside it under `parallel`. Inside `repeat`, `previous` has the "
    "values of the round before.",
    wrong='steps:\n  - {id: word, value: hello}\n  - return: "{{ steps.wrod }}"',
    right='steps:\n  - {id: word, value: hello}\n  - return: "{{ steps.word }}"',
)
DUPLICATE_STEP = Code(
    "duplicate-step",
    "Two steps have the same `id`. That is allowed only in different branches of one `if` or `match`, since then just "
    "one of them runs.",
    wrong="steps:\n  - {id: word, value: hello}\n  - {id: word, value: goodbye}",
    right="steps:\n  - {id: first, value: hello}\n  - {id: second, value: goodbye}",
)
UNCOVERED_CASE = Code(
    "uncovered-case",
    "A `match` has to say what happens for every value that can arrive. Add the case, or an `else`. A case in which "
    "nothing happens has `[]` as its steps.",
    wrong=_SIZES + "  - match: input.size\n    cases:\n      small: [{return: S}]",
    right=_SIZES + "  - match: input.size\n    cases:\n      small: [{return: S}]\n      large: [{return: L}]",
)
UNREACHABLE_STEP = Code(
    "unreachable-step",
    "No run can come to this step, because every way to it returns or fails first, or because its case can never "
    "arise. Often a `when` is missing above it.",
    wrong=_SIZES + "  - return: S\n  - return: L",
    right=_SIZES + '  - return: S\n    when: input.size == "small"\n  - return: L',
)
MISSING_RETURN = Code(
    "missing-return",
    "A workflow that reaches its end gives the value of its last step. On some way to the end there is no such value, "
    "or one that does not fit `output`.",
    wrong=_SIZES + '  - return: S\n    when: input.size == "small"',
    right=_SIZES + '  - return: S\n    when: input.size == "small"\n  - return: L',
)
STEP_INPUT = Code(
    "step-input",
    "A step gives its agent a `prompt` if the agent takes text, and an `input` if it has one. It may leave the prompt "
    "out only on a `thread` that has messages. Each dep without a default has to be given under `deps`, unless the "
    "workflow has a dep of that name which fits.",
    wrong=_WRITE + "  - agent: writer",
    right=_WRITE + '  - agent: writer\n    prompt: "{{ prompt }}"',
)
SHARED_THREAD = Code(
    "shared-thread",
    "A thread is one conversation, so steps that run at once cannot both add to it.",
    wrong=_WRITE + "  - parallel:\n      - {agent: writer, prompt: Spring., thread: poems}\n"
    "      - {agent: writer, prompt: Autumn., thread: poems}\n  - return: Done.",
    right=_WRITE + "  - {agent: writer, prompt: Spring., thread: poems}\n"
    "  - {agent: writer, prompt: Autumn., thread: poems}\n  - return: Done.",
)
UNUSED_AGENT = Code(
    "unused-agent",
    "An agent is defined under `agents`, but nothing runs it. Defining an agent does not make it a step.",
    wrong=_WRITE + "  - return: Done.",
    right=_WRITE + "  - {agent: writer, prompt: Spring.}",
)
ANSWER_IS_TEXT = Code(
    "answer-is-text",
    "The answer to an `ask` is text unless `returns` says otherwise, and in a condition any text that is not empty "
    "counts as true. A person who answers no would be taken to agree.",
    wrong="steps:\n  - {id: sure, ask: 'Send it?'}\n  - {return: Sent., when: steps.sure}\n  - return: Kept.",
    right="steps:\n  - {id: sure, ask: 'Send it?', returns: boolean}\n  - {return: Sent., when: steps.sure}\n"
    "  - return: Kept.",
)
UNSTABLE_VALUE = Code(
    "unstable-value",
    "After a pause or a crash, a workflow goes through its finished steps again to find its place. `run.usage` has "
    "grown by then, so it must not decide which steps run. It can be used in `prompt`, `input`, `args`, `ask`, "
    "`return` and `fail`.",
    wrong="steps:\n  - {fail: Too costly., when: run.usage.requests > 5}\n  - return: Done.",
    right="limits: {requests: 5}\nsteps:\n  - return: Done after {{ run.usage.requests }} requests.",
)

_SHOP = """\
model: ollama:llama3.2
deps: {shop_url: url}
tools:
  list_orders: {description: List the orders., http: {url: "{{ deps.shop_url }}/orders"}}
"""
_ASK_THE_SHOP = "steps:\n  - agent: shop\n    prompt: What is new?\n"

STEP_CHOOSES_HOST = Code(
    "step-chooses-host",
    "A dep that says which host an agent calls can come only from the spec or from the workflow's own `deps`. "
    "Otherwise a message or a model could send your credentials elsewhere.",
    wrong="input: {address: url}\n" + _ASK_THE_SHOP + '    deps: {shop_url: "{{ input.address }}"}',
    right="deps: {shop_url: url}\n" + _ASK_THE_SHOP,
    files={"specs/shop.yaml": _SHOP},
)
