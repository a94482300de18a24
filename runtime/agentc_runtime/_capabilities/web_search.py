"""The provider's own web search."""

from dataclasses import replace

from agentc_runtime._core.capability import Capability, ModelCall
from agentc_runtime._core.context import RunContext


class WebSearch(Capability):
    async def before_model_request(self, ctx: RunContext[object], call: ModelCall) -> ModelCall:
        return replace(call, parameters=replace(call.parameters, native_tools=("web_search",)))
