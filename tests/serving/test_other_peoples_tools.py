"""A generated TypeScript client, and schemathesis."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from serving.shop import TOKEN, Shop

pytestmark = pytest.mark.slow

TSC = ["node_modules/.bin/tsc", "--strict", "--module", "nodenext", "--target", "es2022"]
MISTAKES = {
    'amount: "19.90"': 'amout: "19.90"',
    'currency: "EUR"': 'currency: "GBP"',
    "invoice.output.price;": "invoice.output.cost;",
    'customer: "Ann"': 'token: "mine"',
}


def run(folder, *command, **environment):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 600}
    return subprocess.run(command, cwd=folder, env=os.environ | environment, **options)


def output_of(folder, *command, **environment):
    result = run(folder, *command, **environment)
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_a_generated_typescript_client(project, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("typescript"), tmp_path / "client")
    output_of(folder, "npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
    (folder / "openapi.json").write_text(project.agentc("serve", "--openapi").stdout, "utf-8")
    generator = "node_modules/.bin/openapi-typescript"
    output_of(folder, generator, "openapi.json", "-o", "agents.ts", "--default-non-nullable=false")
    output_of(folder, *TSC, "client.ts")
    with Shop(project, store="sqlite", token=TOKEN) as shop:
        printed = output_of(folder, "node", "client.js", URL=shop.url, TOKEN=TOKEN)
    assert json.loads(printed) == {"price": "19.90", "part": "1.50", "team": "legal", "refund": "completed"}

    source = (folder / "client.ts").read_text()
    for number, (right, wrong) in enumerate(MISTAKES.items()):
        (folder / f"wrong{number}.ts").write_text(source.replace(right, wrong))
    errors = run(folder, *TSC, "--noEmit", *(f"wrong{number}.ts" for number in range(len(MISTAKES)))).stdout
    assert [f"wrong{number}.ts(" in errors for number in range(len(MISTAKES))] == [True] * len(MISTAKES), errors


@pytest.fixture(scope="module")
def schemathesis(tmp_path_factory):
    """In an environment of its own, because it needs an older jsonschema-rs than agentc does."""
    folder = tmp_path_factory.mktemp("schemathesis")
    output_of(folder, sys.executable, "-m", "venv", ".")
    output_of(folder, folder / "bin/pip", "install", "schemathesis==4.32.5")
    return folder / "bin/schemathesis"


@pytest.mark.parametrize("store", ["memory", "sqlite"])
def test_schemathesis_finds_nothing(schemathesis, project, tmp_path, store):
    with Shop(project, "refund", "invoice", "outline", store=store, token=TOKEN) as shop:
        output_of(
            tmp_path,
            schemathesis,
            *("run", f"{shop.url}/openapi.json", "--header", f"Authorization: Bearer {TOKEN}"),
            *("--seed", "1", "--max-examples", "15", "--generation-database", "none", "--checks", "all"),
            # A history's messages and a file's content have rules that the document does not spell out.
            *("--exclude-checks", "positive_data_acceptance"),
        )
        assert shop.model.requests
    assert "Traceback" not in shop.log
