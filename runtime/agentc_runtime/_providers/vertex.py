"""Gemini and Claude on Vertex AI, which speaks their own protocols at other addresses."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, cast
from urllib.parse import quote

from agentc_runtime._http.endpoint import SignIn
from agentc_runtime._messages.errors import _setup_error
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.anthropic.model import AnthropicModel, _Messages
from agentc_runtime._providers.gemini.model import GeminiModel
from agentc_runtime._providers.http_model import Body, HttpModel
from agentc_runtime._providers.sign_in import GOOGLE, region_from

# An older project's id may begin with its domain, as in example.com:shop.
_PROJECT = re.compile(r"([a-z0-9.-]+:)?[a-z0-9][a-z0-9-]*")
_VERSION = re.compile(r"/v1(beta1)?$")


def vertex_model(provider: str, name: str, **entry: Any) -> HttpModel:
    return (VertexClaudeModel if name.startswith("claude-") else VertexGeminiModel)(provider, name, **entry)


class _Vertex(HttpModel):
    def _location(self) -> str:
        return region_from(self.id, "GOOGLE_CLOUD_LOCATION", example="europe-west4", default="global")

    def _default_address(self) -> str:
        location = self._location()
        if location in ("us", "eu"):
            return f"https://aiplatform.{location}.rep.googleapis.com"
        return f"https://{'' if location == 'global' else f'{location}-'}aiplatform.googleapis.com"

    def _model_path(self, base_path: str, version: str, publisher: str) -> str:
        project = os.environ.get("GOOGLE_CLOUD_PROJECT", "").strip()
        if not _PROJECT.fullmatch(project):
            raise _setup_error(f"{self.id}: set GOOGLE_CLOUD_PROJECT to the id of your project, such as my-shop-123.")
        place = f"projects/{project}/locations/{self._location()}/publishers/{publisher}"
        name = quote(self.name.removeprefix("models/"), safe="@")
        return f"{_VERSION.sub('', base_path)}/{version}/{place}/models/{name}"

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}

    def _sign_in(self) -> SignIn:
        return partial(GOOGLE.sign, self.id)

    def _if_unreachable(self) -> str:
        return f"Check your connection, GOOGLE_CLOUD_LOCATION and {self._address_source}."


class VertexGeminiModel(_Vertex, GeminiModel):
    def _resource(self, base_path: str) -> str:
        return self._model_path(base_path, "v1beta1", "google")

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        body = super()._body(messages, parameters, stream=stream)
        cast("Body", body.get("toolConfig", {})).pop("includeServerSideToolInvocations", None)
        return {name: value for name, value in body.items() if name not in ("store", "cacheControl")}


class VertexClaudeModel(_Vertex, _Messages):
    def _path(self, base_path: str) -> str:
        return f"{self._model_path(base_path, 'v1', 'anthropic')}:rawPredict"

    def _stream_path(self, base_path: str) -> str:
        return f"{self._model_path(base_path, 'v1', 'anthropic')}:streamRawPredict"

    def _constant_headers(self) -> dict[str, str]:
        return {}

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        body = super()._body(messages, parameters, stream=stream)
        del body["model"]
        # The mark goes on the last block, since not every model here takes one on the request as a whole.
        if mark := body.pop("cache_control", None):
            turn = cast("list[Body]", body["messages"])[-1]
            if isinstance(turn["content"], str):
                turn["content"] = [{"type": "text", "text": turn["content"]}]
            cast("list[Body]", turn["content"])[-1]["cache_control"] = mark
        # Only the earlier version of the API takes sampling settings.
        has_sampling = {*body, *parameters.settings.get("extra_body", {})} & {"temperature", "top_p", "top_k"}
        return body | {"anthropic_version": "vertex-2023-10-16" if has_sampling else AnthropicModel._version}
