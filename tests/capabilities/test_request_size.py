"""The sizes that docs/reference/capabilities.md gives."""

import json
import subprocess
import sys

import pytest

from support.examples import ROOT


@pytest.mark.slow
def test_300_deferred_tools_make_a_small_first_request_and_are_all_found():
    done = subprocess.run([sys.executable, ROOT / "benchmarks/deferred_tools.py"], capture_output=True, check=True)
    measured = json.loads(done.stdout)
    assert measured["found"] == measured["tools"] == 300
    for model, (deferred, visible) in measured["bytes"].items():
        assert 0 < deferred < visible / 20 or model.startswith("anthropic"), model
