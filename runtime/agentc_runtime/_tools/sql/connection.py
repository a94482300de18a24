"""What a tool needs of a database's driver."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Sequence
from threading import Event
from typing import TypeAlias

from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._tools.sql.query import Value, Values

Pieces: TypeAlias = Sequence[str | Value | Values]
Row: TypeAlias = list[tuple[str, object]]
"""Each column's name and value."""


class DatabaseError(Exception):
    """The database is down, or is not set up as the spec says, which no model can mend."""


class InvalidQuery(DatabaseError):
    """The database does not understand the query, or does not allow it."""


class ConnectionLost(ToolFailed):
    """The database rolls back whatever was not committed."""


class Connection(ABC):
    """It either reads or writes. Its methods block, and one thread at a time calls them, apart from the last two.

    What the database refuses because of the data, such as a broken constraint, raises `ToolFailed`.
    """

    @abstractmethod
    def begin(self, stopped: Event) -> None:
        """Starts a transaction. Once `stopped` is set, nobody waits for it."""

    @abstractmethod
    def restrict(self, text: str, tables: Collection[str]) -> None:
        """Sees to it that this query, which comes next, reads only those tables, or else raises `InvalidQuery`."""

    @abstractmethod
    def rows(self, pieces: Pieces) -> Generator[Row, None, None]:
        """Fetches them as they are asked for."""

    @abstractmethod
    def change(self, pieces: Pieces) -> int:
        """How many rows the statement changed."""

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def reset(self) -> bool:
        """Rolls back, and says whether the connection can be used again."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Asks the database to stop what it is doing."""

    @abstractmethod
    def abandon(self) -> None:
        """Frees the thread that waits for a database which does not answer."""
