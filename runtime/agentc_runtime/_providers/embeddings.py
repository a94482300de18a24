"""Asks a provider for the vectors of texts, at the address and with the key of its chat models."""

import re
from collections.abc import Sequence
from copy import copy
from math import isfinite
from typing import Any

from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.exchange import Exchange
from agentc_runtime._http.failures import Failure
from agentc_runtime._http.retries import with_retries
from agentc_runtime._providers import resolve_model
from agentc_runtime._providers.endpoint_model import EndpointModel

_SECONDS = 120.0
_CHAT_PATH = re.compile(r"(/chat/completions|/responses|:generateContent)$")


async def embed(model_id: str, texts: Sequence[str], *, is_query: bool, retries: int) -> list[list[float]]:
    """Raises `ModelError`."""
    model = resolve_model(model_id)
    assert isinstance(model, EndpointModel)
    is_gemini, endpoint = model.provider == "google", copy(model._endpoint())
    path = _CHAT_PATH.sub(":batchEmbedContents" if is_gemini else "/embeddings", endpoint.url.path)
    endpoint.url = endpoint.url.copy_with(path=path)
    body: dict[str, object] = {"model": model.name, "input": list(texts), "encoding_format": "float"}
    if is_gemini:
        name, task = f"models/{model.name.removeprefix('models/')}", "QUERY" if is_query else "DOCUMENT"
        shared = {"model": name, "taskType": f"RETRIEVAL_{task}"}
        body = {"requests": [{**shared, "content": {"parts": [{"text": text}]}} for text in texts]}

    async def attempt() -> list[list[float]]:
        return _vectors(await Exchange(endpoint, _SECONDS, None).post(body), len(texts), is_gemini=is_gemini)

    return await with_retries(attempt, retries=retries, model_id=model_id, endpoint=endpoint, sink=None)


def _vectors(reply: JsonObject, count: int, *, is_gemini: bool) -> list[list[float]]:
    items: Any = reply.get("embeddings" if is_gemini else "data")
    try:
        ordered = sorted(items, key=lambda item: item.get("index") or 0)
        vectors = [item["values" if is_gemini else "embedding"] for item in ordered]
        is_even = len(vectors) == count and len(set(map(len, vectors))) == 1
        if is_even and all(vector and all(map(isfinite, vector)) for vector in vectors):
            return vectors
    except (TypeError, KeyError, AttributeError, OverflowError):
        pass
    raise Failure("did not send a vector for each text", advice="Check that it is a model for embeddings.")
