"""A project, and `agentc serve` on it in a process of its own. The prompt tells the model what to do."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from uuid import uuid4

import httpx

from support.model_server import ModelServer, Reply, chat_reply, chat_stream, error_reply, tool_call
from support.patience import eventually
from support.project import MAIN

SECRET, KEY, TOKEN = "shop-secret-7f3a9c1e", "model-key-5b8d2e60", "server-token-0c4e7a19"
PATIENCE = 60
SPECS = {
    "chat": """
        description: Has a chat.
        system_prompt: The house rules.
        metadata: {team: shop}
    """,
    "refund": """
        description: Pays money back.
        deps:
          customer: {type: string, default: anyone}
          shop-url: {type: url, env: SHOP_URL}
          token: {type: secret, env: SHOP_TOKEN}
        instructions: You serve {{ deps.customer }}.
        tools:
          pay:
            description: Pays.
            params: {amount: integer}
            approval: calls.pay | length == 0 or args.amount > 100
            http:
              method: POST
              url: "{{ deps['shop-url'] }}/pay"
              headers: {Authorization: "Bearer {{ deps.token }}"}
              json: {amount: "{{ args.amount }}"}
          whoami: {description: Shows the login., python: "shop_tools:whoami", context: true}
          crash: {description: Breaks., python: "shop_tools:crash", context: true}
    """,
    "invoice": """
        types:
          Line:
            fields: {price: decimal, note: optional string, parts: {type: list of Line, default: []}}
        deps:
          currency: [EUR, USD]
        input: {amount: decimal, scan: optional file}
        prompt: 'say {"price": "{{ input.amount }}", "parts": [{"price": 1.50, "note": "{{ deps.currency }}"}]}'
        output: Line
        output_mode: prompted
    """,
    "triage": """
        types:
          Solved: {fields: {answer: string}}
          Passed: {fields: {team: [sales, legal], due: optional date}}
        output: Solved or Passed
        output_mode: prompted
    """,
    "outline": """
        output_schema:
          type: object
          properties:
            title: {type: string}
            level: {type: integer, default: 1}
            $ref: {$ref: "#/$defs/a~1b c"}
            below: {type: array, items: {$ref: "#"}}
          required: [title]
          $defs:
            a/b c: {type: string, maxLength: 3}
        output_mode: prompted
    """,
}
TOOLS = """
    def whoami(ctx) -> str:
        return ctx.deps.token.get_secret_value()

    def crash(ctx) -> str:
        raise RuntimeError(f"No luck with {ctx.deps.token.get_secret_value()}")
"""


def write_shop(scratch):
    scratch.write("shop_tools.py", TOOLS)
    for name, text in SPECS.items():
        scratch.spec(name, text)
    assert scratch.build() == []
    return scratch


def command(*arguments, without=()):
    """`without` names packages that are to seem not installed."""
    program = f"import sys; sys.modules.update(dict.fromkeys({without!r})); {MAIN}"
    return [sys.executable, "-c", program, "serve", *arguments]


def read_events(text):
    return [(name, json.loads(data)) for name, data in re.findall(r"^event: (.*)\ndata: (.*)\n\n", text, re.MULTILINE)]


class Shop:
    """Prompts: `say TEXT`, `call TOOL [JSON]`, `wait` for the gate, `stall` in a stream, and `fail`."""

    def __init__(self, project, *options, store="memory", token=None):
        self.project, self.token = project, token
        self.gate = threading.Event()
        self.model = ModelServer(default=self._answer)
        self.service = ModelServer(default=lambda request: Reply({"paid_with": request.headers["authorization"]}))
        self._log = project.root / f"{uuid4().hex}.log"
        database = ("--database", str(self._log.with_suffix(".sqlite"))) if store == "sqlite" else ()
        self._command = command("--port", "0", *database, *options, without=("dbos",) if store == "memory" else ())

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.model)
            stack.enter_context(self.service)
            stack.callback(self.gate.set)
            environment = os.environ | {
                "OPENAI_BASE_URL": self.model.base_url,
                "OPENAI_API_KEY": KEY,
                "SHOP_URL": self.service.url,
                "SHOP_TOKEN": SECRET,
                "AGENTC_TOKEN": self.token or "",
            }
            with self._log.open("w") as log:
                self.process = subprocess.Popen(
                    self._command, cwd=self.project.root, env=environment, stdout=log, stderr=log
                )
            stack.callback(self._stop)
            eventually(lambda: re.search(r"Serving.*\n", self.log) or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
            self.url = re.search(r"Serving .* at (\S+)", self.log)[1]
            headers = {"authorization": f"Bearer {self.token}"} if self.token else {}
            self.http = stack.enter_context(httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE))
            self._exits = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.gate.set()
        self._exits.close()

    def _stop(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    @property
    def log(self):
        return self._log.read_text()

    def forget(self):
        self.gate = threading.Event()
        self.model.requests.clear()
        self.service.requests.clear()

    def post(self, path, prompt=None, **body):
        return self.http.post(f"/agents/{path}", json=body if prompt is None else {"prompt": prompt, **body})

    def start(self, agent, prompt):
        reply = self.post(f"{agent}/runs", prompt)
        assert reply.status_code == 202, reply.text
        return f"{agent}/runs/{reply.json()['id']}"

    def fetch(self, run, wait=30):
        return self.http.get(f"/agents/{run}", params={"wait": wait}).json()

    def _answer(self, request):
        reply = chat_stream if request.json.get("stream") else chat_reply
        last = request.json["messages"][-1]
        text = last["content"] if isinstance(last["content"], str) else last["content"][0].get("text", "")
        match ["result", text] if last["role"] == "tool" else text.split(" ", 1):
            case ["say" | "result", words]:
                return reply(words)
            case ["call", call]:
                return reply(tool_calls=[tool_call(*call.split(" ", 1))])
            case ["wait"]:
                self.gate.wait(PATIENCE)
                return reply("Waited.")
            case ["stall"]:
                return chat_stream("A long story.", stall_after=-60)
            case ["fail"]:
                return error_reply(400, f"No such model for {request.headers['authorization']}.")
        return reply("Hello.")
