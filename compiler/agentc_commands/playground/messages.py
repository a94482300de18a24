"""Reads the body of a request, and writes a reply."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response

from agentc_commands.playground.folder import SpecsFolder
from agentc_commands.playground.refusal import Refusal
from agentc_compiler.syntax.limits import MAX_FILE_BYTES

BodyT = TypeVar("BodyT", bound=BaseModel)


class Drafts(BaseModel):
    """The unsaved texts, by their paths."""

    drafts: dict[str, str] = {}

    def check(self, folder: SpecsFolder) -> None:
        for path, text in self.drafts.items():
            folder.locate(path)
            if len(text.encode()) > MAX_FILE_BYTES:
                raise Refusal(f"{path} is larger than {MAX_FILE_BYTES:,} bytes.", 413)


def as_json(data: object, status: int = 200) -> Response:
    """In ASCII, since a model's text may hold half of a surrogate pair."""
    return Response(json.dumps(data), status, media_type="application/json")


async def body_of(request: Request, shape: type[BodyT]) -> BodyT:
    try:
        return shape.model_validate_json(await request.body())
    except ValidationError as error:
        first = error.errors()[0]  # Without the value, which may be a secret.
        raise Refusal(f"The request is malformed: {' '.join([*map(str, first['loc']), first['msg']])}.") from None
