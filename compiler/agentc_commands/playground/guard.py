"""Lets only the playground's own page in."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 64 * 2**20


class Guard:
    def __init__(self, app: ASGIApp, *, port: int, token: str) -> None:
        self._app = app
        # A browser leaves the default port out.
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        self._authorization = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["nonce"] = nonce = secrets.token_urlsafe()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(nonce))
            await send(message)

        objection = self._objection(scope["path"], Headers(scope=scope))
        app = JSONResponse({"message": objection[1]}, objection[0]) if objection else self._app
        await app(scope, receive, send_with_headers)

    def _objection(self, path: str, headers: Headers) -> tuple[int, str] | None:
        if (host := headers.get("host")) not in self._hosts:
            return 403, "The playground answers only to its own address."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "The playground answers only to its own page."
        # The page itself holds nothing of the project. It reads the token from its address.
        if path == "/" or path.startswith("/static/"):
            return None
        if not secrets.compare_digest(headers.get("authorization", "").encode(), self._authorization):
            return 401, "Open the whole address that 'agentc dev' printed. It is new at each start."
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"A request needs a stated length of at most {MAX_BODY_BYTES // 2**20} MiB."
        return None


def _headers(nonce: str) -> dict[str, str]:
    policy = [
        "default-src 'none'",
        "script-src 'self'",
        f"style-src 'self' 'nonce-{nonce}'",  # CodeMirror writes a style element.
        "img-src 'self' data:",
        "connect-src 'self'",
        "frame-src blob:",  # An eval's report.
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    ]
    return {
        "content-security-policy": "; ".join(policy),
        "cache-control": "no-store",
        "cross-origin-opener-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
    }
