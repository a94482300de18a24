"""A scratch project, driven through the command line."""

import importlib
import json
import sys
from contextlib import chdir, contextmanager
from textwrap import dedent

from click.testing import CliRunner

from agentc_commands.cli import main

MAIN = "from agentc_commands.cli import main; main()"
AGENTC = [sys.executable, "-c", MAIN]
"""The command, for a process of its own."""
MODEL = "model: openai-chat:stub\n"


class _AtTerminal(CliRunner):
    """Input and stderr seem to be a terminal's."""

    @contextmanager
    def isolation(self, *args, **kwargs):
        with super().isolation(*args, **kwargs) as streams:
            sys.stdin.isatty = sys.stderr.isatty = lambda: True
            yield streams


class Scratch:
    def __init__(self, root):
        self.root = root

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return file

    def spec(self, name, text):
        """Writes a spec, with a model on its last line unless it names one or has no use for one."""
        text = dedent(text).strip("\n") + "\n"
        keys = {line.partition(":")[0] for line in text.splitlines()}
        needs_model = "model" not in keys and ("steps" not in keys or "agents" in keys)
        return self.write(f"specs/{name}.yaml", text + MODEL * needs_model)

    def agentc(self, *args, input=None, terminal=False):
        with chdir(self.root), self._imports():
            return (_AtTerminal if terminal else CliRunner)().invoke(main, args, input=input, catch_exceptions=False)

    def build(self, typecheck=False):
        result = self.agentc("build", "--format", "json", *([] if typecheck else ["--no-typecheck"]))
        return json.loads(result.stdout)

    def load(self, module):
        """Imports from this project, which stays importable until `close` or another project's `load`."""
        if _active != [self]:
            close()
            _active.append(self)
            sys.path.insert(0, str(self.root))
            _forget(self.root)
        importlib.invalidate_caches()
        return importlib.import_module(module)

    def agent(self, text, name="example"):
        """Builds one spec, which must be free of mistakes, and imports its module."""
        self.spec(name, text)
        assert self.build() == []
        for module in (f"generated.{name}", f"generated.{name}._schemas"):
            sys.modules.pop(module, None)
        return self.load(f"generated.{name}")

    @contextmanager
    def _imports(self):
        """A command starts with nothing imported, as it would in a process of its own."""
        path, hidden = list(sys.path), _forget(self.root)
        try:
            yield
        finally:
            _forget(self.root)
            sys.modules.update(hidden)
            sys.path[:] = path


_active = []


def close():
    while _active:
        root = _active.pop().root
        _forget(root)
        if str(root) in sys.path:
            sys.path.remove(str(root))


def _forget(root):
    names = {"generated", *(entry.stem for entry in root.iterdir())}
    found = [name for name in sys.modules if name.partition(".")[0] in names and not name.startswith("tests")]
    return {name: sys.modules.pop(name) for name in found}
