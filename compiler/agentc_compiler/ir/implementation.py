"""What every stage may ask of a tool's implementation, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, final

from agentc_compiler.ir.address import Address, Pairs
from agentc_compiler.ir.auth import Auth, OAuth2
from agentc_compiler.ir.python import Function


@dataclass(frozen=True)
class Application:
    """The run pauses, and the application supplies the result."""


@dataclass(frozen=True)
class Callee:
    """Another agent."""

    name: str
    module: str
    deps: Pairs
    can_pause: bool
    host_deps: frozenset[str]
    """The caller's deps that have a say in where that agent's requests go."""


@dataclass(frozen=True)
class Resource:
    """Anything else that a call reaches. A diff says that the agent may `verb` the `noun` `name`."""

    verb: str
    noun: str
    name: str
    host_deps: frozenset[str]
    """The deps that a caller of the server must not choose."""


@dataclass(frozen=True)
class Documents:
    within: str
    """A folder or a file, from the project's root."""
    pattern: str
    """Empty for all."""


@dataclass(frozen=True)
class Needs:
    """What a call needs in production, beside the generated code and what that imports."""

    extras: tuple[str, ...] = ()
    """The runtime's."""
    documents: Documents | None = None
    command: tuple[str, ...] = ()
    """The program, and those of its arguments that are fixed."""
    model: str | None = None
    elsewhere: str | None = None
    """In words, what it uses that no package holds."""


Target: TypeAlias = Address | Application | Callee | Function | Resource | None
Quote: TypeAlias = Callable[[object], str]


class Implementation(ABC):
    @property
    @abstractmethod
    def target(self) -> Target:
        """What a call is handed to, or None if it stays inside the run."""

    @property
    @abstractmethod
    def identity(self) -> object:
        """What a pause's fingerprint covers, as JSON made of what the author wrote.

        Stored pauses depend on it, so a key here is never renamed, and a new option is left out until it is used.
        """

    @property
    @abstractmethod
    def settings(self) -> dict[str, object]:
        """What a diff compares, by the names that it shows. Every template is among them."""

    @property
    @abstractmethod
    def label(self) -> str:
        """A few words for the playground's picture."""

    @abstractmethod
    def action(self, quote: Quote) -> str:
        """What a call does, in words that follow `which`. The spec's own text goes through `quote`."""

    @property
    def sign_in(self) -> Auth | None:
        """Its `auth`, if it has one."""
        return None

    @property
    def needs(self) -> Needs:
        """What `agentc package` has to provide for."""
        return Needs()

    @final
    @property
    def can_pause(self) -> bool:
        """Whether it can pause a run even without `approval`."""
        target = self.target
        return target.can_pause if isinstance(target, Callee) else isinstance(target, Application)

    @final
    @property
    def host_deps(self) -> frozenset[str]:
        """The deps that have a say in where its requests go, or in what a command is given."""
        own = target.host_deps if isinstance(target := self.target, Address | Callee | Resource) else frozenset()
        return own | auth.token_url.host_deps if isinstance(auth := self.sign_in, OAuth2) else own

    @final
    @property
    def callee(self) -> Callee | None:
        return target if isinstance(target := self.target, Callee) else None


def sources(pairs: Pairs | None) -> dict[str, str]:
    """For an `identity`."""
    return {name: template.source for name, template in pairs or ()}


def used(options: dict[str, object]) -> dict[str, object]:
    """For an `identity`: without the options that are empty."""
    return {name: option for name, option in options.items() if option}
