"""A tool that is the user's function."""

from collections.abc import Coroutine, Mapping

from pydantic import BaseModel

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.functions import Loader, UserFunction
from agentc_runtime._agent.definition.tools import ToolRunner


class PythonFunction(ToolRunner[object]):
    """The user's function. `renamed` maps a field of the arguments to the keyword that it is passed as."""

    def __init__(self, load: Loader, context: bool = False, renamed: Mapping[str, str] | None = None) -> None:
        self._function = UserFunction(load)
        self._context = context
        self._renamed = renamed or {}

    def load(self) -> None:
        self._function.load()

    def call(self, ctx: RunContext[object], args: BaseModel) -> Coroutine[object, object, object]:
        keywords = {self._renamed.get(name, name): getattr(args, name) for name in type(args).__pydantic_fields__}
        return self._function(ctx, **keywords) if self._context else self._function(**keywords)
