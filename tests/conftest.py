"""What holds for every test: no key, no real model host, and one mypy cache."""

import os
import signal

import pytest

from support import project
from support.model_server import refusing_url

HOSTS = "OPENAI_BASE_URL ANTHROPIC_BASE_URL GOOGLE_GEMINI_BASE_URL GROQ_BASE_URL AZURE_OPENAI_ENDPOINT OLLAMA_HOST"
CLOUD_HOSTS = "AWS_ENDPOINT_URL AWS_ENDPOINT_URL_BEDROCK_RUNTIME GOOGLE_VERTEX_BASE_URL"
# The clouds' libraries would look for a metadata server, and for the developer's own sign-in.
NO_CLOUD_SIGN_IN = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "NO_GCE_CHECK": "true",
    "GOOGLE_APPLICATION_CREDENTIALS": os.devnull,
    "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
}


def pytest_configure(config):
    # Before any test is collected, since google-auth reads its switch when it is imported.
    for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "GOOGLE_"))]:
        del os.environ[name]
    os.environ.update(NO_CLOUD_SIGN_IN)
    config.addinivalue_line("markers", "slow: left out by `make test`, run by `make test-all` and CI")
    # A job in the background starts with Ctrl-C ignored, and so would the commands that tests interrupt.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _no_real_models():
    with pytest.MonkeyPatch.context() as patch, refusing_url() as closed:
        # Without a key, no request goes to a provider whose address cannot be changed.
        for name in [name for name in os.environ if name.endswith("_API_KEY")]:
            patch.delenv(name)
        for name in [*HOSTS.split(), *CLOUD_HOSTS.split()]:
            patch.setenv(name, closed)
        patch.setenv("no_proxy", ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])))
        yield


@pytest.fixture(scope="session", autouse=True)
def _shared_mypy_cache(tmp_path_factory):
    """mypy then reads pydantic and the runtime once. Each worker has a session, and so a cache, of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MYPY_CACHE_DIR", os.fspath(tmp_path_factory.mktemp("mypy")))
        yield


@pytest.fixture
def scratch(tmp_path):
    """An empty project, whose modules are forgotten afterwards."""
    yield project.Scratch(tmp_path)
    project.close()
