"""Microsoft Entra tokens, which azure-identity finds, keeps and refreshes."""

import httpx
from azure.core.exceptions import ServiceRequestError, ServiceResponseError
from azure.identity import DefaultAzureCredential, get_bearer_token_provider

from agentc_runtime._providers.sign_in import Signed, Signer

TRANSIENT_ERRORS = (ServiceRequestError, ServiceResponseError)


def new_signer() -> Signer:
    current_token = get_bearer_token_provider(DefaultAzureCredential(), "https://cognitiveservices.azure.com/.default")

    def sign(url: httpx.URL, content: bytes, region: str) -> Signed:
        token = current_token()
        return {"authorization": f"Bearer {token}"}, token

    return sign
