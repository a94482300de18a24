"""Google's Application Default Credentials."""

from typing import Any

import google.auth
import httpx
from google.auth.exceptions import TransportError
from google.auth.transport.requests import Request

from agentc_runtime._providers.sign_in import Signed, Signer

TRANSIENT_ERRORS = (TransportError,)


def new_signer() -> Signer:
    credentials: Any = google.auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])[0]

    def sign(url: httpx.URL, content: bytes, region: str) -> Signed:
        if not credentials.valid:
            transport = Request()
            with transport.session:
                credentials.refresh(transport)
        headers = {"authorization": f"Bearer {credentials.token}"}
        if credentials.quota_project_id:
            headers["x-goog-user-project"] = credentials.quota_project_id
        return headers, credentials.token

    return sign
