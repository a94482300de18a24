"""A scripted host for each of the four protocols."""

import json
import re

from support.anthropic_wire import answering, message, text, thinking, tool_use
from support.model_server import Reply, Stream, chat_reply, chat_stream, events, tool_call

MODELS = {
    "chat": "openai-chat:gpt-4.1",
    "responses": "openai:gpt-5.6-terra",
    "anthropic": "anthropic:claude-sonnet-4-6",
    "gemini": "google:gemini-3.8-flash",
}
SIGNATURE = "c2lnbmVkIGJ5IHRoZSBmaXJzdCBob3N0"


# Each host says `value`: as the arguments of a signed call if `tool` is given, and otherwise as text.
def chat_host(request, tool, value):
    reply = chat_stream if request.json.get("stream") else chat_reply
    if tool is None:
        return reply(json.dumps(value))
    return reply(tool_calls=[tool_call(tool, value, f"functions.{tool}:0") | {"thought_signature": SIGNATURE}])


def responses_host(request, tool, value):
    said = {"type": "output_text", "text": json.dumps(value), "annotations": []}
    items = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [said]}]
    if tool:
        items = [
            {"type": "reasoning", "id": f"rs_{tool}", "summary": [], "encrypted_content": SIGNATURE},
            {
                "type": "function_call",
                "id": f"fc_{tool}",
                "call_id": f"call_{tool}",
                "name": tool,
                "arguments": json.dumps(value),
            },
        ]
    whole = {"id": "resp_1", "status": "completed", "output": items, "usage": {"input_tokens": 10, "output_tokens": 5}}
    if not request.json.get("stream"):
        return Reply(whole)
    done = [
        {"type": "response.output_item.done", "output_index": index, "item": item} for index, item in enumerate(items)
    ]
    return Stream(events(*done, {"type": "response.completed", "response": whole}, named=True))


def anthropic_host(request, tool, value):
    blocks = [thinking("Hm.", SIGNATURE), tool_use(tool, value, f"toolu_{tool}")] if tool else [text(json.dumps(value))]
    return answering(message(*blocks))(request)


def gemini_host(request, tool, value):
    call = {"functionCall": {"name": tool, "args": value}, "thoughtSignature": SIGNATURE}
    content = {"role": "model", "parts": [call if tool else {"text": json.dumps(value)}]}
    whole = {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5},
    }
    return Stream(events(whole)) if "streamGenerateContent" in request.path else Reply(whole)


HOSTS = {"chat": chat_host, "responses": responses_host, "anthropic": anthropic_host, "gemini": gemini_host}
PATHS = {"chat": "/chat/completions", "responses": "/responses", "anthropic": "/messages", "gemini": "/models/"}


def start_of_ending(stream):
    """Where a host's stream first says that the reply is complete."""
    ending = rb'"finish_reason": "|event: response.completed|event: message_stop|"finishReason"'
    return re.search(ending, stream.body.encode()).start()
