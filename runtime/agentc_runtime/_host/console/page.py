"""The page's own files. They hold nothing of any agent or run, so anyone may fetch them."""

from functools import cache

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from agentc_runtime._host.console import STATIC

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "cache-control": "no-cache",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


def is_page(path: str) -> bool:
    return path == "/console" or path.startswith("/console/")


def page_routes() -> list[Route]:
    return [Route("/console", _file), Route("/console/{file:path}", _file)]


def _file(request: Request) -> Response:
    name = request.path_params.get("file", "index.html")
    if "file" in request.path_params and name in ("", "index.html"):
        return RedirectResponse("../console")  # The page's links are relative to that.
    if name not in _files():
        return Response("There is no such file.", 404, _HEADERS, "text/plain")
    content, media_type = _files()[name]
    return Response(content, headers=_HEADERS, media_type=media_type)


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    found = (file for file in STATIC.rglob("*") if file.suffix in _TYPES)
    return {file.relative_to(STATIC).as_posix(): (file.read_bytes(), _TYPES[file.suffix]) for file in found}
