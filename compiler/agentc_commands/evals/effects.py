"""What answers the requests and tool calls of an eval's runs."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_commands.evals.kept import Kept
from agentc_commands.testing.effects import SpecTestEffects, is_built_in
from agentc_runtime import RunContext, Tool
from agentc_runtime.compiled.handoffs import Transfer
from agentc_runtime.for_commands import RunView, Waiting


class EvalEffects(SpecTestEffects):
    """As in a test, but a tool that really runs does so only once."""

    replies: Kept
    run_id: str | None = None
    """The id that the row's run has in the journal."""

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        # The stand-ins apply to a run by its id, so that must not change once the run is known.
        if caller is None and self.run_id:
            run.state.run_id = self.run_id
        super().begin(run, caller)

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        if is_built_in(tool) or isinstance(tool.run, Transfer) or tool.run.callee():
            return await super().execute(ctx, tool, args, execute)
        return await super().execute(ctx, tool, args, lambda: self.replies.result(ctx, tool, args, execute))
