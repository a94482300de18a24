"""Signing in to a cloud with its own library. The libraries block, so each is loaded and run on a thread of its own."""

import asyncio
import os
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import httpx

from agentc_runtime._extras import install_command
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.errors import _setup_error

THREAD_NAME = "agentc-sign-in"

Signed = tuple[Mapping[str, str], str]
Signer = Callable[[httpx.URL, bytes, str], Signed]
"""Takes a request's address, body and region."""

# Not just any label: with "s3" for a region, the host would be somebody's bucket.
_REGION = re.compile(r"[a-z]{2,}((-[a-z]+)+-?[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Cloud:
    title: str
    extra: str
    """Also names the module here that has the cloud's `new_signer` and `TRANSIENT_ERRORS`."""
    variable_prefix: str
    advice: str

    async def sign(self, model_id: str, url: httpx.URL, content: bytes, region: str = "") -> Signed:
        account = _account(self, os.getpid())
        result = await asyncio.get_running_loop().run_in_executor(account.thread, account.sign, url, content, region)
        if isinstance(result, Failure):
            if result.transient:
                raise result
            raise _setup_error(f"{model_id} {result.reason}. {result.advice}")
        return result


AWS = Cloud("AWS", "bedrock", "AWS_", "Set AWS_BEARER_TOKEN_BEDROCK or AWS_PROFILE, or run 'aws sso login'.")
GOOGLE = Cloud(
    "Google Cloud",
    "vertex",
    "GOOGLE_",
    "Set GOOGLE_APPLICATION_CREDENTIALS, or run 'gcloud auth application-default login'.",
)
AZURE = Cloud("Microsoft Entra", "azure", "AZURE_", "Set AZURE_OPENAI_API_KEY, or run 'az login'.")


class _Account:
    """One thread does all its work, so requests that come at once share one refresh."""

    def __init__(self, cloud: Cloud) -> None:
        self.thread = ThreadPoolExecutor(1, THREAD_NAME)
        self._cloud = cloud
        self._latest: tuple[dict[str, str], Signer] | None = None

    def sign(self, url: httpx.URL, content: bytes, region: str) -> Signed | Failure:
        cloud = self._cloud
        try:
            library = import_module(f"{__name__}.{cloud.extra}")
        except ImportError:
            reason = f"needs the '{cloud.extra}' extra to sign in to {cloud.title}"
            return Failure(reason, advice=f"Run: {install_command(cloud.extra)}")
        variables = {name: value for name, value in os.environ.copy().items() if name.startswith(cloud.variable_prefix)}
        try:
            if self._latest is None or self._latest[0] != variables:
                self._latest = (variables, library.new_signer())
            headers, token = self._latest[1](url, content, region)
        except Exception as error:
            self._latest = None
            # A library's own words may quote a credential.
            reason = f"was not asked, as signing in to {cloud.title} failed ({type(error).__name__})"
            return Failure(reason, transient=isinstance(error, library.TRANSIENT_ERRORS), advice=cloud.advice)
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            return Failure(f"got credentials for {cloud.title} with characters that none have", advice=cloud.advice)
        return headers, token


@cache
def _account(cloud: Cloud, process: int) -> _Account:
    """A forked process has none of its parent's threads."""
    return _Account(cloud)


def region_from(model_id: str, *variables: str, example: str, default: str = "") -> str:
    """The first of the variables that is set. It becomes part of a host's name, so it has to look like a region."""
    name = next((name for name in variables if os.environ.get(name, "").strip()), variables[0])
    region = os.environ.get(name, "").strip() or default
    if len(region) > 40 or not _REGION.fullmatch(region):
        raise _setup_error(f"{model_id}: set {name} to the name of a region, such as {example}.")
    return region
