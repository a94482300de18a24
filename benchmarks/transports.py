"""Compare aiohttp with the transports for httpx. Needs httpx-aiohttp, pyreqwest and pyqwest, and a POSIX system.

    python benchmarks/transports.py [ROUNDS]

Every figure is the median over fresh processes, taken in turn, against a loopback server in another process.
"""

import asyncio
import json
import os
import resource
import signal
import ssl
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

TRANSPORTS = ("aiohttp", "httpx", "httpx-aiohttp", "pyreqwest", "pyqwest")
REQUEST = json.dumps({"messages": [{"role": "user", "content": "word " * 400}]}).encode()
REPLY = json.dumps({"choices": [{"message": {"content": "word " * 100}}]}).encode()
MakeTransport = Callable[[], Any]


async def serve() -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while await reader.readuntil(REQUEST):
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%b" % (len(REPLY), REPLY))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


def load(name: str) -> MakeTransport:
    """Import a transport, and do once whatever can be shared between its pools."""
    import httpx

    if name == "aiohttp":
        import aiohttp

        return lambda: aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
    if name == "pyreqwest":
        from pyreqwest.compatibility.httpx import HttpxTransport

        return HttpxTransport
    if name == "pyqwest":
        from pyqwest import HTTPTransport
        from pyqwest.httpx import AsyncPyqwestTransport

        return lambda: AsyncPyqwestTransport(HTTPTransport(enable_otel=False))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    if name == "httpx-aiohttp":
        from httpx_aiohttp import AiohttpTransport

        return lambda: AiohttpTransport(verify=tls, limits=limits)
    return lambda: httpx.AsyncHTTPTransport(verify=tls, limits=limits)


async def post(make: MakeTransport, url: str, *, at_once: int, each: int) -> None:
    import httpx

    address = httpx.URL(url)

    async def run(transport: Any) -> None:
        for _ in range(each):
            if isinstance(transport, httpx.AsyncBaseTransport):
                response = await transport.handle_async_request(httpx.Request("POST", address, content=REQUEST))
                assert await response.aread() == REPLY
            else:
                assert await (await transport.post(url, data=REQUEST)).read() == REPLY

    async with make() as transport:
        await asyncio.gather(*(run(transport) for _ in range(at_once)))


def works_after_a_fork(make: MakeTransport, url: str) -> bool:
    """Servers such as gunicorn fork their workers, as does multiprocessing. A child that hangs is ended by an alarm."""
    if not (child := os.fork()):
        signal.alarm(5)
        try:
            asyncio.run(post(make, url, at_once=1, each=1))
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def measure(name: str, url: str) -> dict[str, float]:
    def cpu_per_request(*, loops: int = 1, at_once: int = 1, each: int = 1) -> float:
        start = time.process_time()
        for _ in range(loops):
            asyncio.run(post(make, url, at_once=at_once, each=each))
        return (time.process_time() - start) * 1000 / (loops * at_once * each)

    start = time.process_time()
    make = load(name)
    cpu_per_request()
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return {
        "Import and first request (ms)": (time.process_time() - start) * 1000,
        "Peak memory by then (MB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6,
        "Request, one at a time (ms)": cpu_per_request(each=200),
        "Request, 200 at once (ms)": cpu_per_request(at_once=200, each=2),
        "New loop, pool and request (ms)": cpu_per_request(loops=10),
        "Works after a fork": works_after_a_fork(make, url),
    }


def compare(rounds: int) -> None:
    samples: dict[str, list[dict[str, float]]] = {name: [] for name in TRANSPORTS}
    with subprocess.Popen([sys.executable, __file__, "serve"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = f"http://127.0.0.1:{server.stdout.readline().strip()}/v1/chat/completions"
            for name in TRANSPORTS * rounds:
                samples[name].append(json.loads(subprocess.check_output([sys.executable, __file__, name, url])))
        finally:
            server.terminate()
    print("| |", " | ".join(TRANSPORTS), "|")
    print("|---" * (len(TRANSPORTS) + 1) + "|")
    for row in samples[TRANSPORTS[0]][0]:
        medians = (statistics.median_low(sample[row] for sample in samples[name]) for name in TRANSPORTS)
        print("|", row, "|", " | ".join(map(shown, medians)), "|")


def shown(value: float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.{2 if value < 10 else 0}f}"


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve"]:
            asyncio.run(serve())
        case [name, url]:
            print(json.dumps(measure(name, url)))
        case arguments:
            compare(int(arguments[0]) if arguments else 5)
