"""A tool that is another agent."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.config import AgentConfig
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.feedback import retry_for
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._agent.pause import Paused
from agentc_runtime._agent.state import Waiting
from agentc_runtime._api.agent import Agent
from agentc_runtime._messages.errors import InputRefused, ToolFailed
from agentc_runtime._messages.files import File
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import ANYTHING, Codec, InvalidValue

_FILE = Codec(File)


class SubAgent(ToolRunner[DepsT_contra]):
    """`deps` gives the agent's deps by their names in its spec. One that is None is left to its default.

    If `wrapped`, the agent's input is the argument `input`, and otherwise all of the arguments, with the fields
    that `input` gives.
    """

    opens_connections = True

    def __init__(
        self,
        agent: Agent[Any, Any],
        args: Codec[Any],
        deps: Callable[[RunContext[DepsT_contra], Any], Mapping[str, object]] | None = None,
        wrapped: bool = False,
        input: Callable[[RunContext[DepsT_contra], Any], Mapping[str, object]] | None = None,
    ) -> None:
        self._agent = agent
        self._args = args
        self._deps = deps
        self._wrapped = wrapped
        self._input = input

    def load(self) -> None:
        self._agent._config.load()

    def callee(self) -> AgentConfig[Any, Any]:
        return self._agent._config

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        agent, args_json = self._agent, self._args.dump_json(args)
        run = agent._inside(ctx, self._prompt(ctx, args, args_json), self._deps(ctx, args) if self._deps else {})
        try:
            result = await agent._finish_inside(ctx, run)
        except InputRefused as refusal:
            raise ToolFailed(f"The agent refused this request. {refusal}") from None
        finally:
            ATTEMPT.get().may_have_acted = run._run.state.usage.tool_calls > 0
        if isinstance(result, Paused):
            return Waiting("agent", args_json, result._snapshot)
        return agent._dump_output(result.output)

    def rehearse(self, ctx: RunContext[DepsT_contra], args_json: str) -> None:
        self._agent._inside(ctx, None, self._deps(ctx, self._args.parse(args_json)) if self._deps else {})

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        """The agent has already held it to its own output type."""
        return cast("JsonValue", returned)

    def _prompt(self, ctx: RunContext[DepsT_contra], args: BaseModel, args_json: str) -> object:
        if self._agent._input is None:
            return vars(args)["prompt"]
        if self._wrapped:
            args_json = json_text.write(cast("dict[str, JsonValue]", json_text.load(args_json))["input"])
        elif self._input:
            given = {name: _as_json(value) for name, value in self._input(ctx, args).items() if value is not None}
            args_json = json_text.write({**cast("dict[str, JsonValue]", json_text.load(args_json)), **given})
        try:
            return self._agent._input.parse(args_json)
        except InvalidValue as error:
            raise retry_for(error, "The arguments are not valid") from None


def _as_json(value: object) -> JsonValue:
    """Outside a model, nothing tells pydantic how a file is written."""
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    return _FILE.dump(value) if isinstance(value, File) else ANYTHING.dump(value)
