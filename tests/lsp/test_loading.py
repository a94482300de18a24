"""The server's libraries are slow to import."""

import subprocess
import sys


def test_no_other_command_loads_pygls():
    code = "import sys, agentc_commands.cli, agentc_compiler.analysis; print({'pygls', 'lsprotocol'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
