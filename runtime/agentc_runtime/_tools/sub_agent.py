"""A tool that is another agent."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent import Agent, RunOptions
from agentc_runtime._core.checks import DepsT_contra
from agentc_runtime._core.codec import Codec, InvalidValue
from agentc_runtime._core.config import AgentConfig
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.decisions import Approved
from agentc_runtime._core.feedback import retry_for
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.state import Waiting
from agentc_runtime._core.tools import ToolRunner


class SubAgent(ToolRunner[DepsT_contra]):
    """`deps` gives the agent's deps by their names in its spec. One that is None is left to its default."""

    def __init__(
        self,
        agent: Agent[Any, Any],
        args: Codec[Any],
        deps: Callable[[RunContext[DepsT_contra], Any], Mapping[str, object]] | None = None,
    ) -> None:
        self._agent = agent
        self._args = args
        self._deps = deps

    def load(self) -> None:
        self._agent._config.load()

    def callee(self) -> AgentConfig[Any, Any]:
        return self._agent._config

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        agent, caller, args_json = self._agent, ctx._run, self._args.dump_json(args)
        model = caller.model_override.model if caller.model_override else None
        options = RunOptions(model=model, http_client=cast("Any", caller.http_client))
        given = self._deps(ctx, args) if self._deps else {}
        deps = {name: value for name, value in given.items() if value is not None}
        verdict = caller.verdicts.get(ctx.tool_call_id or "")
        if isinstance(verdict, Approved) and verdict.inner:
            run = agent._restore(*verdict.inner, deps, options, ctx)
        else:
            options |= RunOptions(conversation_id=ctx.conversation_id, metadata=ctx.metadata)
            run = agent._start(self._prompt(args, args_json), deps, options, ctx)
            run._run.state.today = caller.state.today
        if isinstance(result := await run._to_the_end(), Paused):
            return Waiting("agent", args_json, result._snapshot)
        return agent._config.output.dump(result.output)

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        """The agent has already held it to its own output type."""
        return cast("JsonValue", returned)

    def _prompt(self, args: BaseModel, args_json: str) -> object:
        if self._agent._input is None:
            return vars(args)["prompt"]
        try:
            return self._agent._input.parse(args_json)
        except InvalidValue as error:
            raise retry_for(error, "The arguments are not valid") from None
