"""Compare httpx transports on what an agent pays for. Needs httpx-aiohttp and pyreqwest, and a POSIX system.

    python benchmarks/transports.py [ROUNDS]

Every figure is the median over fresh processes, taken in turn, against a loopback server in another process.
"""

import asyncio
import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import httpx

TRANSPORTS = ("httpx", "httpx-aiohttp", "pyreqwest")
REQUEST = json.dumps({"messages": [{"role": "user", "content": "word " * 400}]}).encode()
REPLY = json.dumps({"choices": [{"message": {"content": "word " * 100}}]}).encode()
MakeTransport = Callable[[], "httpx.AsyncBaseTransport"]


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

    if name == "pyreqwest":
        from pyreqwest.compatibility.httpx import HttpxTransport

        return HttpxTransport
    tls = httpx.create_ssl_context()
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    if name == "httpx-aiohttp":
        from httpx_aiohttp import AiohttpTransport

        return lambda: AiohttpTransport(verify=tls, limits=limits)
    return lambda: httpx.AsyncHTTPTransport(verify=tls, limits=limits)


async def post(make: MakeTransport, url: str, *, at_once: int, each: int) -> None:
    import httpx

    async def run(client: httpx.AsyncClient) -> None:
        for _ in range(each):
            response = await client.post(url, content=REQUEST)
            assert response.content == REPLY

    async with httpx.AsyncClient(transport=make(), timeout=None) as client:
        await asyncio.gather(*(run(client) for _ in range(at_once)))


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
        "Request, one at a time (ms)": cpu_per_request(each=300),
        "Request, 200 at once (ms)": cpu_per_request(at_once=200, each=3),
        "New loop, pool and request (ms)": cpu_per_request(loops=30),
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
        medians = (statistics.median(sample[row] for sample in samples[name]) for name in TRANSPORTS)
        print("|", row, "|", " | ".join(f"{value:.{2 if value < 10 else 0}f}" for value in medians), "|")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve"]:
            asyncio.run(serve())
        case [name, url]:
            print(json.dumps(measure(name, url)))
        case arguments:
            compare(int(arguments[0]) if arguments else 5)
