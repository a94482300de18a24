"""Ollama, through its Chat Completions endpoint."""

import httpx

from agentc_runtime._core.model import OutputMode
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._providers.chat.model import ChatModel
from agentc_runtime._providers.chat.request import Dialect

_DEFAULT_PORT = 11434
# The server reads the same variable, where these mean every interface. Not every system can connect to them.
_LOOPBACK = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
_DIALECT = Dialect(schema_blocks_tools=True)


def parse_host(address: str) -> httpx.URL:
    """Read an address as Ollama does: any part may be missing, and 11434 is the port unless a scheme is given."""
    address = address.strip("\"' ")
    if "://" in address:
        url = httpx.URL(address)
    else:
        # With no scheme yet, httpx keeps a port of 80 instead of dropping it as the default.
        url = httpx.URL(f"//{address}")
        url = url.copy_with(scheme="http", port=url.port or _DEFAULT_PORT)
    return url.copy_with(host=_LOOPBACK.get(url.host, url.host))


class OllamaModel(ChatModel):
    def default_output_mode(self, *, has_tools: bool) -> OutputMode:
        # Ollama enforces a schema for every model, but only some can call tools and none can be made to.
        return "tool" if has_tools else "native"

    def _path(self, base_path: str) -> str:
        return f"{base_path.removesuffix('/v1')}/v1/chat/completions"

    def _parse_address(self, address: str) -> httpx.URL:
        return parse_host(address)

    def _if_unreachable(self) -> str:
        return f"Start Ollama with `ollama serve`, or set {self._address_source} to where it runs."

    def _dialect(self, endpoint: Endpoint) -> Dialect:
        return _DIALECT
