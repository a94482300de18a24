"""`agentc dev` as a process of its own, and a browser on it."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from support.browser import browser, page  # noqa: F401
from support.model_server import ModelServer
from support.project import AGENTC


class Playground:
    def __init__(self, process, address, client):
        self.process, self.address, self.client = process, address, client


@contextmanager
def started(root, *options, **variables):
    command = [*AGENTC, "dev", "--no-browser", *options]
    with subprocess.Popen(command, cwd=root, env=os.environ | variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            origin, token = address.split("/#")
            headers = {"authorization": f"Bearer {token}"}
            with httpx.Client(base_url=f"{origin}/api", headers=headers, timeout=120) as client:
                yield Playground(process, address, client)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(60)
            finally:
                process.kill()


@pytest.fixture(scope="session")
def start_playground():
    return started


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def dev(scratch, model):
    """Starts the playground in the scratch project, with `model` as the host of `openai-chat` models."""
    with ExitStack() as stack:

        def start(*options, **variables):
            variables = {"OPENAI_BASE_URL": model.base_url, **variables}
            return stack.enter_context(started(scratch.root, *options, **variables))

        yield start
