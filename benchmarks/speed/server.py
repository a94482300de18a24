"""A Chat Completions server that plays the workload. The model `words-N` streams N words."""

import asyncio
import json
import re

from benchmarks.speed.workload import ANSWER, CALLS

USAGE = {"prompt_tokens": 200, "completion_tokens": 20, "total_tokens": 220}


def message_for(request):
    step = sum(message["role"] == "assistant" for message in request["messages"])
    output_tools = {tool["function"]["name"] for tool in request["tools"]} - dict(CALLS).keys()
    if step == len(CALLS) and not output_tools:
        return {"role": "assistant", "content": json.dumps(ANSWER)}
    name, arguments = CALLS[step] if step < len(CALLS) else (output_tools.pop(), ANSWER)
    call = {"id": f"call_{step}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def reply_to(request):
    common = {"id": "chatcmpl-1", "created": 1, "model": request["model"]}
    if request.get("stream"):
        deltas = [{"delta": {"content": "word "}}] * int(request["model"].removeprefix("words-"))
        chunks = (common | {"choices": [choice]} for choice in [*deltas, {"delta": {}, "finish_reason": "stop"}])
        return b"text/event-stream", "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()
    message = message_for(request)
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    body = common | {"object": "chat.completion", "choices": [choice], "usage": USAGE}
    return b"application/json", json.dumps(body).encode()


async def answer(reader, writer):
    try:
        while head := await reader.readuntil(b"\r\n\r\n"):
            length = int(re.search(rb"(?i)content-length: *(\d+)", head)[1])
            kind, body = reply_to(json.loads(await reader.readexactly(length)))
            writer.write(
                b"HTTP/1.1 200 OK\r\ncontent-type: %b\r\ncontent-length: %d\r\n\r\n%b" % (kind, len(body), body)
            )
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main():
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
