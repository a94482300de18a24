"""The main path in Firefox and WebKit, as Debian builds them. Playwright drives only its own builds of those."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from support.model_server import chat_stream
from support.patience import retry

pytestmark = pytest.mark.slow

TAB, CONTROL, END = "\ue004", "\ue009", "\ue010"
OFFLINE = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "toolkit.telemetry.enabled": False,
}
FIREFOX = {"binary": shutil.which("firefox-esr"), "args": ["-headless"], "prefs": OFFLINE}
BROWSERS = {
    "firefox": (["firefox-esr", "geckodriver"], ["geckodriver"], {"moz:firefoxOptions": FIREFOX}),
    "webkit": (["xvfb-run", "WebKitWebDriver"], ["xvfb-run", "--auto-servernum", "WebKitWebDriver"], {}),
}


class Session:
    """Of the W3C's WebDriver protocol."""

    def __init__(self, client, capabilities):
        self._client, self._path = client, "/session"
        retry(lambda: client.get("/status"))
        self._path += "/" + self.send("", capabilities={"alwaysMatch": capabilities})["sessionId"]

    def send(self, command, method="POST", **body):
        response = self._client.request(method, self._path + command, json=body if method == "POST" else None)
        assert response.is_success, response.text
        return response.json()["value"]

    def act(self, selector, action, **body):
        def attempt():  # The page may draw the element anew in between.
            [element] = self.send("/element", using="css selector", value=selector).values()
            self.send(f"/element/{element}/{action}", **body)

        retry(attempt)

    def press(self, keys, holding=""):
        downs = [("keyDown", key) for key in holding]
        presses = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        actions = [{"type": kind, "value": key} for kind, key in [*downs, *presses, *(("keyUp", k) for k in holding)]]
        self.send("/actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def expect(self, selector, text):
        def check():
            script = "return document.querySelector(arguments[0])?.innerText ?? ''"
            assert text in self.send("/execute/sync", script=script, args=[selector])

        retry(check)


@contextmanager
def browser_session(name):
    programs, command, capabilities = BROWSERS[name]
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        subprocess.Popen([*command, f"--port={port}"], start_new_session=True) as driver,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=240) as client,
    ):
        try:
            yield (session := Session(client, capabilities))
            session.send("", "DELETE")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(driver.pid, signal.SIGTERM)


@pytest.mark.parametrize("name", BROWSERS)
def test_a_spec_is_fixed_completed_saved_run_and_drawn(scratch, dev, model, name):
    spec = scratch.write("specs/example.yaml", "model: openai-chat:stub\ninstrucions: Be brief.\n")
    model.script(chat_stream("Hello there."))
    with browser_session(name) as page:
        page.send("/url", url=dev().address)
        page.act("#problems .fix", "click")
        page.expect("#prompt", "Be brief.")
        page.press(END, holding=CONTROL)
        page.press("descr")
        page.expect(".cm-tooltip-autocomplete li", "description")
        page.press(f"{TAB}greets")
        page.expect("#editor", "description: greets")
        page.expect("#problems", "No problems")

        page.act("#form textarea", "value", text="hi")
        page.act("#run", "click")
        page.expect("#timeline", "Hello there.")
        assert spec.read_text() == "model: openai-chat:stub\ninstructions: Be brief.\ndescription: greets"

        page.act("#tab-picture", "click")
        page.act("[aria-label='Zoom in']", "click")
        page.expect("#picture", "125%")
