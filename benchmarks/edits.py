"""The CPU of an edit in an editor, at 50 and at 500 specs, beside a build after the same edit. It needs Linux.

python -m benchmarks.edits

The playground's answer is the diagnostics and the generated code. That of `agentc lsp` is the diagnostics, and its CPU
is that of the whole server, from the editor's message to the reply.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from agentc_compiler.analysis import Analysis
from benchmarks.speed.builds import cpu
from benchmarks.speed.many_specs import write_project

PATH = "specs/agent_7.yaml"
ROUNDS = 21
BUILDS = 3
AGENTC = Path(sys.executable).with_name("agentc")


def spent():
    """With that of the formatter, which is a process of its own."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def milliseconds(work, *arguments):
    before = spent()
    work(*arguments)
    return (spent() - before) * 1000


def answer(analysis, text):
    analysis.edit(PATH, text)
    assert analysis.diagnostics(PATH) == []
    assert analysis.compiled(PATH)


class Editor:
    """Each method gives the milliseconds of CPU that the server has spent on it."""

    def __init__(self, server, root):
        self._server, self._file = server, {"uri": (root / PATH).as_uri()}
        self._before, self._version = 0, 0

    def start(self):
        self._send("initialize", {"capabilities": {}, "processId": None, "rootUri": None}, id=1)
        return self._until(lambda message: message.get("id") == 1)

    def open(self, text):
        self._send(
            "textDocument/didOpen", {"textDocument": {**self._file, "languageId": "yaml", "version": 0, "text": text}}
        )
        return self._until(_is_clean)

    def finish(self):
        """The references of a type wait until every spec is checked."""
        place = {"textDocument": self._file, "position": {"line": 3, "character": 2}}
        self._send("textDocument/references", {**place, "context": {"includeDeclaration": True}}, id=2)
        return self._until(lambda message: message.get("id") == 2 and len(message["result"]) > 1)

    def edit(self, text):
        self._version += 1
        file = {**self._file, "version": self._version}
        self._spent()  # Not what it did while the other server had its turn.
        self._send("textDocument/didChange", {"textDocument": file, "contentChanges": [{"text": text}]})
        return self._until(_is_clean)

    def _send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def _until(self, is_answer):
        while True:
            headers = dict(line.split(b":", 1) for line in iter(self._server.stdout.readline, b"\r\n"))
            if is_answer(json.loads(self._server.stdout.read(int(headers[b"Content-Length"])))):
                return self._spent()

    def _spent(self):
        # This is the number that clock_getcpuclockid gives for a process.
        before, self._before = self._before, time.clock_gettime(~self._server.pid << 3 | 2) * 1000
        return self._before - before


def _is_clean(message):
    found = message.get("params", {}).get("diagnostics")
    assert not found, found
    return found is not None


def through_the_server(roots, original, texts):
    with ExitStack() as stack:
        editors = []
        for count, root in roots.items():
            server = stack.enter_context(
                subprocess.Popen([AGENTC, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            editors.append(editor := Editor(server, root))
            print(
                f"Server, {count} specs: start {editor.start():.0f} ms, first answer {editor.open(original):.0f} ms, "
                f"the other specs {editor.finish():.0f} ms"
            )
        return compared("Server", [[editor.edit(text) for editor in editors] for text in texts])


def compared(title, rounds):
    small, large = map(median, zip(*rounds, strict=True))
    print(f"{title}, an edit: {small:.1f} ms at 50 specs, {large:.1f} ms at 500, ratio {large / small:.2f}")
    return large


def main(folder):
    roots = {count: folder / str(count) for count in (50, 500)}
    for count, root in roots.items():
        write_project(root, count)
    original = (roots[500] / PATH).read_text()
    texts = [original.replace("deps:\n", f"deps:\n  added_{number}: string\n") for number in range(ROUNDS)]
    analyses = {count: Analysis(root) for count, root in roots.items()}
    for count, analysis in analyses.items():
        print(f"Playground, first answer, {count} specs: {milliseconds(answer, analysis, original):.0f} ms")
    rounds = [[milliseconds(answer, analysis, text) for analysis in analyses.values()] for text in texts]
    in_playground = compared("Playground", rounds)
    print(f"Look for changes on disk, 500 specs: {median(milliseconds(analyses[500].refresh) for _ in texts):.1f} ms")
    in_server = through_the_server(roots, original, texts)

    build, builds = [AGENTC, "build", "--no-typecheck"], []
    cpu(build, roots[500], os.environ)
    for text in texts[:BUILDS]:
        (roots[500] / PATH).write_text(text)
        builds.append(cpu(build, roots[500], os.environ) * 1000)
    print(f"Build after the edit, 500 specs: {median(builds):.0f} ms")
    print(f"Edit / build: playground {in_playground / median(builds):.3f}, server {in_server / median(builds):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
