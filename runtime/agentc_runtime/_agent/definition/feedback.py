"""Turning failures into words: for the model when it can do better, and for the engineer when it cannot."""

from pydantic_core import to_json

from agentc_runtime._messages.errors import ModelRetry, ToolError
from agentc_runtime._values.codec import InvalidValue, Problem

_MAX_PROBLEMS = 20
_MAX_INPUT_LENGTH = 200


def retry_for(error: InvalidValue, heading: str) -> ModelRetry:
    lines = [f"- {problem} (input: {_input(problem)})" for problem in error.problems[:_MAX_PROBLEMS]]
    if (more := len(error.problems) - _MAX_PROBLEMS) > 0:
        lines.append(f"- and {more} more")
    return ModelRetry("\n".join([f"{heading}:", *lines]))


def _input(problem: Problem) -> str:
    try:
        text = to_json(problem.input, fallback=str).decode()
    except ValueError:  # Half a surrogate pair, or nesting past the serialiser's limit.
        return "unreadable"
    return text if len(text) <= _MAX_INPUT_LENGTH else f"{text[:_MAX_INPUT_LENGTH]}…"


def tool_error(what: str, error: BaseException) -> ToolError:
    detail = f": {error}" if str(error) else ""
    return ToolError(f"{what}: {type(error).__name__}{detail}")
