"""What the calls of one response cost of the run's retry budgets."""

from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.state import StepProgress
from agentc_runtime._messages.errors import RetriesExhausted


class Budgets:
    def __init__(self, run: Run[object, object], progress: StepProgress, output_calls: int) -> None:
        self._run = run
        self._progress = progress
        self._output_calls = output_calls

    def enforce(self) -> None:
        """Ends the run as soon as this response is sure to overspend, so that no more of it takes effect."""
        progress = self._progress
        if not (progress.retried_tools or progress.output_refusals) and progress.unknown_tool is None:
            return
        run, retries = self._run, self._run.config.retries
        for name, reason in progress.retried_tools.items():
            tool = run.tools.get(name)
            budget = retries.tools if tool is None or tool.retries is None else tool.retries
            if run.state.tool_retries.get(name, 0) >= budget:
                raise RetriesExhausted(f"Tool '{name}' needs another retry, but its budget is {budget}. {reason}")
        if len(progress.output_refusals) < self._output_calls:
            return  # An output has won, or still may.
        if self._output_calls:
            run.allow_output_retry(progress.output_refusals[-1])
        if progress.unknown_tool is not None and run.state.unknown_tool_retries >= retries.tools:
            raise RetriesExhausted(
                f"The model called the unknown tool '{progress.unknown_tool}', and retries.tools is {retries.tools}."
            )

    def charge(self, *, has_output: bool) -> None:
        """Once, when every call has its answer."""
        state, progress = self._run.state, self._progress
        for name in set(progress.successful_tools).difference(progress.retried_tools) if state.tool_retries else ():
            state.tool_retries.pop(name, None)
        for name in progress.retried_tools:
            state.tool_retries[name] = state.tool_retries.get(name, 0) + 1
        if not has_output:
            state.output_retries += 0 < self._output_calls == len(progress.output_refusals)
            state.unknown_tool_retries += progress.unknown_tool is not None
