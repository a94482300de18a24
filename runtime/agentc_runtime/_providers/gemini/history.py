"""From messages to the contents of a request."""

from collections.abc import Iterator, Sequence

from agentc_runtime._http.documents import JsonObject, as_objects
from agentc_runtime._messages.model import Model
from agentc_runtime._messages.parts import (
    CompactionPart,
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ResponsePart,
    RetryPromptPart,
    SystemPromptPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._providers.arguments import arguments_object
from agentc_runtime._providers.common import YOUR_TURN, is_from
from agentc_runtime._providers.gemini.parts import SIGNATURE

_UNSIGNED = "skip_thought_signature_validator"


def contents(model: Model, history: Sequence[ModelMessage]) -> list[JsonObject]:
    """System prompts are left out: they go with the instructions. A request needs a turn, and a turn needs a part."""
    turns: list[JsonObject] = [{"role": role, "parts": [*parts]} for role, parts in _turns(model, history) if parts]
    if turns and turns[-1]["role"] == "model":
        turns.append({"role": "user", "parts": [{"text": YOUR_TURN}]})
    return turns or [{"role": "user", "parts": [{"text": ""}]}]


def _turns(model: Model, history: Sequence[ModelMessage]) -> Iterator[tuple[str, list[JsonObject]]]:
    names: dict[str, str] = {}
    mistake: list[JsonObject] = []
    for message in history:
        if isinstance(message, ModelResponse):
            is_own = is_from(model, message)
            yield "model", _signed(_own_parts(message) if is_own else _portable_parts(message))
            names = {call.tool_call_id: call.tool_name for call in message.tool_calls}
            mistake = _mistake(message) if is_own else []
        else:
            answers, said = _request_parts(message, names)
            # The turn after calls must hold their answers and nothing else.
            yield "user", answers
            yield "user", mistake + said


def _mistake(response: ModelResponse) -> list[JsonObject]:
    """The host keeps back a call that it cannot read, so the model has to be told why its reply counted as empty."""
    explanation = (response.provider_data or {}).get("mistake")
    return [{"text": f"Your last reply could not be used: {explanation}"}] if explanation else []


def _request_parts(request: ModelRequest, names: dict[str, str]) -> tuple[list[JsonObject], list[JsonObject]]:
    answers: list[JsonObject] = []
    said: list[JsonObject] = []
    for part in request.parts:
        if isinstance(part, SystemPromptPart | CompactionPart):
            continue
        if isinstance(part, FilePart):
            said.append(_file(part))
        elif isinstance(part, UserPromptPart):
            said.append({"text": part.content})
        elif part.tool_call_id is None:
            said.append({"text": part.model_response()})
        else:
            answers.append(_answer(part, names.get(part.tool_call_id) or part.tool_name))
    return answers, [part for part in said if part.get("text") != ""] or said[:1]


def _file(file: FilePart) -> JsonObject:
    if file.url:
        return {"fileData": {"mimeType": file.media_type, "fileUri": file.url}}
    return {"inlineData": {"mimeType": file.media_type, "data": file.data}}


def _answer(part: ToolReturnPart | RetryPromptPart, name: str | None) -> JsonObject:
    # As text, because in an object the host would take a `$ref` key for a reference to an attached file.
    is_error = isinstance(part, RetryPromptPart) or part.outcome == "failed"
    response: JsonObject = {"error" if is_error else "output": part.model_response()}
    return {"functionResponse": {"id": part.tool_call_id, "name": name or "_", "response": response}}


def _own_parts(response: ModelResponse) -> list[JsonObject]:
    parts: list[JsonObject] = []
    for part in response.parts:
        data = part.provider_data or {}
        parts += as_objects(data.get("before"))
        written = _part(part)
        if isinstance(part, ThinkingPart) and not data.get("spoken"):
            written["thought"] = True
        if SIGNATURE in data:
            written[SIGNATURE] = data[SIGNATURE]
        if written.get("text") != "" or SIGNATURE in written:
            parts.append(written)
    return parts + as_objects((response.provider_data or {}).get("after"))


def _portable_parts(response: ModelResponse) -> list[JsonObject]:
    parts = (_part(part) for part in response.parts if not isinstance(part, ThinkingPart))
    return [part for part in parts if part.get("text") != ""]


def _signed(parts: list[JsonObject]) -> list[JsonObject]:
    """A turn with calls but no signature is refused, unless its first call says that it has none."""
    first_call = next((part for part in parts if "functionCall" in part), None)
    if first_call is not None and not any(SIGNATURE in part for part in parts):
        first_call[SIGNATURE] = _UNSIGNED
    return parts


def _part(part: ResponsePart) -> JsonObject:
    if not isinstance(part, ToolCallPart):
        return {"text": part.content}
    return {"functionCall": {"id": part.tool_call_id, "name": part.tool_name or "_", "args": arguments_object(part)}}
