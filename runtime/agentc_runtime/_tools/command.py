"""A tool that runs a program."""

import asyncio
import errno
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.attempts import ATTEMPT
from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._messages.errors import ModelRetry, ToolFailed, Unconfirmed
from agentc_runtime._messages.secrets import Secrets
from agentc_runtime._tools.process import MAX_OUTPUT_BYTES, Process, run_process
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec, InvalidValue

MAX_PROGRAMS = 32
"""At once, among all the runs of an event loop."""
_LONGEST_ERROR = 2_000

_places: WeakValueDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakValueDictionary()


class ProgramError(Exception):
    """A program cannot be started, which no model can mend."""


@dataclass(frozen=True, repr=False)
class Invocation:
    words: Sequence[str]
    _: KW_ONLY
    stdin: str = ""
    env: Mapping[str, str] = field(default_factory=dict)


def not_an_option(argument: str) -> str:
    if argument.startswith("-"):
        raise ModelRetry("A value cannot start with '-' here, because the program would take it for an option.")
    return argument


class Program(ToolRunner[DepsT_contra]):
    default_timeout = 60.0
    opens_connections = True

    def __init__(
        self,
        invocation: Callable[[RunContext[DepsT_contra], Any], Invocation],
        folder: Path,
        *,
        prints_json: bool = False,
    ) -> None:
        self._invocation = self.template = invocation
        self._folder = folder
        self._prints_json = prints_json

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        process, secrets = await self._run(self._invocation(ctx, args)), ctx._run.secrets
        if process.status is None:
            raise Unconfirmed(f"The program was stopped, because it printed more than {MAX_OUTPUT_BYTES:,} bytes.")
        if process.status == 0:
            return process.output.decode("utf-8-sig", errors="replace"), secrets
        # Hidden before it is cut, or the end of a secret would no longer be recognised.
        said = secrets.hidden(process.errors.decode(errors="replace").strip())[-_LONGEST_ERROR:]
        if process.status < 0:
            raise Unconfirmed(f"The program was ended by signal {-process.status}. {said}".strip())
        raise ToolFailed(f"The program ended with status {process.status}. {said}".strip())

    async def _run(self, invocation: Invocation) -> Process:
        if any("\0" in text for text in (*invocation.words, *invocation.env.values())):
            raise ModelRetry("A value for a program cannot hold the character U+0000.")
        attempt = ATTEMPT.get()
        attempt.may_have_acted = False
        async with _places.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(MAX_PROGRAMS)):
            attempt.may_have_acted = True
            try:
                return await run_process(invocation.words, self._folder, invocation.env, invocation.stdin.encode())
            except OSError as error:
                if error.errno == errno.E2BIG:
                    raise ModelRetry("A value is too long to be given to a program.") from None
                raise ProgramError(f"the program '{invocation.words[0]}' cannot be started: {error.strerror}") from None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        assert isinstance(returned, tuple) and returns
        text, secrets = returned
        assert isinstance(secrets, Secrets)
        if not self._prints_json:
            with suppress(InvalidValue):
                return returns.dump(returns.parse(json_text.write(text)))
            # A choice or a date is printed with a line break after it.
            text = json_text.write(text.strip() or None)
        try:
            return returns.dump(returns.parse(text.strip() or "null"))
        except InvalidValue as error:
            problem = secrets.hidden(str(error))[:_LONGEST_ERROR]
            raise Unconfirmed(f"The program ran, but its output is not what the tool declares: {problem}") from None
