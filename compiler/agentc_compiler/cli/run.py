"""`agentc run` and `agentc resume`."""

import asyncio
import json
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

import click

from agentc_compiler.cli.agents import load_agent
from agentc_compiler.cli.arguments import json_argument, read_deps, read_request
from agentc_compiler.cli.choices import Choices, listed, object_argument
from agentc_compiler.cli.console import echo_json, printable
from agentc_compiler.cli.conversation import Conversation, Ending
from agentc_compiler.cli.pause_file import PauseFile, claimed, json_object
from agentc_compiler.running.agents import LoadedAgent
from agentc_runtime import AgentError, Paused, dump_messages
from agentc_runtime._as_json import dump_output
from agentc_runtime._core import json_text

PAUSED_STATUS = 3


def run_agent(
    name: str,
    prompt: str | None,
    input_: str | None,
    deps: str | None,
    model: str | None,
    attached: Sequence[str],
    *,
    as_json: bool,
) -> None:
    loaded = load_agent(name)
    request, files = read_request(loaded, prompt, input_, attached)
    command = _Command(loaded, json_argument("--deps", deps), model, as_json)
    command.finish(lambda conversation, runner: runner.run(conversation.answer(request, files)))


def resume_run(path: Path, choices: Choices, deps: str | None, model: str | None, *, as_json: bool) -> None:
    saved = PauseFile.read(path)
    loaded = load_agent(saved.paused.agent)
    deps_json = json_text.write(saved.deps | object_argument("--deps", deps))

    def start(conversation: Conversation, runner: asyncio.Runner) -> Ending:
        decisions = choices.on(saved.paused)
        try:
            with claimed(path):
                return runner.run(conversation.resume(saved.paused, decisions))
        except ValueError as error:
            raise click.ClickException(printable(str(error))) from None

    _Command(loaded, deps_json, model or saved.model, as_json).finish(start)


@dataclass(frozen=True)
class _Command:
    loaded: LoadedAgent
    deps_json: str
    model: str | None
    as_json: bool

    def finish(self, start: Callable[[Conversation, asyncio.Runner], Ending]) -> None:
        agent = self.loaded.agent
        conversation = Conversation(agent, read_deps(agent, self.deps_json), self.model, quiet=self.as_json)
        try:
            with asyncio.Runner() as runner:
                ending = conversation.decide(start(conversation, runner), runner)
        except AgentError as error:
            if self.as_json:
                echo_json({"error": {"type": type(error).__name__, "message": str(error)}, **_record(error)})
            raise click.ClickException(printable(str(error))) from error
        if isinstance(ending, Paused):
            self._save(ending)
            sys.exit(PAUSED_STATUS)
        if self.as_json:
            echo_json({"output": dump_output(agent, ending.output), **_record(ending)})
        else:
            conversation.print_output(ending)

    def _save(self, paused: Paused) -> None:
        path = Path(f"{self.loaded.source.module}-{uuid4().hex[:8]}.paused.json")
        PauseFile(paused, json_object(self.deps_json), self.model).save(path, self.loaded.source)
        if self.as_json:
            pending = [asdict(call) for call in paused.pending]
            echo_json({"paused": {"file": str(path), "pending": pending}, **_record(paused)})
        flag = "--result VALUE" if paused.pending[0].kind == "external" else "--approve"
        how = f"agentc resume {shlex.quote(str(path))} {flag}"
        click.echo(f"The run is paused.\n{listed(paused)}\nCarry on with: {how} (or --deny REASON)", err=True)


def _record(outcome: Ending | AgentError) -> dict[str, object]:
    return {"usage": asdict(outcome.usage), "messages": json.loads(dump_messages(outcome.messages))}
