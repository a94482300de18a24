"""Ollama, through its Chat Completions endpoint."""

import httpx

from agentc_runtime._providers.chat.model import ChatModel

_DEFAULT_PORT = 11434
# The server reads the same variable, where these mean every interface. Not every system can connect to them.
_LOOPBACK = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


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
    def _path(self, base_path: str) -> str:
        return f"{base_path.removesuffix('/v1')}/v1/chat/completions"

    def _parse_address(self, address: str) -> httpx.URL:
        return parse_host(address)

    def _if_unreachable(self) -> str:
        return f"Start Ollama with `ollama serve`, or set {self._address_source} to where it runs."
