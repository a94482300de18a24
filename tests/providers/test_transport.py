import asyncio
import gc
import gzip
import os
import shutil
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
import trustme

from agentc_runtime import ModelError
from support.asking import Listener, ask, ask_async, ask_streamed, failure
from support.model_server import ModelServer, Reply, Stream, chat_reply, chat_stream, error_reply, refusing_url
from support.tunnel import tunnel_to

HI = chat_reply("Hi")


@pytest.mark.parametrize(
    "fault",
    [
        *(error_reply(status) for status in (408, 409, 429, 500, 503, 529)),
        error_reply(400, headers={"x-should-retry": "true"}),
        error_reply(200, code=502),
        Reply(reset=True),
        Reply('{"choices": ['),
        Reply("[" * 100_000),
        Reply({"choices": []}),
        Reply("not gzip", headers={"content-encoding": "gzip"}),
        Reply(headers={"content-length": "many"}),
        Reply("not chunks", headers={"transfer-encoding": "chunked"}),
        chat_reply("H", finish="error"),
        chat_reply("Hi", cut_after=20),
    ],
)
def test_a_passing_fault_is_retried_within_the_budget(server, fault):
    server.script(fault, fault, HI)
    assert ask().text == "Hi"
    assert len({request.body for request in server.requests}) == 1
    server.script(fault, fault, HI)
    assert "(2 attempts)" in str(failure(http_retries=1))


@pytest.mark.parametrize(
    "fault",
    [
        *(error_reply(status) for status in (400, 401, 402, 404)),
        error_reply(429, code="insufficient_quota"),
        error_reply(500, headers={"x-should-retry": "false"}),
        error_reply(429, headers={"retry-after": "121"}),
        Reply(status=307, headers={"location": "/elsewhere"}),
    ],
)
def test_a_lasting_fault_is_not(server, fault):
    server.script(fault, HI)
    assert failure().status == fault.status
    assert len(server.requests) == 1


@pytest.mark.parametrize("slow", [chat_reply("Hi", delay=30), chat_reply("Hi", drip=0.02)])
def test_the_time_out_covers_the_whole_request(server, slow):
    server.script(slow, slow)
    assert "timed out after 0.1 seconds (2 attempts)" in str(failure(settings={"timeout": 0.1}, http_retries=1))


@pytest.fixture
def waits(monkeypatch):
    """The waits between attempts, which then take no time."""
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: (seconds and waits.append(seconds)) or sleep(0))
    return waits


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Sunday, 06-Nov-94 08:49:37 GMT"}, 0),
        ({"retry-after": "Sun Nov  6 08:49:37 1994"}, 0),
        *(({"retry-after": text}, None) for text in ("", "soon", "-1", "nan", "Sun, 06 Nov 99999 08:49:37 GMT")),
    ],
)
def test_requested_waits(server, monkeypatch, waits, headers, seconds):
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "100,100")
    server.script(error_reply(429, headers=headers), HI)
    ask()
    assert 75 <= sum(waits) <= 100 if seconds is None else sum(waits) == seconds


def test_a_wait_until_a_date(server, waits):
    server.script(error_reply(429, headers={"retry-after": formatdate(time.time() + 60, usegmt=True)}), HI)
    ask()
    assert 50 < sum(waits) <= 60


def test_waits_are_kept(server, monkeypatch):
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "0.1, 0.1")
    server.script(error_reply(429, headers={"retry-after-ms": "100"}), error_reply(500), HI)
    start = time.monotonic()
    ask()
    assert time.monotonic() - start >= 0.17


def test_the_back_off_doubles_with_jitter(server, monkeypatch, waits):
    monkeypatch.delenv("AGENTC_HTTP_BACKOFF")
    server.script(*[error_reply(500)] * 9, HI)
    ask(http_retries=9)
    assert all(0.75 * most <= wait <= most for wait, most in zip(waits, [0.5, 1, 2, 4, *[8] * 5], strict=True))
    assert len(set(waits)) == 9


def test_an_invalid_back_off(server, monkeypatch):
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "fast")
    server.script(error_reply(500))
    assert "Set AGENTC_HTTP_BACKOFF" in str(failure())


def test_the_size_of_a_reply_is_capped_after_decompression(server):
    server.script(Reply(gzip.compress(bytes(33 * 2**20), 1), headers={"content-encoding": "gzip"}), HI)
    assert "more than 32 MiB" in str(failure())


def test_cancelling_closes_the_connection(server):
    async def cancel():
        task = asyncio.create_task(ask_async())
        await asyncio.to_thread(server.wait_for_requests, 1)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return await asyncio.to_thread(server.wait_until_disconnected)

    server.script(chat_reply("Hi" * 1000, drip=0.01))
    assert asyncio.run(cancel())
    assert len(server.requests) == 1


def test_a_loop_reuses_its_connection_and_closes_it_at_the_end(server):
    async def thrice():
        return [(await ask_async()).text for _ in range(3)]

    server.script(*[chat_reply("Hi", headers={"set-cookie": "a=b"})] * 3)
    assert asyncio.run(thrice()) == ["Hi"] * 3
    assert server.connections == 1
    assert server.wait_until_disconnected()
    assert "cookie" not in server.requests[-1].headers


