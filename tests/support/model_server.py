"""A real HTTP server on loopback that plays a model's host from a script.

with ModelServer(chat_reply(tool_calls=[tool_call("add", {"a": 1})]), chat_reply("Done.")) as server:
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)  # or OLLAMA_HOST, with server.url
    ...
    assert server.requests[0].json["model"] == "gpt"
"""

import json
import random
import re
import socket
import struct
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: object = b""
    """Bytes and text are sent as they are, anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds of silence before the reply."""
    drip: float = 0
    """Seconds between the bytes of the body."""
    cut_after: int | None = None
    """Close the connection after this many bytes of the body."""
    reset: bool = False
    """Reset the connection instead of answering."""

    def content(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


@dataclass
class Stream:
    """An event stream, sent in HTTP chunks."""

    body: str | bytes
    """See `events`."""
    seed: int | None = None
    """Split the body at arbitrary bytes chosen with this seed. Without one, each event is a chunk."""
    drip: float = 0
    """Seconds between chunks."""
    stall_after: int | None = None
    """Go silent after this many bytes, until the client leaves."""
    cut_after: int | None = None
    """Close the connection after this many bytes. Both counts may be negative, as in a slice."""
    clean_end: bool = False
    """End a cut body as HTTP requires, so that only its events show the cut."""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    reset: bool = False

    def chunks(self):
        content = self.body if isinstance(self.body, bytes) else self.body.encode()
        content = content[: self.cut_after][: self.stall_after]
        if self.seed is None:
            return [chunk for chunk in re.split(rb"(?<=\n\n)|(?<=\r\n\r\n)", content) if chunk]
        return split_anywhere(content, self.seed)


def split_anywhere(content, seed):
    sizes, chunks, start = random.Random(seed), [], 0
    while start < len(content):
        size = sizes.choice([1, 1, 2, 3, sizes.randint(1, 40), sizes.randint(1, 400)])
        chunks.append(content[start : start + size])
        start += size
    return chunks


def events(*documents, named=False, newline="\n"):
    """The body of a `Stream`. Text is sent as it is, anything else as JSON. `named` names events for their `type`."""
    lines = []
    for document in documents:
        if named and isinstance(document, dict):
            lines.append(f"event: {document['type']}")
        lines += [f"data: {document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)}", ""]
    return "".join(line + newline for line in lines)


@dataclass
class Request:
    path: str
    headers: dict
    """With names in lower case."""
    body: bytes
    method: str = "POST"

    @property
    def json(self):
        return json.loads(self.body)


def tool_call(name, args=None, id=None):
    """A Chat Completions tool call. Text arguments are sent as they are, so they can be broken."""
    arguments = args if isinstance(args, str) else json.dumps(args or {})
    return {
        "id": f"call_{name}" if id is None else id,
        "type": "function",
        "function": {"name": name, "arguments": arguments},
    }


def chat_reply(text=None, *, tool_calls=(), finish=None, usage=None, message=None, **reply):
    """A Chat Completions reply. `message` adds fields to the message, and other keywords go to `Reply`."""
    fields = {"role": "assistant", "content": text, **(message or {})}
    if tool_calls:
        fields["tool_calls"] = list(tool_calls)
    if finish is None:
        finish = "tool_calls" if tool_calls else "stop"
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": "scripted",
        "choices": [{"index": 0, "message": fields, "finish_reason": finish}],
        "usage": usage or {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }
    return Reply(body, **reply)


def chat_chunk(finish=None, **delta):
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def chat_stream(text=None, *, tool_calls=(), finish=None, usage=None, piece=4, **stream):
    """What `chat_reply` says, streamed `piece` characters at a time. Other keywords go to `Stream`."""

    def pieces(whole):
        return [whole[start : start + piece] for start in range(0, len(whole), piece)]

    whole = chat_reply(text, tool_calls=tool_calls, finish=finish, usage=usage).body
    chunks = [chat_chunk(role="assistant", content=""), *(chat_chunk(content=part) for part in pieces(text or ""))]
    for index, call in enumerate(tool_calls):
        chunks.append(
            chat_chunk(tool_calls=[call | {"index": index, "function": call["function"] | {"arguments": ""}}])
        )
        for part in pieces(call["function"]["arguments"]):
            chunks.append(chat_chunk(tool_calls=[{"index": index, "function": {"arguments": part}}]))
    ending = [chat_chunk(whole["choices"][0]["finish_reason"]), {"choices": [], "usage": whole["usage"]}, "[DONE]"]
    return Stream(events(*chunks, *ending), **stream)


def error_reply(status, message="Something went wrong.", *, code=None, **reply):
    return Reply({"error": {"message": message, "type": "error", "code": code}}, status, **reply)


@contextmanager
def refusing_url():
    """A loopback address that refuses connections. The port is held meanwhile, so that nobody else takes it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class ModelServer:
    """Answers with each of `replies` in turn, then with `default`, or a 400 if there is none.

    A reply is a `Reply`, a `Stream` or a function from the `Request` to one. `tls` is a server-side `ssl.SSLContext`.
    """

    def __init__(self, *replies, default=None, tls=None):
        self.requests = []
        self.connections = 0
        """How many were accepted in all."""
        self._replies = deque(replies)
        self._default = default or error_reply(400, "The script has no more replies.")
        self._open = set()
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.base_url = f"{self.url}/v1"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.005,))

    def script(self, *replies):
        self._replies.extend(replies)

    def wait_for_requests(self, count, timeout=5):
        with self._changed:
            return self._changed.wait_for(lambda: len(self.requests) >= count, timeout)

    def wait_until_disconnected(self, timeout=5):
        """Whether every client closed its connection in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._open, timeout)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exc_info):
        self._stopping.set()
        self._server.shutdown()
        self._thread.join()
        with self._changed:
            for connection in self._open:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        self._server.server_close()

    def _reply_to(self, request):
        with self._changed:
            self.requests.append(request)
            self._changed.notify_all()
            reply = self._replies.popleft() if self._replies else self._default
        return reply(request) if callable(reply) else reply

    @contextmanager
    def _tracking(self, connection):
        with self._changed:
            self.connections += 1
            self._open.add(connection)
        try:
            yield
        finally:
            with self._changed:
                self._open.discard(connection)
                self._changed.notify_all()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with self.server.owner._tracking(self.connection), suppress(OSError):
            super().handle()

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        reply = self.server.owner._reply_to(Request(self.path, headers, body, self.command))
        self.server.owner._stopping.wait(reply.delay)
        if reply.reset:
            self._reset()
        elif isinstance(reply, Stream):
            self._stream(reply)
        else:
            self._send(reply)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

    def _reset(self):
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()

    def _send(self, reply):
        content = reply.content()
        self.send_response(reply.status)
        headers = {"content-type": "application/json", "content-length": str(len(content))}
        for name, value in (headers | {name.lower(): value for name, value in reply.headers.items()}).items():
            self.send_header(name, value)
        self.end_headers()
        if reply.cut_after is not None:
            content = content[: reply.cut_after]
            self.close_connection = True
        if not reply.drip:
            self.wfile.write(content)
            return
        for byte in content:
            self.wfile.write(bytes([byte]))
            self.server.owner._stopping.wait(reply.drip)

    def _stream(self, stream):
        self.send_response(200)
        headers = {"content-type": "text/event-stream", "transfer-encoding": "chunked"} | stream.headers
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in stream.chunks():
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.server.owner._stopping.wait(stream.drip)
        if stream.stall_after is not None:
            self.rfile.read(1)
            self.close_connection = True
        elif stream.cut_after is not None and not stream.clean_end:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *args):
        pass
