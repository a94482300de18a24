"""The questions of `ask` steps, and answers as people type them."""

import json
import re
from contextlib import suppress
from typing import Any

from agentc_runtime import Agent, Paused, PendingCall
from agentc_runtime.for_commands import fits_result, json_text

_WORDS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def question_of(call: PendingCall) -> str | None:
    """None for any other call. A step's path ends in its id, which an `ask` is named after."""
    is_step = re.split(r"[./]", call.tool_call_id)[-1] == call.tool_name
    question = call.args.get("question")
    return (
        question if call.kind == "external" and is_step and len(call.args) == 1 and isinstance(question, str) else None
    )


def answer_from(text: str, agent: Agent[Any, Any], paused: Paused, call: PendingCall) -> object:
    """The reading that fits what the step `returns`: 42 may be a number or text, and yes may be true."""
    readings: list[tuple[str, object]] = [(json.dumps(text), text)]
    with suppress(ValueError):
        readings.insert(0, (text, json_text.load(text)))
    if (word := _WORDS.get(text.strip().lower())) is not None:
        readings.append((json.dumps(word), word))
    fitting = (value for written, value in readings if fits_result(agent, paused, call.tool_call_id, written))
    return next(fitting, readings[0][1])
