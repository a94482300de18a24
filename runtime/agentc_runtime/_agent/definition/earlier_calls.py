"""`calls` and `denied` in a template."""

from typing import Generic, cast

from agentc_runtime._agent.definition.context import ArgsT, Call, DepsT_co, ResultT, RunContext
from agentc_runtime._agent.definition.drift import Unreadable, read_result
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._values.codec import Codec


class PessimisticContext(RunContext[DepsT_co]):
    """In which the calls whose outcome is unknown count as finished."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Denial(Generic[ArgsT]):
    """An item of `denied.TOOL` in a template."""

    args: ArgsT
    message: str


def finished_calls(
    ctx: RunContext[object], tool_name: str, args: Codec[ArgsT], result: Codec[ResultT]
) -> list[Call[ArgsT, ResultT]]:
    """This run's successful calls of a tool. A history that was passed in is not trusted to add any."""
    parsed: list[Call[ArgsT, ResultT]] = ctx._run.parsed_calls.setdefault(tool_name, [])
    for call in ctx._run.state.finished_calls.get(tool_name, [])[len(parsed) :]:
        given = args.parse_leniently(call.args_json)
        try:
            parsed.append(Call(given, read_result(result, call.result)))
        except Unreadable:
            parsed.append(cast("Call[ArgsT, ResultT]", _Uncertain(given)))
    if isinstance(ctx, PessimisticContext):
        uncertain = ctx._run.state.uncertain_calls.get(tool_name, ())
        return parsed + [cast("Call[ArgsT, ResultT]", _Uncertain(args.parse_leniently(each))) for each in uncertain]
    return parsed.copy()


class _Uncertain:
    """A call without a result that can be used, so a rule that reads one fails."""

    def __init__(self, args: object) -> None:
        self.args = args

    @property
    def result(self) -> object:
        raise Unreadable("result")


def denied_calls(ctx: RunContext[object], tool_name: str, args: Codec[ArgsT]) -> list[Denial[ArgsT]]:
    """This run's calls of a tool that were denied at a pause."""
    denied = ctx._run.state.denied_calls.get(tool_name, ())
    return [Denial(args.parse_leniently(call.args_json), call.message) for call in denied]
