"""CPU time and peak memory of `agentc eval`, beside pydantic-evals running a PydanticAI agent.

Run it from the project's root with `python -m benchmarks.evals PEERS_PYTHON [ROUNDS]`, on Linux. The first argument is
the Python of an environment with pydantic-evals and pydantic-ai-slim[openai]. Each eval is a process of its own.
A row is one request to a server on loopback, a typed output and two scores.
"""

import asyncio
import csv
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal

MODEL = "openai-chat:gpt-4o-mini"  # It has a price, so that both sides work out the cost.
INSTRUCTIONS = "Choose the team for this ticket, and write a short reply."
TEAMS = ("billing", "technical", "sales")
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
AT_ONCE = 8
FEW = 10
"""An eval of so few rows measures the start of the process."""
SPEC = f"""\
model: {MODEL}
instructions: {INSTRUCTIONS}
output:
  team: [{", ".join(TEAMS)}]
  reply: string
evals:
  routing:
    rows: _data/tickets.csv
    expected: {{team: string}}
    scores:
      right_team: output.team == expected.team
      reply_length: output.reply | length
"""


def reply_to(request: bytes) -> bytes:
    """It is wrong about every tenth ticket."""
    number = int(re.search(rb"Ticket (\d+)", request)[1])
    output = json.dumps({"team": TEAMS[(number + (number % 10 == 0)) % 3], "reply": "Sorry. We will look into it."})
    message = {"role": "assistant", "content": output}
    if tools := json.loads(request).get("tools"):
        function = {"name": tools[0]["function"]["name"], "arguments": output}
        message |= {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if tools else "stop"}
    usage = {"prompt_tokens": 200 + number % 100, "completion_tokens": 20, "total_tokens": 220 + number % 100}
    about = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1_790_000_000, "model": "gpt-4o-mini"}
    return json.dumps(about | {"choices": [choice], "usage": usage}).encode()


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            body = reply_to(await reader.readexactly(int(re.search(rb"(?i)content-length: *(\d+)", head)[1])))
            writer.write(HEAD % len(body) + body)
    writer.close()


def peer() -> None:
    """Runs in the peers' environment, and prints the share of right answers."""
    from pydantic import BaseModel
    from pydantic_ai import Agent
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import Evaluator

    class Triage(BaseModel):
        team: Literal[TEAMS]
        reply: str

    class Scores(Evaluator):
        async def evaluate(self, ctx):
            return {"right_team": ctx.output.team == ctx.expected_output, "reply_length": len(ctx.output.reply)}

    agent = Agent(MODEL, instructions=INSTRUCTIONS, output_type=Triage)

    async def triage(prompt):
        return (await agent.run(prompt)).output

    with Path("specs/_data/tickets.csv").open() as file:
        cases = [Case(inputs=row["prompt"], expected_output=row["team"]) for row in csv.DictReader(file)]
    dataset = Dataset(name="routing", cases=cases, evaluators=[Scores()])
    report = dataset.evaluate_sync(triage, max_concurrency=AT_ONCE, progress=False)
    assert not report.failures, report.failures[0]
    print(report.averages().assertions)


def finished(command: list[str], folder: Path, port: int) -> tuple[str, float, float]:
    """What it printed, its seconds of CPU and its peak in MiB."""
    host = {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "OPENAI_API_KEY": "none", "no_proxy": "127.0.0.1"}
    with subprocess.Popen(command, cwd=folder, env=os.environ | host, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, printed
    return printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(contender: str, rows: int, peers_python: str, port: int) -> tuple[float, float]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "specs/_data").mkdir(parents=True)
        (folder / "specs/triage.yaml").write_text(SPEC)
        with (folder / "specs/_data/tickets.csv").open("w") as file:
            file.write("prompt,team\n")
            file.writelines(f"Ticket {n}. {'The parcel came late and wet. ' * 6},{TEAMS[n % 3]}\n" for n in range(rows))
        if contender == "agentc":
            agentc = [sys.executable, "-c", "from agentc_commands.cli import start; start()"]
            options = ["--json", "--html", "report.html", "--concurrency", str(AT_ONCE)]
            printed, seconds, peak = finished([*agentc, "eval", *options], folder, port)
            [variant] = json.loads(printed)[0]["variants"]
            assert (variant["rows"], variant["errors"]) == (rows, 0) and variant["cost"], variant
            right = variant["scores"]["right_team"]["mean"]
        else:
            # With -P, this folder's modules hide none of the peer's.
            printed, seconds, peak = finished([peers_python, "-P", __file__, "--peer"], folder, port)
            right = float(printed)
    assert abs(right - 0.9) < 1e-9, right
    return seconds, peak


async def main(peers_python: str, rounds: str = "3") -> None:
    cases = [("agentc", FEW), ("peer", FEW), ("agentc", 1_000), ("peer", 1_000), ("agentc", 10_000)]
    figures = {case: [] for case in cases}
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        port, python = server.sockets[0].getsockname()[1], str(Path.cwd() / peers_python)
        for case in cases * int(rounds):
            figures[case].append(await asyncio.to_thread(measure, *case, python, port))
    cpu = {case: median(seconds for seconds, _ in found) for case, found in figures.items()}
    peak = {case: median(mib for _, mib in found) for case, found in figures.items()}
    per_row = {(who, rows): (cpu[who, rows] - cpu[who, FEW]) / (rows - FEW) for who, rows in cases if rows > FEW}
    for case in sorted(cases):
        each = f", {per_row[case] * 1000:.2f} ms for each further row" if case in per_row else ""
        print(f"{case[0]}, {case[1]:,} rows: {cpu[case]:.2f} s of CPU, peak {peak[case]:.1f} MiB{each}")
    small, large, other = ("agentc", 1_000), ("agentc", 10_000), ("peer", 1_000)
    print(
        f"10,000 rows / 1,000: CPU per row {per_row[large] / per_row[small]:.2f}, peak {peak[large] / peak[small]:.2f}"
    )
    print(f"Peer / agentc: per row {per_row[other] / per_row[small]:.1f}, whole command {cpu[other] / cpu[small]:.1f}")


if __name__ == "__main__":
    peer() if sys.argv[1] == "--peer" else asyncio.run(main(*sys.argv[1:]))
