"""The provider's own web search."""

from dataclasses import replace

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.loop.capability import Capability
from agentc_runtime._messages.model import ModelCall


class WebSearch(Capability):
    async def before_model_request(self, ctx: RunContext[object], call: ModelCall) -> ModelCall:
        return replace(call, parameters=replace(call.parameters, native_tools=("web_search",)))
