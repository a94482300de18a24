"""The key of an `external` tool."""

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.sections import key
from agentc_compiler.spec.reading.values import Flag


class ExternalKeys(KindKeys):
    example = "external: true"

    external: Flag | None = key("Whether the run pauses so that the application can supply the result.")
