"""Keeping the host's own calls, such as searches, paired with their results. It refuses either one alone."""

from typing import TypeAlias

from agentc_runtime._http.documents import JsonObject, as_text

Turn: TypeAlias = tuple[str, list[JsonObject]]


def without_unpaired_searches(turns: list[Turn]) -> list[Turn]:
    """A search asked for beside one of our tools runs in the next reply, so a cut history can part it from its result.

    Until then it may stay open, but only if nothing other than tool results follows it.
    """
    said = [block for role, blocks in turns if role == "assistant" for block in blocks]
    calls = {_call_id(block) for block in said} - {""}
    results = {_result_id(block) for block in said} - {""}
    if len(turns) > 1 and all(block["type"] == "tool_result" for block in turns[-1][1]):
        results |= calls.intersection(map(_call_id, turns[-2][1]))
    if not (loose := calls ^ results):
        return turns
    return [
        (role, [block for block in blocks if (_call_id(block) or _result_id(block)) not in loose])
        for role, blocks in turns
    ]


def _call_id(block: JsonObject) -> str:
    return as_text(block.get("id")) if as_text(block.get("type")).endswith("_tool_use") else ""


def _result_id(block: JsonObject) -> str:
    return as_text(block.get("tool_use_id"))
