"""What holds for every test: no key, no real model host, and one mypy cache."""

import os
import signal

import pytest

from agentc_runtime._catalog import PROVIDERS
from support import project
from support.model_server import refusing_url


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out by `make test`, run by `make test-all` and CI")
    # A job in the background starts with Ctrl-C ignored, and so would the commands that tests interrupt.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _no_real_models():
    with pytest.MonkeyPatch.context() as patch, refusing_url() as closed:
        for provider in PROVIDERS.values():
            for name in provider.api_key_envs:
                patch.delenv(name, raising=False)
            if provider.base_url_env:
                patch.setenv(provider.base_url_env, closed)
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
