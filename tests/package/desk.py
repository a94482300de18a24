"""A project with a workflow that pauses, an SQL tool, a search tool and a Python tool, and its package's server."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import httpx

from support.model_server import ModelServer, chat_reply

SCHEMA = "CREATE TABLE stock (item TEXT PRIMARY KEY, amount INTEGER NOT NULL);"
DESK = """
deps:
  stock_db: {type: string, env: STOCK_DB}
databases:
  stock: {dialect: sqlite, schema: _db/stock.sql, url: "{{ deps.stock_db }}"}
tools:
  look_up:
    description: Find the rules.
    search: {files: _rules}
  take:
    description: Take one from the stock.
    params: {item: string}
    approval: true
    sql:
      writes: true
      query: UPDATE stock SET amount = amount - 1 WHERE item = {{ args.item }}
  sign:
    description: Sign a letter.
    params: {text: string}
    returns: string
    python: office.letters:sign
agents:
  writer:
    instructions: Write to the customer.
steps:
  - {id: rules, tool: look_up, args: {query: "{{ prompt }}"}}
  - {id: letter, agent: writer, prompt: "{{ steps.rules[0].text }}"}
  - {tool: take, args: {item: "{{ prompt }}"}}
  - {tool: sign, args: {text: "{{ steps.letter }}"}}
"""


def write_desk(project):
    project.spec("desk", DESK)
    project.write("specs/_db/stock.sql", SCHEMA)
    project.write("specs/_rules/lamps.md", "A broken lamp is replaced.")
    project.write("office/__init__.py", "")
    project.write("office/names.py", 'CLERK = "Ada"')
    project.write(
        "office/letters.py",
        """
        from .names import CLERK

        def sign(text: str) -> str:
            return f"{text} {CLERK}"
        """,
    )
    return project


@contextmanager
def serving(python, package, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "AGENTC"))}
    command = [python, "-m", "agentc_runtime", "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=package, env=environment | variables, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            log = ""
            while not (found := re.search(r"Serving .* at (\S+)", log)):
                log += (line := server.stderr.readline())
                assert line, log
            with httpx.Client(base_url=f"{found[1]}/agents/desk", timeout=120) as client:
                yield client
            server.terminate()
            assert "Traceback" not in server.communicate(timeout=60)[1]
            assert server.returncode == 0
        finally:
            server.kill()


def check_serving(python, package):
    """A run pauses under one server, and is approved and ends under the next."""
    stock = package.parent / "stock.sqlite"
    with closing(sqlite3.connect(stock)) as database, ModelServer(default=chat_reply("A lamp is on its way.")) as model:
        database.executescript(f"{SCHEMA} INSERT INTO stock VALUES ('lamp', 5);")
        variables = {"STOCK_DB": str(stock), "OPENAI_BASE_URL": model.base_url}
        with serving(python, package, **variables) as client:
            run = client.post("/run", json={"prompt": "lamp"}).json()
        assert run["status"] == "paused", run
        assert database.execute("SELECT amount FROM stock").fetchall() == [(5,)]

        with serving(python, package, **variables) as client:
            decisions = {call["tool_call_id"]: "approve" for call in run["pending"]}
            assert client.post(f"/runs/{run['id']}/decisions", json={"decisions": decisions}).status_code == 202
            ended = client.get(f"/runs/{run['id']}", params={"wait": 60}).json()
        assert ended.get("output") == "A lamp is on its way. Ada", ended
        assert database.execute("SELECT amount FROM stock").fetchall() == [(4,)]
        [request] = model.requests
        assert request.json["messages"][-1]["content"] == "A broken lamp is replaced."
