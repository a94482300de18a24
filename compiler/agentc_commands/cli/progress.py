"""Showing a streamed run, or a batch, on stderr, which is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console
from rich.live import Live
from rich.text import Text

from agentc_runtime import (
    HandoffEvent,
    NestedEvent,
    PartDeltaEvent,
    PartStartEvent,
    RetryEvent,
    StepEndEvent,
    StepStartEvent,
    StreamEvent,
    ToolCallEvent,
    ToolResultEvent,
    Usage,
)
from agentc_runtime.for_cli import printable
from agentc_runtime.for_commands import cost_in_words

_LONGEST_NOTE = 200


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    """Gives the function that counts one more as done."""
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        bar.console.show_cursor()
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


class Progress:
    """Notes stay on the screen. The reply is a draft that is wiped, since only the run's end shows if it is output."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._draft = ""
        self._writer = ""
        self._live: Live | None = None

    def show(self, event: StreamEvent[object, object]) -> None:
        where = f"{event.path}: " if isinstance(event, NestedEvent) else ""
        match event.event if isinstance(event, NestedEvent) else event:
            case StepStartEvent(path=path, step_kind=kind):
                self._note(f"{where}step {path} ({kind})")
            case StepEndEvent(path=path, outcome=outcome, message=message) if outcome != "success":
                self._note(f"{where}step {path} {outcome}{f': {message}' if message else ''}")
            case PartStartEvent(index=index) if index:
                self._write("\n", where)
            case PartDeltaEvent(delta=delta):
                self._write(delta, where)
            case ToolCallEvent(call=call):
                self._note(f"{where}call {call.tool_name} {call.args_as_json()}")
            case ToolResultEvent(result=result):
                self._note(f"{where}  {result.tool_name}: {result.model_response()}")
            case RetryEvent(cause=cause, message=message):
                self._note(f"{where}retry ({cause}): {message}")
            case HandoffEvent(agent=agent):
                self._note(f"{where}{agent} takes over")
            case _:
                pass

    def end(self, usage: Usage) -> None:
        counts = f"requests: {usage.requests}, tool calls: {usage.tool_calls}"
        tokens = f"tokens in: {usage.input_tokens}, tokens out: {usage.output_tokens}"
        self._note(f"{counts}, {tokens}, cost: {cost_in_words(usage)}")

    def _note(self, text: str) -> None:
        if self._live:
            self._live.stop()
            self._live, self._draft = None, ""
        line = " ".join(text.splitlines())
        shown = printable(line[:_LONGEST_NOTE]) + "..." * (len(line) > _LONGEST_NOTE)
        self._console.print(Text(shown, style="dim"), soft_wrap=True)

    def _write(self, text: str, writer: str) -> None:
        if self._draft and writer != self._writer:  # Of agents that write at once, the first keeps the screen.
            return
        self._writer = writer
        width, height = self._console.size
        self._draft += printable(text)
        if len(self._draft) > 10 * width * height:  # Seldom, since a cut moves the line breaks.
            self._draft = self._draft[-width * height :]
        if not self._live and self._console.is_interactive:
            self._live = Live(
                console=self._console,
                get_renderable=self._last_screenful,
                refresh_per_second=15,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
            self._console.show_cursor()  # A process that is killed could not bring it back.

    def _last_screenful(self) -> Text:
        """What has scrolled off the screen could not be wiped."""
        width, height = self._console.size
        return Text("\n").join(Text(self._draft).wrap(self._console, width)[-max(height - 1, 1) :])
