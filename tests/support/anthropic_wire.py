"""Replies in Anthropic's Messages protocol, and a check of requests against its SDK's types."""

import json
import re

from support.model_server import Reply, Stream, events
from support.sdk_types import assert_conforms


def text(content, **more):
    return {"type": "text", "text": content, **more}


def thinking(content, signature="c2lnbmVk"):
    return {"type": "thinking", "thinking": content, "signature": signature}


def tool_use(name, args=None, id="toolu_1"):
    return {"type": "tool_use", "id": id, "name": name, "input": {} if args is None else args}


def message(*blocks, stop=None, **fields):
    stop = stop or ("tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn")
    usage = {"input_tokens": 10, "output_tokens": 5}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted"}
    return head | {"content": list(blocks), "stop_reason": stop, "usage": usage} | fields


def refusal(complaint):
    return Reply({"type": "error", "error": {"type": "invalid_request_error", "message": complaint}}, 400)


def answering(whole, **stream):
    """A reply for a `ModelServer`, streamed if the request asks for that."""
    return lambda request: streamed(message_events(whole), **stream) if request.json.get("stream") else Reply(whole)


def streamed(documents, **stream):
    return Stream(events(*documents, named=True), **stream)


def message_events(whole):
    ending = {name: whole[name] for name in ("stop_reason", "stop_details", "container") if name in whole}
    opening = whole | dict.fromkeys(ending) | {"content": [], "usage": whole["usage"] | {"output_tokens": 1}}
    documents = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, block in enumerate(whole["content"]):
        start, deltas = _in_pieces(block)
        documents.append({"type": "content_block_start", "index": index, "content_block": start})
        documents += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        documents.append({"type": "content_block_stop", "index": index})
    usage = {"input_tokens": None, "output_tokens": whole["usage"]["output_tokens"]}
    return [*documents, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]


def _in_pieces(block):
    def deltas(kind, field, whole):
        return [{"type": kind, field: whole[start : start + 5]} for start in range(0, len(whole) + 1, 5)]

    match block["type"]:
        case "text":
            cited = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", [])]
            return text(""), cited + deltas("text_delta", "text", block["text"])
        case "thinking":
            signed = {"type": "signature_delta", "signature": block["signature"]}
            return thinking("", ""), [*deltas("thinking_delta", "thinking", block["thinking"]), signed]
        case "tool_use" | "server_tool_use":
            arguments = block["input"] or ""
            arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
            return block | {"input": {}}, deltas("input_json_delta", "partial_json", arguments)
    return block, []


def assert_valid_request(request):
    """It has the SDK's types and no unknown key, and keeps the rules of the API that types cannot say."""
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming, MessageCreateParamsStreaming

    body = request.json
    if request.headers["anthropic-version"] == "2023-06-01":
        # The SDK describes only the version that removed these.
        body = {name: value for name, value in body.items() if name not in ("temperature", "top_p", "top_k")}
    assert_conforms(body, MessageCreateParamsStreaming | MessageCreateParamsNonStreaming)
    calls, role = [], None
    for turn in body["messages"]:
        blocks = [text(turn["content"])] if isinstance(turn["content"], str) else turn["content"]
        assert blocks
        assert turn["role"] != role
        assert all(block["text"].strip() for block in blocks if block["type"] == "text")
        assert [block.get("tool_use_id") for block in blocks[: len(calls)]] == calls
        calls, role = [block["id"] for block in blocks if block["type"] == "tool_use"], turn["role"]
        assert all(re.fullmatch(r"[A-Za-z0-9_-]+", call) for call in calls)
