"""Requests that are not carried out."""

from collections.abc import Mapping

from starlette.responses import JSONResponse, Response


class Refusal(Exception):
    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers

    def response(self) -> Response:
        return JSONResponse({"error": str(self).encode(errors="replace").decode()}, self.status, self.headers)


def busy(message: str) -> Refusal:
    return Refusal(429, f"{message} Try again shortly.", {"retry-after": "1"})


def unauthorized(message: str) -> Refusal:
    return Refusal(401, message, {"www-authenticate": "Bearer"})
