"""When datamodel-code-generator is loaded."""

import subprocess
import sys

import pytest

from support.project import MAIN


@pytest.mark.parametrize("spec", ["output: {a: string}", "output_schema: {properties: {a: {type: string}}}"])
def test_only_a_schema_waits_for_the_model_generator(spec, scratch):
    scratch.spec("a", spec)
    command = [sys.executable, "-X", "importtime", "-c", MAIN, "build", "--no-typecheck"]
    done = subprocess.run(command, cwd=scratch.root, capture_output=True, text=True, check=True)
    assert ("datamodel_code_generator" in done.stderr) == ("output_schema" in spec)
