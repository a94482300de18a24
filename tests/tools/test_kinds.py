"""What holds for every kind of tool and toolset."""

import subprocess
import sys

import pytest

from agentc_compiler.check.tools.kind import check_module
from agentc_compiler.tool_kinds.registry import TOOL_KINDS, TOOLSET_KINDS

BUILD = """
import sys
from agentc_commands.cli import main

try:
    main(["build", "--no-typecheck"])
finally:
    print(*sys.modules)
"""


@pytest.mark.parametrize("kind", [*TOOL_KINDS, *TOOLSET_KINDS], ids=lambda kind: kind.kind())
def test_a_registered_kind_is_complete(kind):
    assert kind.example.startswith(kind.kind())
    assert callable(getattr(check_module(kind), "CHECK_TOOL" if kind in TOOL_KINDS else "CHECK_TOOLSET"))


def test_a_build_imports_only_the_checks_of_the_kinds_that_it_uses(scratch):
    scratch.spec("asker", "tools: {ask: {description: Ask., external: true}}")
    done = subprocess.run([sys.executable, "-c", BUILD], cwd=scratch.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = [name for name in done.stdout.split() if ".tool_kinds." in name and name.endswith(".check")]
    assert loaded == ["agentc_compiler.tool_kinds.external.check"]
