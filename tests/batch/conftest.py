import csv
import json

import pytest
from python_calamine import load_workbook

from support.model_server import ModelServer, chat_reply


def echo(request):
    return chat_reply(request.json["messages"][-1]["content"])


@pytest.fixture
def server(monkeypatch):
    """Repeats the prompt, unless `answer` is set to something else."""
    with ModelServer(default=lambda request: server.answer(request)) as server:
        server.answer = server.echo = echo
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


class Project:
    def __init__(self, scratch):
        self.root, self.write, self.agentc = scratch.root, scratch.write, scratch.agentc
        self._scratch = scratch
        self.spec("")

    def spec(self, text):
        self._scratch.spec("a", "retries: {http: 0}\n" + text)

    def jsonl(self, *rows):
        rows = ({"prompt": row} if isinstance(row, str) else row for row in rows)
        self.write("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())

    def batch(self, *options, source="in.jsonl", output="out.jsonl"):
        return self.agentc("batch", "a", source, "-o", output, *options)

    def results(self, key=None):
        rows = map(json.loads, (self.root / "out.jsonl").read_text().splitlines())
        return [row[key] if key else row for row in rows]

    def table(self, delimiter=","):
        with (self.root / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file, delimiter=delimiter))

    def cells(self, output, delimiter=","):
        """Of out.csv or of a workbook."""
        if output == "out.csv":
            return self.table(delimiter)
        with load_workbook(self.root / output) as book:
            return book.get_sheet_by_index(0).to_python()

    def stored(self):
        return b"".join(path.read_bytes() for path in self.root.glob("out.*") if path.is_file())


@pytest.fixture
def project(scratch, server):
    return Project(scratch)