def test_many_requests_from_many_threads(server):
    async def batch(thread):
        names = [f"{thread}.{index}" for index in range(20)]
        responses = await asyncio.gather(*(ask_async(instructions=name) for name in names))
        return [response.text for response in responses] == names

    server.script(*[lambda request: chat_reply(request.json["messages"][0]["content"])] * 120)
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(lambda thread: asyncio.run(batch(thread)), range(6)))
    assert server.wait_until_disconnected()
    gc.collect()


def test_proxies(server, monkeypatch):
    with ModelServer(HI) as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"ada:pw@127.0.0.1:{proxy.port}")
        ask()
        assert proxy.requests[0].path == f"{server.base_url}/chat/completions"
        assert proxy.requests[0].headers["proxy-authorization"] == "Basic YWRhOnB3"
        monkeypatch.setenv("NO_PROXY", "localhost, 127.0.0.1")
        server.script(HI)
        ask()
        assert (len(proxy.requests), len(server.requests)) == (1, 1)


@pytest.mark.parametrize("scheme", ["http", "gopher"])
def test_a_broken_proxy(monkeypatch, scheme):
    with refusing_url() as url:
        monkeypatch.setenv("ALL_PROXY", url.replace("http://", f"{scheme}://ada:hunter2@"))
        message = str(failure())
    assert "ALL_PROXY" in message
    assert "hunter2" not in message


def test_a_private_authority(monkeypatch, tmp_path):
    authority = trustme.CA()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with ModelServer(default=HI, tls=tls) as server:
        assert "set SSL_CERT_FILE" in str(failure(base_url=server.base_url))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "Check SSL_CERT_FILE" in str(failure(base_url=server.base_url))
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        assert ask(base_url=server.base_url).text == "Hi"
        (tmp_path / "ca.pem").unlink()  # A second loop must not load it again.
        assert ask(base_url=server.base_url).text == "Hi"
        assert server.wait_until_disconnected()
    gc.collect()


@pytest.fixture
def secure_server(tmp_path):
    """The certificate of its authority is in ca.pem."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with ModelServer(default=HI, tls=tls) as server:
        yield server


@pytest.mark.skipif(not shutil.which("openssl"), reason="It names the folder's files.")
def test_a_folder_of_authorities(secure_server, monkeypatch, tmp_path):
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert ask(base_url=secure_server.base_url).text == "Hi"


def test_a_secure_request_goes_through_a_tunnel_whose_password_the_host_never_sees(
    secure_server, monkeypatch, tmp_path
):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with tunnel_to(secure_server.port, "Basic YWRhOnB3") as (port, asked):
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:hunter2@127.0.0.1:{port}")
        message = str(failure(base_url=secure_server.base_url))
        assert "cannot be reached through the proxy" in message
        assert "hunter2" not in message
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:pw@127.0.0.1:{port}")
        assert ask(base_url=secure_server.base_url).text == "Hi"
    assert asked == [f"127.0.0.1:{secure_server.port}"]
    assert "proxy-authorization" not in secure_server.requests[0].headers


OWN_SESSION = """
import asyncio, sys
import agentc_runtime.compiled.web
import aiohttp

async def main():
    async with aiohttp.ClientSession() as session:
        try:
            print((await session.get(sys.argv[1])).status)
        except aiohttp.ClientConnectorCertificateError:
            print("refused")

asyncio.run(main())
"""


def test_an_application_that_uses_aiohttp_itself_still_checks_certificates(secure_server, monkeypatch, tmp_path):
    def outcome():
        return subprocess.check_output([sys.executable, "-c", OWN_SESSION, secure_server.url], text=True).strip()

    assert outcome() == "refused"
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert outcome() == "200"


FORKING = """
import asyncio, os, signal
from agentc_runtime import RequestParameters
from agentc_runtime.compiled import ModelEntry

def ask(run):
    print(run(ModelEntry("openai-chat:m").choice.model.request([], RequestParameters())).text, flush=True)

with asyncio.Runner() as parent:
    ask(parent.run)
    if not os.fork():
        signal.alarm(60)
        ask(asyncio.run)
        os._exit(0)
    os.wait()
    ask(parent.run)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork.")
def test_a_forked_process_opens_its_own_connection_and_leaves_its_parents_alone(server):
    server.script(HI, HI, HI)
    assert subprocess.check_output([sys.executable, "-c", FORKING], text=True).split() == ["Hi"] * 3
    assert server.connections == 2


def test_a_request_that_breaks_a_kept_connection_is_not_sent_again_unasked(server):
    async def twice():
        await ask_async()
        await ask_async(http_retries=0)

    server.script(HI, Reply(reset=True), HI)
    with pytest.raises(ModelError, match="broke off its reply"):
        asyncio.run(twice())
    assert (len(server.requests), server.connections) == (2, 1)


def test_a_compressed_stream(server):
    listener = Listener()
    server.script(Stream(gzip.compress(chat_stream("Hi there").body.encode()), 1, headers={"content-encoding": "gzip"}))
    assert ask_streamed(listener, "openai-chat:m").text == listener.said == "Hi there"
