"""PostgreSQL's own parser reads the schema and the queries. Names and types are worked out from its trees."""

from collections.abc import Sequence

from agentc_runtime._sql.model import Schema
from agentc_runtime._sql.postgres.ddl import Definer


def read(scripts: Sequence[str]) -> Schema:
    return Definer().read(scripts)
