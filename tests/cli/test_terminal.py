"""`agentc run` and `agentc chat`, at a terminal and in a pipe."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from support.model_server import ModelServer, chat_reply, chat_stream, error_reply, tool_call
from support.project import MAIN

HOSTILE = "Hi \x1b]0;owned\x07\x9b2J"
SHOWN = "Hi \\u001b]0;owned\\u0007\\u009b2J"
TOOL = "tools:\n  wait: {description: Wait., params: {seconds: number}, python: 'tools:wait'}\n"
WAIT = "import asyncio\nasync def wait(seconds):\n    await asyncio.sleep(seconds)\n    return 'waited'\n"


@pytest.fixture
def server(monkeypatch, scratch):
    scratch.spec("a", TOOL)
    scratch.write("tools.py", WAIT)
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


class Terminal:
    def __init__(self, descriptor):
        self.descriptor, self.seen = descriptor, b""

    def read(self, until=None):
        """What was written since the last call, up to this text or the end."""
        with suppress(OSError):
            while (until is None or until.encode() not in self.seen) and (chunk := os.read(self.descriptor, 4096)):
                self.seen += chunk
        found, self.seen = self.seen.decode(errors="replace"), b""
        assert until is None or until in found
        return found

    def type(self, text):
        os.write(self.descriptor, text.encode())


@contextmanager
def at_terminal(scratch, *arguments):
    """The process, its stdin and stderr, and its stdout."""
    pty = pytest.importorskip("pty")
    (screen, screen_end), (out, out_end) = pty.openpty(), pty.openpty()
    code = f"import signal; signal.signal(2, signal.default_int_handler); {MAIN}"
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "20", "LINES": "4"}
    ends = {"stdin": screen_end, "stderr": screen_end, "stdout": out_end}
    with subprocess.Popen(
        [sys.executable, "-c", code, *arguments], cwd=scratch.root, env=environment, **ends
    ) as process:
        os.close(screen_end)
        os.close(out_end)
        try:
            yield process, Terminal(screen), Terminal(out)
        finally:
            process.kill()
            os.close(screen)
            os.close(out)


def said(server):
    return [message["content"] for message in server.requests[-1].json["messages"]]


def test_a_run_shows_its_progress_and_no_escapes_of_the_model(scratch, server):
    calls = [tool_call("wait", {"seconds": 0})]
    server.script(chat_stream("One moment. " * 9, tool_calls=calls), chat_stream(HOSTILE))
    with at_terminal(scratch, "run", "a", "Hello") as (process, screen, out):
        progress, result = screen.read(), out.read()
        assert process.wait() == 0, progress
    assert result == f"{SHOWN}\r\n"
    assert re.search(r"One moment.*call wait .*wait: waited.*Hi .*requests: 2, tool calls: 1", progress, re.S)
    assert not re.search(r"\x1b\]|[\x07\x9b]", progress)
    assert set(re.findall(r"\x1b\[(\d+)A", progress)) <= {"1", "2"}


def test_progress_reads_no_text_as_markup(scratch, server):
    marked = "[/b]:cat:[red]"
    server.script(chat_stream(marked, tool_calls=[tool_call("wait", {"seconds": marked})]), chat_stream("Done."))
    with at_terminal(scratch, "run", "a", "Hello") as (process, screen, _):
        progress = screen.read()
        assert process.wait() == 0, progress
    assert marked in progress.partition("call wait")[0]
    assert f'"{marked}"' in progress


def test_a_batch_counts_its_rows(scratch, server):
    scratch.write("in.jsonl", '{"prompt": "One"}\n{"prompt": "Two"}\n')
    server.script(chat_reply("1"), chat_reply("2"))
    with at_terminal(scratch, "batch", "a", "in.jsonl", "-o", "out.jsonl") as (process, screen, _):
        assert ("2/2" in screen.read(), process.wait()) == (True, 0)


def test_an_interrupted_turn_stays_in_the_conversation(scratch, server):
    calls = [tool_call("wait", {"seconds": 0}, "c1"), tool_call("wait", {"seconds": 60}, "c2")]
    server.script(chat_stream(tool_calls=calls), chat_stream("Fine."))
    with at_terminal(scratch, "chat", "a") as (process, screen, out):
        screen.type("First\n")
        screen.read("wait: waited")
        process.send_signal(signal.SIGINT)
        screen.read("Stopped.")
        screen.type("Second\n\x04")
        screen.read()
        assert (process.wait(), out.read()) == (0, "Fine.\r\n")
    first, _, finished, interrupted, second = said(server)
    assert (first, finished, second) == ("First", "waited", "Second")
    assert "interrupted" in interrupted


def test_a_failed_turn_stays_in_the_conversation(scratch, server):
    server.script(chat_reply("One"), error_reply(400, "No \x1b]0;x"), chat_reply("Three"))
    result = scratch.agentc("chat", "a", input="\ufeffFirst\r\n\r\nSecond\nThird")
    assert (result.exit_code, result.stdout) == (1, "One\nThree\n")
    assert "400" in result.stderr
    assert "\x1b" not in result.stderr
    assert re.fullmatch(r"First One Second\s+Third", " ".join(said(server)))


def test_a_chat_goes_on_in_text_after_an_input_and_past_a_refusal(scratch, server):
    checks = "input_checks: [{assert: input.id > 0, message: No such ticket.}]"
    scratch.spec("b", f"input: {{id: integer}}\nprompt: Ticket {{{{ input.id }}}}\n{checks}")
    server.script(chat_reply("One"), chat_reply("Two"))
    result = scratch.agentc("chat", "b", input='{"id": 0}\nToo soon\n{"id": 7}\n{"id": oops\nWhy?')
    assert (result.stdout, result.stderr.count("Error: ")) == ("One\nTwo\n", 3)
    assert "Error: No such ticket." in result.stderr
    assert said(server) == ["Ticket 7", "One", "Why?"]


def test_a_pipe_gets_the_exact_text_unstreamed(scratch, server):
    server.script(chat_reply("\x1b[31mred"))
    result = scratch.agentc("run", "a", "Hello")
    assert (result.stdout, result.stderr) == ("\x1b[31mred\n", "")
    assert not server.requests[0].json.get("stream")


def test_a_failed_json_run_prints_what_it_had(scratch, server):
    server.script(chat_reply(tool_calls=[tool_call("wait", {"seconds": 0})]), error_reply(400))
    result = scratch.agentc("run", "a", "Hello", "--json")
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["error"]["type"], printed["usage"]["tool_calls"]) == (1, "ModelHTTPError", 1)
    assert len(printed["messages"]["messages"]) == 3
