"""A refund agent with its model and its shop on loopback, and workers that can be killed."""

import os
import re
import subprocess
import time
from uuid import uuid4

import psycopg
import pytest
import sqlalchemy

from support.model_server import ModelServer, Reply, chat_reply, tool_call
from support.project import AGENTC

TOKEN = "token-of-the-shop"
SPEC = """
deps:
  customer: string
  shop_url: {type: url, env: SHOP_URL}
  token: {type: secret, env: SHOP_TOKEN}
instructions: Help {{ deps.customer }}.
tools:
  look:
    description: Look it up.
    params: {tag: string, part: integer}
    http: {method: POST, url: "{{ deps.shop_url }}/look", json: {tag: "{{ args.tag }}", part: "{{ args.part }}"}}
  pay:
    description: Pay.
    params: {tag: string}
    approval: true
    http:
      method: POST
      url: "{{ deps.shop_url }}/pay"
      headers: {Authorization: "{{ deps.token }}"}
      json: {tag: "{{ args.tag }}"}
"""


def database_url(kind, folder):
    if kind == "sqlite":
        return str(folder / "runs.sqlite")
    if not (server := os.environ.get("AGENTC_TEST_POSTGRES")):
        pytest.skip("AGENTC_TEST_POSTGRES names no server")
    name = f"runs_{uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


def stored_steps(database):
    """The run, name and time of each checkpoint."""
    is_file = "://" not in database
    url = f"sqlite:///{database}" if is_file else database.replace("postgresql:", "postgresql+psycopg:")
    table = "operation_outputs" if is_file else "dbos.operation_outputs"
    query = f"SELECT workflow_uuid, function_name, completed_at_epoch_ms FROM {table}"
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
        return [(leg.partition("-")[0], name, at / 1000) for leg, name, at in connection.exec_driver_sql(query)]


class World(ModelServer):
    """The prompt is a tag. The model looks two things up at once, pays, and then answers with the tag."""

    def __init__(self, delay=lambda tag, what: 0):
        super().__init__(default=self._answer)
        self.hits = []
        """The tag, what was asked for, the idempotency key and the time."""
        self.delay = delay

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.base_url, "SHOP_URL": self.url, "SHOP_TOKEN": TOKEN}

    def seen(self, tag):
        return sorted(what for hit_tag, what, *_ in self.hits if hit_tag == tag)

    def _answer(self, request):
        if request.path in ("/look", "/pay"):
            tag, what = request.json["tag"], f"{request.path[1:]}{request.json.get('part', '')}"
            reply = Reply({"echo": request.headers.get("authorization")})
        else:
            messages = request.json["messages"]
            tag, step = messages[1]["content"], 1 + sum(message["role"] == "assistant" for message in messages)
            looks = [tool_call("look", {"tag": tag, "part": part}, f"look{part}") for part in (1, 2)]
            calls = {1: looks, 2: [tool_call("pay", {"tag": tag})]}.get(step, ())
            what, reply = f"request{step}", chat_reply(None if calls else f"Done: {tag}", tool_calls=calls)
        self.hits.append((tag, what, request.headers.get("idempotency-key"), time.time()))
        reply.delay = self.delay(tag, what)
        return reply


class Worker:
    """An `agentc serve` process."""

    def __init__(self, root, database, world, *options):
        command = [*AGENTC, "serve", "--port", "0"]
        self._log = root / f"worker-{uuid4().hex}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--database", database, *options], cwd=root, env=os.environ | world.environment, stderr=log
            )

    @property
    def log(self):
        return self._log.read_text()

    @property
    def url(self):
        """None until it listens."""
        assert self.process.poll() is None, self.log
        found = re.search(r"Serving .* at (\S+)\n", self.log)
        return found and f"{found[1]}/agents/refund"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def start_body(tag):
    return {"prompt": tag, "deps": {"customer": "Ada"}}
