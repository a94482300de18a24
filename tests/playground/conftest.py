"""`agentc dev` as a process of its own, and a browser on it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from support.model_server import ModelServer

AGENTC = [sys.executable, "-c", "from agentc_compiler.cli import main; main()"]
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser):
    """A test fails if its page throws, breaks its own security policy, or asks anything but loopback."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert faults == []
