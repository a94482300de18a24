"""AWS's Signature Version 4, with the credentials that botocore finds and refreshes."""

import logging

import httpx
from botocore import exceptions
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.session import Session

from agentc_runtime._providers.sign_in import THREAD_NAME, Signed, Signer

TRANSIENT_ERRORS = (exceptions.ConnectionError, exceptions.HTTPClientError)

# At the debug level these write out session tokens.
for _logger in ("botocore.auth", "botocore.endpoint", "botocore.parsers"):
    logging.getLogger(_logger).addFilter(lambda record: not (record.threadName or "").startswith(THREAD_NAME))


def new_signer() -> Signer:
    credentials = Session().get_credentials()
    if credentials is None:
        raise exceptions.NoCredentialsError

    def sign(url: httpx.URL, content: bytes, region: str) -> Signed:
        current = credentials.get_frozen_credentials()
        request = AWSRequest("POST", str(url), data=content)
        SigV4Auth(current, "bedrock", region).add_auth(request)
        return {name.lower(): value for name, value in request.headers.items()}, current.token or ""

    return sign
