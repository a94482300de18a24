"""What the resolver asks of a dialect, and the rules that both dialects share."""

from abc import abstractmethod
from collections.abc import Sequence

from agentc_runtime._sql.model import Column, Kind, Schema, SqlType, Value
from agentc_runtime._sql.tree import Call

INTEGER = SqlType("integer")
NUMBER = SqlType("number")
STRING = SqlType("string")
UNKNOWN = SqlType("unknown")
UNTYPED = SqlType("untyped")
NULL = Value(UNTYPED)

COMPARISONS = frozenset({"=", "<>", "<", ">", "<=", ">=", "between", "in", "like"})
"""Each is null, and so not true, when its first operand is."""
NEVER_NULL = frozenset({"is", "is null", "is not null"})


class Rules(Schema):
    truth: SqlType
    """The type of a condition."""
    aggregates: frozenset[str]

    @abstractmethod
    def fold(self, name: str) -> str:
        """The form in which names are compared."""

    @abstractmethod
    def common(self, types: Sequence[SqlType], /) -> SqlType:
        """The type of a value that is any one of these."""

    @abstractmethod
    def result(self, call: Call, arguments: Sequence[Value]) -> Value:
        """For an aggregate, over at least one row."""

    @abstractmethod
    def rows_of(self, call: Call, arguments: Sequence[Value]) -> Sequence[Column] | None:
        """The columns of a function in FROM, if they are known. A lone one may have no name."""

    def is_aggregate(self, call: Call) -> bool:
        return call.name in self.aggregates

    def may_aggregate(self, call: Call) -> bool:
        """A function that is not known may be an aggregate."""
        return self.is_aggregate(call)


def by_name(groups: dict[Kind, str]) -> dict[str, SqlType]:
    return {name: SqlType(kind) for kind, names in groups.items() for name in names.split()}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
