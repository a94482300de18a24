"""Tells the page what a run's events do not: that a request or a call has gone out, and how it ended."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_commands.playground.display import pretty, readable
from agentc_commands.testing.replies import Send
from agentc_commands.testing.transcript import Transcript
from agentc_runtime import ModelCall, ModelResponse, RunContext, Tool
from agentc_runtime.for_commands import RunView, Waiting, may_have_acted, run_of


class Reporter(Transcript):
    def __init__(self, send: Callable[[dict[str, object]], None]) -> None:
        super().__init__()
        self._send = send
        self.hidden: Callable[[str], str] = str
        """A text without the secrets of the run that has begun."""

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        super().begin(run, caller)
        self.hidden = self.hidden if caller else run.secrets.hidden

    async def request(self, run: RunView[Any], call: ModelCall, send: Send) -> ModelResponse:
        which = {
            "step": run.state.step,
            "within": self.places.of_run(run),
            "agent": run_of(RunContext(run)).config.name,
        }
        self._send({"kind": "request-start", **which, "model": call.model.id})
        ending: dict[str, object] = {}
        try:
            response = await super().request(run, call, send)
            tokens = {"input": response.usage.input_tokens, "output": response.usage.output_tokens}
            ending = {"finish": response.finish_reason, "tokens": tokens}
            return response
        finally:
            self._send({"kind": "request-end", **which, **ending})

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        def tell(outcome: str, **more: str) -> None:
            self._send({"kind": "call-state", "id": self.places.of_call(ctx), "outcome": outcome, **more})

        # Before the tool acts, so that a call without this line has surely not gone out, even if the process dies.
        tell("running", name=tool.name, args=pretty(run_of(ctx).secrets.hidden_in(tool.args.dump(args))))
        try:
            result = await super().execute(ctx, tool, args, execute)
        except Exception as error:
            tell("unknown" if may_have_acted(tool, error) else "failed", text=run_of(ctx).secrets.hidden(str(error)))
            raise
        if isinstance(result, Waiting):
            tell("paused")
        else:
            tell("success", text=readable(result))
        return result
