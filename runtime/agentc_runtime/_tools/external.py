"""A tool that the application answers."""

from pydantic import BaseModel

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner


class External(ToolRunner[object]):
    """The application gives the result when it resumes the run."""

    is_external = True

    async def call(self, ctx: RunContext[object], args: BaseModel) -> object:
        raise TypeError("an external tool has nothing to run")
