"""A paused run on disk: `Paused.to_json`, and beside it what `agentc resume` needs to carry on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click

from agentc_commands.batch.pauses import is_draft
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Paused, dump_messages
from agentc_runtime.for_commands import Driver, RunFailure, json_text

_USED = ".used"


@dataclass(frozen=True)
class PauseFile:
    paused: Paused
    deps: JsonObject
    model: str | None

    @classmethod
    def read(cls, path: Path) -> "PauseFile":
        if is_draft(path):
            raise click.ClickException(f"The batch has not finished with {path}. Run its command again first.")
        if path.resolve().suffix == _USED:
            raise click.ClickException(f"{path} has been resumed already, and its calls may have run. Start a new run.")
        try:
            text = path.read_text(encoding="utf-8-sig")
            paused, data = Paused.from_json(text), json_object(text)
        except OSError as error:
            note = " A run can be resumed only once." if isinstance(error, FileNotFoundError) else ""
            raise click.ClickException(f"Cannot read {path}: {error.strerror}.{note}") from None
        except ValueError as error:
            raise click.ClickException(f"{path} is not a paused run. {error}") from None
        deps, model = data.get("deps"), data.get("model")
        return cls(paused, deps if isinstance(deps, dict) else {}, model if isinstance(model, str) else None)

    def save(self, path: Path, agent: Agent) -> None:
        try:
            self.write(path, agent)
        except OSError as error:
            click.echo(self._text(agent))
            raise click.ClickException(f"Cannot write {path}: {error.strerror}. The pause is on stdout.") from None

    def write(self, path: Path, agent: Agent) -> None:
        """Only its owner can read the file. Raises `OSError`."""
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            file.write(self._text(agent) + "\n")

    def _text(self, agent: Agent) -> str:
        """Leaves out the deps that hold a secret."""
        secret = agent.secret_deps
        deps = {name: value for name, value in self.deps.items() if name not in secret}
        return json_text.write({**json_object(self.paused.to_json()), "deps": deps, "model": self.model})


def json_object(text: str) -> JsonObject:
    """With every digit of its numbers."""
    data = json_text.load(text)
    return data if isinstance(data, dict) else {}


@contextmanager
def claimed(path: Path, driver: Driver) -> Iterator[None]:
    """Takes the file out of reach first, so that two people who approve at once cannot both run the call."""
    path = path.resolve() if path.is_symlink() else path
    used = path.with_name(path.name + _USED)
    try:
        path.rename(used)
    except OSError as error:
        raise click.ClickException(f"Cannot resume {path}: {error.strerror}. Has someone else done so?") from None
    is_done = False
    try:
        yield
        is_done = not isinstance(driver.outcome.ending, RunFailure)
    finally:
        if is_done:
            used.unlink(missing_ok=True)
        elif not driver.outcome.has_acted:
            used.rename(path)
        else:
            with suppress(OSError):
                used.write_text(dump_messages(driver.outcome.messages) + "\n", encoding="utf-8")
            click.echo(f"Calls may have run, so the pause is used up. What is known of them is in {used}.", err=True)
