"""Does what a page of the manual tells its reader to do. docs/contributing/working.md says what each block means."""

import os
import pty
import re
import shlex
import signal
import subprocess
import sys
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path

import xlsxwriter
from python_calamine import CalamineWorkbook

from support.documents import pdf
from support.examples import ROOT
from support.project import MAIN

PART = re.compile(
    r"^(?P<heading>#+ [^\n]+)$|^(?:<!-- (?P<note>[^\n]+) -->\n+)?"
    r"(?:```(?P<language>\w+)\n(?P<text>.*?)^```$|(?P<table>(?:\|[^\n]*\n)+))",
    re.M | re.S,
)
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
ONLY_IN_EXTRA = {"durable": ["dbos"], "mcp": ["mcp"], "search": ["tantivy", "pypdfium2", "docx"], "sql": ["psycopg"]}
# The tests' own Python stands in for the reader's, and a server on loopback for Ollama.
SETTING_UP = ("python3 -m venv", "python3 --version", "source .venv", "ollama ")
PAUSED = 3


class Reader:
    """`own` maps what a reader replaces in a command, such as an address, to the value that the test has for it."""

    def __init__(self, page, home, **variables):
        self.folder, self.own, self.served = home, {}, None
        self._bin = home / "bin"
        self._bin.mkdir()
        self._variables = os.environ | variables | {"PATH": f"{self._bin}{os.pathsep}{os.environ['PATH']}"}
        self._running = ExitStack()
        self.open(page)

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self._running.close()

    def open(self, page):
        self._page = ROOT / page
        self._parts = PART.finditer(self._page.read_text("utf-8"))
        self.printed = self._mistake = None

    def follow(self, until=None):
        """Carries on to the heading `until`, or to the end of the page."""
        for part in self._parts:
            if until and (part["heading"] or "").lstrip("# ") == until:
                return
            self._do(part["language"], (part["note"] or "").split(), part["text"] or part["table"])
        assert until is None, f"The page has no heading '{until}'."

    def restart_server(self):
        self._running.close()
        self._serve()

    def sheet(self, path):
        with CalamineWorkbook.from_path(self.folder / path) as book:
            headings, *rows = book.get_sheet_by_index(0).to_python()
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def _do(self, language, note, text):
        match language, note:
            case "sh", [] | ["answer", _]:
                self.printed = "".join(self._type(line, *note[1:]) for line in text.replace("\\\n", "").splitlines())
                if self._mistake:
                    self._write(*self._mistake)
                    self._mistake = None
            case "text" | "json", []:
                self._compare(text)
            case "text", [path] if path.endswith(".pdf"):
                self._write(path, pdf(text.splitlines()))
            case "diff", ["change", path]:
                self._change(path, text)
            case "diff", ["mistake", "in", path]:
                self._mistake = path, self._change(path, text)
            case "yml", ["add", "to", path]:
                self._write(path, (self.folder / path).read_bytes() + b"\n" + text.encode())
            case None, ["result", path]:
                headings, *rows = _cells(text)
                assert [[_shown(row[heading]) for heading in headings] for row in self.sheet(path)] == rows
            case None, [path]:
                with xlsxwriter.Workbook(self.folder / path) as book:
                    sheet = book.add_worksheet()
                    for number, row in enumerate(_cells(text)):
                        sheet.write_row(number, 0, row)
            case (None, []) | (_, ["not", "run"]):
                pass
            case _, [path]:
                self._write(path, text.encode())
            case _:
                named = re.match(r"# (\S+)\n", text)
                assert named, f"A reader would not know what to do with:\n{text}"
                self._write(named[1], text.encode())

    def _write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)

    def _change(self, path, diff):
        lines, before = diff.splitlines(keepends=True), (self.folder / path).read_bytes()
        old, new = ("".join(line[1:] for line in lines if line[0] != other).encode() for other in "+-")
        assert before.count(old) == 1
        self._write(path, before.replace(old, new))
        return before

    def _compare(self, shown):
        """An ellipsis stands for what differs from run to run."""
        printed, self.printed = self.printed.strip() + "\n", None
        if re.fullmatch(".*".join(map(re.escape, re.split("… *", shown))), printed):
            return
        assert os.environ.get("UPDATE_GOLDEN"), f"The page shows:\n{shown}\nThe command printed:\n{printed}"
        self._page.write_text(self._page.read_text("utf-8").replace(f"\n{shown}```", f"\n{printed}```", 1), "utf-8")

    def _type(self, line, answer=None):
        for shown, own in self.own.items():
            line = line.replace(shown, own)
        line = re.sub(r"-[0-9a-f]{8}\.paused\.json", "-*.paused.json", line)
        match shlex.split(line, comments=True):
            case _ if line.startswith(SETTING_UP):
                pass
            case ["pip", "install", source]:
                self._install(re.fullmatch(r"/path/to/agentc(?:\[(.+)\])?", source)[1])
            case ["cd", name]:
                self.folder /= name
            case ["export", setting]:
                self._variables.update([setting.split("=", 1)])
            case ["agentc", "serve"]:
                self._serve()
            case _:
                status, printed = self._run(line) if answer is None else self._run_at_terminal(line, answer)
                assert status in ((1,) if self._mistake else (0, PAUSED)), f"{line}\n{printed}"
                return printed
        return ""

    def _install(self, names):
        """Makes an `agentc` command that cannot import the extras that the page leaves out."""
        extras = set(names.split(",") if names else ())
        assert extras <= EXTRAS.keys()
        absent = [module for extra, modules in ONLY_IN_EXTRA.items() if extra not in extras for module in modules]
        program = f"import sys; sys.modules.update(dict.fromkeys({absent})); sys.argv[0] = 'agentc'; {MAIN}"
        command = Path(self._bin, "agentc")
        command.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", "-c", program])} "$@"\n')
        command.chmod(0o755)

    def _start(self, line, **streams):
        return subprocess.Popen(["sh", "-c", line], cwd=self.folder, env=self._variables, text=True, **streams)

    def _run(self, line):
        with self._start(line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            printed = process.stdout.read()
        return process.returncode, printed

    def _run_at_terminal(self, line, answer):
        """The answer is typed once the command shows its prompt, which ends in a colon."""
        screen, terminal = pty.openpty()
        with self._start(line, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE) as process:
            os.close(terminal)
            shown = b""
            with os.fdopen(screen, "r+b", buffering=0) as keyboard, suppress(OSError):
                while more := keyboard.read(4096):
                    shown += more
                    if answer and shown.endswith((b": ", b":")):
                        keyboard.write(f"{answer}\n".encode())
                        answer = None
            printed = re.sub(r"\x1b\[[0-9;?]*\w|\r", "", shown.decode()) + process.stdout.read()
        return process.returncode, printed

    def _serve(self):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        server = self._running.enter_context(self._start("exec agentc serve --port 0", **streams))
        self._running.callback(server.communicate)
        self._running.callback(server.send_signal, signal.SIGINT)
        printed = ""
        while not (address := re.search(r"127\.0\.0\.1:\d+", printed)):
            printed += (line := server.stdout.readline())
            assert line, printed
        self.served = f"http://{address[0]}"
        self.own["localhost:8000"] = address[0]


def _cells(table):
    headings, _, *rows = table.splitlines()
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in (headings, *rows)]


def _shown(cell):
    """As a spreadsheet shows it."""
    return str(cell).upper() if isinstance(cell, bool) else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
