"""The key of a `value` tool."""

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.sections import key
from agentc_compiler.spec.reading.values import Filled


class ValueKeys(KindKeys):
    example = "value"

    value: Filled | None = key("What the tool returns. Text in it is a template, and a lone {{ }} keeps its type.")
