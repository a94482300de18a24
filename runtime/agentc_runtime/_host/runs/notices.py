"""Telling another service that a run has paused, signed as the Standard Webhooks specification describes."""

import hmac
import json
import logging
import time
from base64 import b64decode, b64encode
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import quote

import httpx

TIMEOUT = 10.0
AT_ONCE = 20
_LONGEST_DELAY = 600.0

_log = logging.getLogger("agentc")
_is_sending = ContextVar("is_sending", default=False)
logging.getLogger("httpx").addFilter(lambda _: not _is_sending.get())  # It logs each request's address.


@dataclass(frozen=True)
class Notice:
    """It is kept until the service has taken it."""

    run: str
    segment: int
    agent: str
    tries: int = 0

    @property
    def delay(self) -> float:
        """Seconds from a try that failed to the next."""
        return min(2.0 ** min(self.tries, 10), _LONGEST_DELAY)


class PauseHook:
    """Raises `ValueError`. No message quotes the address, which is often a secret itself."""

    def __init__(self, url: str, secret: str, public_url: str | None) -> None:
        self._url = _checked("on_pause", url)
        self._public_url = _checked("public_url", public_url).rstrip("/") if public_url else ""
        self._key = b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()

    async def send(self, client: httpx.AsyncClient, notice: Notice) -> bool:
        link = f"{self._public_url}/console#/runs/{quote(notice.agent)}/{notice.run}"
        body = json.dumps({"type": "run.paused", "id": notice.run, "agent": notice.agent, "link": link})
        id_, now = f"{notice.run}-{notice.segment}", str(int(time.time()))
        signature = b64encode(hmac.digest(self._key, f"{id_}.{now}.{body}".encode(), "sha256")).decode()
        headers = {
            "content-type": "application/json",
            "webhook-id": id_,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{signature}",
        }
        sending = _is_sending.set(True)
        try:
            async with client.stream("POST", self._url, content=body, headers=headers, timeout=TIMEOUT) as reply:
                if reply.is_success:
                    return True
                reason = f"status {reply.status_code}"
        except httpx.HTTPError as error:
            reason = type(error).__name__
        finally:
            _is_sending.reset(sending)
        _log.warning("on_pause has not taken the notice of run %s (%s). It will be sent again.", notice.run, reason)
        return False


def _checked(name: str, url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise ValueError(f"'{name}' is an address that starts with https:// or http://.")
    return url
