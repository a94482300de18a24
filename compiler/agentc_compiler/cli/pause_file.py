"""A paused run on disk: `Paused.to_json`, and beside it what `agentc resume` needs to carry on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import AgentError, Paused
from agentc_runtime._core import json_text


@dataclass(frozen=True)
class PauseFile:
    paused: Paused
    deps: JsonObject
    model: str | None

    @classmethod
    def read(cls, path: Path) -> "PauseFile":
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
        """Leaves out the deps that hold a secret. Only its owner can read the file."""
        secret = agent.secret_deps
        deps = {name: value for name, value in self.deps.items() if name not in secret}
        text = json_text.write({**json_object(self.paused.to_json()), "deps": deps, "model": self.model})
        try:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
                file.write(text + "\n")
        except OSError as error:
            click.echo(text)
            raise click.ClickException(f"Cannot write {path}: {error.strerror}. The pause is on stdout.") from None


def json_object(text: str) -> JsonObject:
    """With every digit of its numbers."""
    data = json_text.load(text)
    return data if isinstance(data, dict) else {}


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Takes the file out of reach first, so that two people who approve at once cannot both run the call."""
    used = path.with_name(f"{path.name}.used")
    try:
        path.rename(used)
    except OSError as error:
        raise click.ClickException(f"Cannot resume {path}: {error.strerror}. Has someone else done so?") from None
    try:
        yield
    except (ValueError, AgentError) as error:
        # Nothing has run if the decisions were refused, or if the error came before there was a history.
        if isinstance(error, AgentError) and error.messages:
            click.echo(f"Calls may have run, so the pause is now {used}.", err=True)
        else:
            used.rename(path)
        raise
    used.unlink()
