"""The Gemini adapter."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from agentc_runtime._http.documents import JsonObject, as_object, as_objects, as_text
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse
from agentc_runtime._providers.common import wants_one_call
from agentc_runtime._providers.gemini.reply import first_candidate, read_reply
from agentc_runtime._providers.gemini.request import build_request
from agentc_runtime._providers.http_model import Body, HttpModel

_ENDS_IN_VERSION = re.compile(r"/v\d+(alpha|beta)?\d*$")
_COLLECTIONS = ("models", "tunedModels")


class GeminiModel(HttpModel):
    def _path(self, base_path: str) -> str:
        return f"{self._resource(base_path)}:generateContent"

    def _stream_path(self, base_path: str) -> str:
        return f"{self._resource(base_path)}:streamGenerateContent?alt=sse"

    def _resource(self, base_path: str) -> str:
        # The stable version lacks some of what `extra_body` may ask for, such as a cache made beforehand.
        version = "" if _ENDS_IN_VERSION.search(base_path) else "/v1beta"
        collection, _, name = self.name.partition("/")
        if collection not in _COLLECTIONS:
            collection, name = "models", self.name
        return f"{base_path}{version}/{collection}/{quote(name, safe='')}"

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        return build_request(self, self.facts, messages, parameters)

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, one_call=wants_one_call(parameters))

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        from agentc_runtime._providers.gemini.stream import GeminiAssembler  # Only a stream loads it.

        return GeminiAssembler(sink, one_call=wants_one_call(parameters))

    def _continuation(self, body: Body, reply: JsonObject) -> Body | None:
        candidate = first_candidate(reply)
        token = candidate.get("continuationToken")
        is_paused = token and candidate.get("finishReason") == "CONTINUATION"
        return body | {"continuationToken": token} if is_paused else None

    def _searches(self, reply: JsonObject) -> int:
        """Before Gemini 3, a prompt is billed once however many queries it takes."""
        queries = as_object(first_candidate(reply).get("groundingMetadata")).get("webSearchQueries")
        count = len({query for query in map(as_text, queries) if query}) if isinstance(queries, list) else 0
        return min(count, 1) if re.search(r"gemini-[12]\b", self.name) else count

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> ModelResponse | bool:
        """Nothing is mended, but an error's details say what other hosts put in the status and the headers."""
        for detail in as_objects(failure.error.get("details")):
            if delay := as_text(detail.get("retryDelay")):
                failure.headers.setdefault("retry-after", delay.removesuffix("s"))
            if detail.get("reason") == "API_KEY_INVALID":
                failure.advice = self._endpoint().if_unauthorized
        return False
