"""Requests and replies as JSON."""

from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, replace

from pydantic import JsonValue
from pydantic_core import from_json

from agentc_runtime._host.runs.conversations import Conversation
from agentc_runtime._host.runs.listing import time_text
from agentc_runtime._host.runs.records import UNDER_WAY, Job, RunRecord
from agentc_runtime._host.runs.served_agent import ServedAgent
from agentc_runtime._host.serving.refusals import Refusal
from agentc_runtime._host.serving.rights import Caller
from agentc_runtime._messages.files import File, file_parts
from agentc_runtime._messages.history import dump_messages, load_messages
from agentc_runtime._messages.parts import (
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RequestPart,
    SystemPromptPart,
    ThinkingPart,
)
from agentc_runtime._messages.usage import usage_as_json
from agentc_runtime._values import json_text

_DEEPEST = 100
_EXTRAS = ("history", "conversation", "conversation_id", "metadata")


def read_object(body: bytes, content_type: str) -> dict[str, JsonValue]:
    # A web page cannot send this type to another site unasked.
    if content_type.partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "Send the request as 'Content-Type: application/json'.")
    try:
        text = body.decode("utf-8-sig")
        from_json(f"{'[' * _DEEPEST}{text}{']' * _DEEPEST}")  # Refuses broken text, and what could not be stored.
        data = json_text.load(text)
    except ValueError:
        raise Refusal(400, f"The request is not valid JSON, or is nested more than {_DEEPEST} deep.") from None
    if not isinstance(data, dict):
        raise Refusal(422, "The request has to be a JSON object.")
    return data


def expect_keys(data: dict[str, JsonValue], required: str, optional: Collection[str] = ()) -> None:
    if unknown := data.keys() - {required, *optional}:
        raise ValueError(f"There is no key '{min(unknown)}'. The keys are: {', '.join([required, *optional])}.")
    if required not in data:
        raise ValueError(f"'{required}' is missing.")


def job_from(
    served: ServedAgent,
    data: dict[str, JsonValue],
    caller: Caller,
    extras: Collection[str] = _EXTRAS,
    stored: Conversation | None = None,
) -> Job:
    """`stored` is the conversation that the request names. Raises `ValueError` or `Refusal`."""
    if stored and data.keys() & {"history", "conversation_id"}:
        raise ValueError("A stored 'conversation' has its own 'history' and 'conversation_id', so leave those out.")
    may_follow_up = served.agent._takes_follow_ups and ("history" in data or bool(stored and stored.history))
    start = (
        "prompt"
        if served.agent._input is None or (may_follow_up and "input" not in data and "prompt" in data)
        else "input"
    )
    expect_keys(data, start, ("deps", *extras))
    if may_follow_up and isinstance(data[start], str) != (start == "prompt"):
        raise ValueError("Send text as 'prompt', and the agent's input as 'input'.")
    conversation_id, metadata = data.get("conversation_id", ""), data.get("metadata", {})
    if not isinstance(conversation_id, str) or not isinstance(metadata, dict):
        raise ValueError("'conversation_id' is text, and 'metadata' an object.")
    if fixed := metadata.keys() & served.agent._metadata.keys():
        raise ValueError(f"The spec sets the metadata '{min(fixed)}', so a caller cannot.")
    deps = caller.deps_for(served, data.get("deps", {}))
    if stored:
        job = served.new_job(data[start], deps, stored.messages, stored.id, metadata)
        return replace(job, before=replace(job.before, conversation=stored.id), revision=stored.revision)
    history = [*_untrusted(load_messages(json_text.write(data["history"])))] if "history" in data else []
    job = served.new_job(data[start], deps, history, conversation_id or None, metadata)
    replies = sum(isinstance(message, ModelResponse) for message in history)
    return replace(job, before=replace(job.before, _given_replies=replies))


def written(record: RunRecord, *, with_history: bool = True) -> dict[str, object]:
    body: dict[str, object] = {"id": record.id, "status": record.status}
    if record.status == "completed":
        body["output"] = record.output
    elif record.status == "paused":
        body["pending"] = [asdict(call) for call in record.pending]
    elif record.status == "failed":
        body["error"] = {"type": record.error_type, "message": record.error}
    body["usage"] = usage_as_json(record.usage)
    body |= {
        "agent": record.agent,
        "caller": record.caller,
        "created_at": record.created_at and time_text(record.created_at),
        "conversation": record.conversation,
        "decisions": [vars(each) | {"at": time_text(each.at)} for each in record.decisions],
    }
    if with_history and record.status not in UNDER_WAY:
        body["history"] = _history(record.messages)
    return body


def written_conversation(conversation: Conversation) -> dict[str, object]:
    return {
        "id": conversation.id,
        "caller": conversation.caller,
        "created_at": time_text(conversation.created_at),
        "updated_at": time_text(conversation.updated_at),
        "run": conversation.run,
        "busy": conversation.is_busy,
        "history": _history(conversation.messages),
    }


def _history(messages: Iterable[ModelMessage]) -> object:
    return from_json(dump_messages(list(_without_system_prompt(messages))))


def _untrusted(messages: Iterable[ModelMessage]) -> Iterator[ModelMessage]:
    """A caller's history cannot replace the system prompt, nor hand the provider items of its own making."""
    for message in _without_system_prompt(messages):
        if isinstance(message, ModelRequest):
            yield ModelRequest([*map(_checked, message.parts)])
        elif parts := [part for part in message.parts if not isinstance(part, ThinkingPart)]:
            yield ModelResponse([replace(part, provider_data=None) for part in parts])


def _checked(part: RequestPart) -> RequestPart:
    """A file is held to the rules for one in an input: a model's host might read a `file:` URL from its own disk."""
    if not isinstance(part, FilePart):
        return part
    try:
        if part.url is not None:
            file = File.from_url(part.url, part.media_type)
        else:
            file = File.from_bytes(b64decode(part.data or "", validate=True), part.name)
    except ValueError as error:
        raise ValueError(f"A file in the history cannot be used: {error}") from None
    return next(file_parts(file))


def _without_system_prompt(messages: Iterable[ModelMessage]) -> Iterator[ModelMessage]:
    for message in messages:
        if isinstance(message, ModelResponse):
            yield message
        elif parts := [part for part in message.parts if not isinstance(part, SystemPromptPart)]:
            yield ModelRequest([*parts])
