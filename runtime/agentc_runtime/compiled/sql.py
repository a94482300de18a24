"""What generated code uses for databases. Importing this loads no driver."""

from agentc_runtime._tools.sql.model_query import ModelQuery
from agentc_runtime._tools.sql.query import Database, Query, Value, Values
from agentc_runtime._tools.sql.tool import Sql

__all__ = ["Database", "ModelQuery", "Query", "Sql", "Value", "Values"]
