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

from agentc_commands.batch.rows import Outcome
from agentc_commands.cli.agents import load_agent
from agentc_commands.cli.interaction.arguments import read_deps, read_request
from agentc_commands.cli.interaction.conversation import Conversation, citations_of, print_output, print_sources
from agentc_commands.cli.interaction.decisions import DecisionOptions, listed
from agentc_commands.cli.interaction.pause_file import PauseFile, claimed, json_object
from agentc_commands.cli.running.batch_row import BatchRow
from agentc_commands.running.agents import LoadedAgent
from agentc_runtime import Paused, dump_messages
from agentc_runtime.for_cli import echo_json, json_argument, object_argument, printable
from agentc_runtime.for_commands import RunFailure, RunOutcome, json_text, usage_as_json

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


def resume_run(path: Path, options: DecisionOptions, deps: str | None, model: str | None, *, as_json: bool) -> None:
    saved = PauseFile.read(path)
    loaded = load_agent(saved.paused.agent)
    deps_json = json_text.write(saved.deps | object_argument("--deps", deps))

    def start(conversation: Conversation, runner: asyncio.Runner) -> RunOutcome:
        driver = conversation.resumed(saved.paused, options.on(loaded.agent, saved.paused))
        if driver.refusal:
            return driver.outcome
        with claimed(path, driver):
            return runner.run(conversation.follow(driver))

    _Command(loaded, deps_json, model or saved.model, as_json, BatchRow.paused_in(path)).finish(start)


@dataclass(frozen=True)
class _Command:
    loaded: LoadedAgent
    deps_json: str
    model: str | None
    as_json: bool
    row: BatchRow | None = None

    def finish(self, start: Callable[[Conversation, asyncio.Runner], RunOutcome]) -> None:
        agent = self.loaded.agent
        conversation = Conversation(agent, read_deps(agent, self.deps_json), self.model, quiet=self.as_json)
        with asyncio.Runner() as runner:
            outcome = conversation.decide(first := start(conversation, runner), runner)
        if isinstance(ending := outcome.ending, RunFailure):
            if first.has_acted or not isinstance(first.ending, RunFailure):  # Otherwise the pause still stands.
                self._update_row(Outcome(error=ending.message, usage=outcome.usage))
            if self.as_json and ending.kind != "bad_arguments":
                echo_json({"error": {"type": ending.type_name, "message": ending.message}, **_record(outcome)})
            raise click.ClickException(printable(ending.message))
        if isinstance(ending, Paused):
            self._save(ending)
            sys.exit(PAUSED_STATUS)
        self._update_row(Outcome(outcome.output, usage=outcome.usage))
        if self.as_json:
            cited = [asdict(citation) for citation in citations_of(outcome)]
            echo_json({"output": outcome.output, **({"citations": cited} if cited else {}), **_record(outcome)})
        else:
            print_output(outcome.output)
            print_sources(outcome)

    def _update_row(self, outcome: Outcome) -> None:
        if self.row:
            self.row.record(outcome, self.loaded.source)

    def _save(self, paused: Paused) -> None:
        name = f"{self.loaded.source.module}-{uuid4().hex[:8]}.paused.json"
        path = self.row.next_pause_file() if self.row else Path(name)
        PauseFile(paused, json_object(self.deps_json), self.model).save(path, self.loaded.source)
        self._update_row(Outcome(pause_file=str(path), usage=paused.usage))
        if self.as_json:
            pending = [asdict(call) for call in paused.pending]
            echo_json({"paused": {"file": str(path), "pending": pending}, **_record(paused)})
        flags = {"--result VALUE" if call.kind == "external" else "--approve" for call in paused.pending}
        flag = " ".join(sorted(flags))
        how = f"agentc resume {shlex.quote(str(path))} {flag}"
        click.echo(f"The run is paused.\n{listed(paused)}\nCarry on with: {how} (or --deny REASON)", err=True)


def _record(outcome: RunOutcome | Paused) -> dict[str, object]:
    return {"usage": usage_as_json(outcome.usage), "messages": json.loads(dump_messages(outcome.messages))}
