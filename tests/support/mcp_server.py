"""A small MCP server, run as a program for stdio or served on loopback. It answers by hand, so it can misbehave.

It speaks the handshake revision of the protocol. A file changes.json in its folder changes what the program lists.
"""

import json
import os
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4


def takes(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TOOLS = {
    "whoami": {"inputSchema": takes()},
    "pay": {
        "inputSchema": takes(amount={"type": "number"}) | {"additionalProperties": False},
        "outputSchema": takes(paid={"type": "number"}, on={"type": "string", "format": "date"}),
    },
    "act": {"inputSchema": takes(how={"type": "string"})},
}


class Shop:
    def __init__(self, changes=dict):
        self.changes = changes
        self.calls = []
        self.result = None
        """If set, what every call gets."""

    def answer(self, message, identity):
        method, params = message["method"], message.get("params", {})
        if method == "initialize":
            info = {"name": "shop", "version": "1"}
            reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
        elif method == "tools/list":
            reply = {"result": self._page(int(params.get("cursor") or 0))}
        elif method == "tools/call":
            self.calls.append((params["name"], params["arguments"]))
            reply = self._call(params["name"], params["arguments"], identity)
        else:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
        return json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply})

    def _page(self, start):
        listed = TOOLS | self.changes()
        tools = [{"name": name, "description": f"Does {name}.", **tool} for name, tool in listed.items() if tool]
        return {"tools": tools[start : start + 2]} | ({"nextCursor": str(start + 2)} if tools[start + 2 :] else {})

    def _call(self, name, args, identity):
        if self.result:
            return {"result": self.result}
        if name == "pay":
            paid = {"paid": args["amount"] or "nothing", "on": "2030-01-02"}
            return {"result": {"content": [], "structuredContent": paid}}
        match args.get("how"):
            case "fail":
                return _text("No such order.", isError=True)
            case "refuse":
                return {"error": {"code": -32602, "message": f"Not for {identity['token']}."}}
            case "flood":
                return _text("x" * 1_100_000)
            case "draw":
                image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
                return {"result": {"content": [{"type": "text", "text": "A cat:"}, image]}}
            case "babble":
                print(identity["token"], flush=True)
                print(identity["token"], file=sys.stderr, flush=True)
                return _text("Done.")
            case "hang":
                time.sleep(60)
            case "die":
                os._exit(1)
        return {"result": {"content": [], "structuredContent": identity}}


def _text(text, **more):
    return {"result": {"content": [{"type": "text", "text": text}], **more}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, message = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        token, session = self.headers["Authorization"], self.headers["Mcp-Session-Id"]
        if server.moved_to:
            self.send(307, Location=server.moved_to)
        elif token == "Bearer wrong":
            self.send(401)
        elif session and session not in server.sessions:
            self.send(404)
        elif "id" not in message:
            self.send(202)
        elif server.busy and message["method"] == "tools/list":
            server.busy -= 1
            self.send(429, **{"Retry-After": "0"})
        elif server.fault and message["method"] == "tools/call":
            server.fault(self)
        else:
            headers = {"Content-Type": "application/json"}
            if message["method"] == "initialize":
                headers["Mcp-Session-Id"] = uuid4().hex
                server.sessions.add(headers["Mcp-Session-Id"])
            identity = {"session": session, "token": token, "path": self.path}
            self.send(200, server.shop.answer(message, identity).encode(), **headers)

    def do_GET(self):
        self.send(405)

    def do_DELETE(self):
        self.server.responsive.wait()
        self.server.sessions.discard(self.headers["Mcp-Session-Id"])
        self.send(204)

    def send(self, status, body=b"", **headers):
        self.server.requests += 1
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def over_http():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.changes, server.sessions, server.moved_to, server.requests = {}, set(), None, 0
        server.fault, server.busy = None, 0
        server.responsive = threading.Event()
        server.responsive.set()
        server.shop = Shop(lambda: server.changes)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.responsive.set()
            server.shutdown()


def over_stdio():
    token, changes = os.environ.get("TOKEN"), Path("changes.json")
    if token == "wrong-token":
        sys.exit(f"The token {token} has expired.")
    Path("started").touch()
    shop = Shop(lambda: json.loads(changes.read_text()) if changes.exists() else {})
    identity = {"pid": os.getpid(), "token": token, "variables": sorted(os.environ), "folder": str(Path.cwd())}
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            print(shop.answer(message, identity), flush=True)
    if "--linger" in sys.argv:
        time.sleep(60)


if __name__ == "__main__":
    over_stdio()
