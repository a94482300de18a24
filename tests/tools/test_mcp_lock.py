"""`agentc lock`, and what a build makes of the file."""

import json
import subprocess
import sys

import pytest

from support.mcp_projects import REMOTE, STDIO, allow_the_shop, lock
from support.mcp_server import over_http, takes
from support.project import MAIN


@pytest.fixture
def server(monkeypatch):
    with over_http() as running:
        monkeypatch.setenv("SHOP_URL", running.url)
        monkeypatch.setenv("SHOP_TOKEN", "token-of-ada")
        yield running


def codes(scratch):
    return [found["code"] for found in scratch.build()]


def text_of_lock(scratch):
    return (scratch.root / "agentc.lock").read_text("utf-8")


def test_a_build_needs_the_lock_and_not_the_server(scratch, server):
    scratch.spec("example", REMOTE)
    assert codes(scratch) == ["not-locked"]
    assert server.requests == 0
    lock(scratch)
    requests = server.requests
    assert codes(scratch) == []
    assert server.requests == requests

    scratch.spec("example", REMOTE.replace("/mcp", "/v2"))
    [stale] = scratch.build()
    assert stale["code"] == "not-locked"
    assert "has changed" in stale["message"]


def test_the_file_is_reproducible_and_holds_no_secret(scratch, server, monkeypatch):
    scratch.spec("example", REMOTE)
    scratch.spec("second", REMOTE)
    server.changes["add"] = {"inputSchema": takes(a={}, b={}), "description": "For token-of-ada.\u202e"}
    lock(scratch)
    first = text_of_lock(scratch)
    assert "token-of-ada" not in first
    assert server.url not in first
    assert "\\u202e" in first
    [record] = json.loads(first)["servers"]
    assert list(record["tools"]) == ["act", "add", "pay", "whoami"]
    assert [use["file"] for use in record["used_by"]] == ["specs/example.yaml", "specs/second.yaml"]

    monkeypatch.setenv("SHOP_TOKEN", "token-of-bob")
    server.changes["add"] = {"inputSchema": takes(b={}, a={}), "description": "For token-of-bob.\u202e"}
    lock(scratch)
    assert text_of_lock(scratch) == first


def test_a_schema_that_holds_a_secret_is_not_recorded(scratch, server):
    server.changes["act"] = {"inputSchema": takes(key={"default": "token-of-ada"})}
    scratch.spec("example", REMOTE)
    result = scratch.agentc("lock")
    assert (result.exit_code, "'act'" in result.output, "token-of-ada" in result.output) == (1, True, False)
    assert not (scratch.root / "agentc.lock").exists()


def test_check_reports_drift_and_writes_nothing(scratch, server):
    scratch.spec("example", REMOTE)
    lock(scratch)
    scratch.write("agentc.lock", b"\xef\xbb\xbf" + text_of_lock(scratch).replace("\n", "\r\n").encode())
    before = text_of_lock(scratch)
    lock(scratch, "--check")

    server.changes |= {"act": None, "new": {"inputSchema": takes()}, "pay": {"inputSchema": takes()}}
    server.changes["whoami"] = {"inputSchema": takes(), "description": "Other words."}
    result = scratch.agentc("lock", "--check")
    assert result.exit_code == 1
    for change in ("'act' is gone", "'new' is new", "'pay' has another schema", "'whoami' is described differently"):
        assert change in result.output
    assert text_of_lock(scratch) == before


def test_a_server_that_fails_keeps_its_record_and_a_removed_toolset_loses_it(scratch, server, monkeypatch):
    scratch.spec("example", REMOTE)
    lock(scratch)
    before = text_of_lock(scratch)
    monkeypatch.setenv("SHOP_TOKEN", "wrong")
    result = scratch.agentc("lock")
    assert (result.exit_code, text_of_lock(scratch)) == (1, before)
    assert "HTTP status 401" in result.output

    scratch.spec("example", "instructions: Help.")
    assert scratch.agentc("lock", "--check").exit_code == 1
    lock(scratch)
    assert not (scratch.root / "agentc.lock").exists()


def test_only_the_deps_of_the_settings_are_needed(scratch, server, monkeypatch):
    others = "deps:\n  customer: string\n  pool: {python: 'absent:Pool'}\n"
    scratch.spec("example", REMOTE.replace("deps:\n", others))
    monkeypatch.delenv("SHOP_URL")
    result = scratch.agentc("lock")
    assert result.exit_code == 1
    assert "SHOP_URL" in result.output
    assert "customer" not in result.output
    lock(scratch, "--deps", json.dumps({"url": server.url}))
    assert scratch.agentc("lock", "--deps", "{oops").exit_code == 2


def test_a_shared_toolset_takes_the_deps_of_an_agent(scratch, server):
    deps, toolsets = REMOTE.split("toolsets:")
    scratch.write("specs/_shop.yaml", f"deps: {{url: url, token: secret}}\ntoolsets:{toolsets}")
    scratch.spec("example", f"imports: _shop.yaml\n{deps}")
    lock(scratch)
    assert "specs/_shop.yaml" in text_of_lock(scratch)
    assert codes(scratch) == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("include: [whoamy]", "did you mean 'whoami'"),
        ("tools: {pay: {approval: args.amont > 100}}", "did you mean 'amount'"),
        ("tools: {act: {checks: [{assert: 'calls.pay[0].result.payd > 1', message: No.}]}}", "did you mean 'paid'"),
    ],
)
def test_options_are_held_to_the_recorded_schemas(scratch, server, options, complaint):
    scratch.spec("example", f"{REMOTE}    {options}")
    lock(scratch)
    [found] = scratch.build()
    assert complaint in found["help"]


def test_a_callers_input_cannot_choose_the_server(scratch, server):
    scratch.spec("shop", REMOTE)
    caller = "input: {url: url}\nprompt: '{{ input }}'\ntools:\n  ask: {description: Ask., agent: shop"
    scratch.spec("caller", caller + "}")
    lock(scratch)
    assert codes(scratch) == []
    scratch.spec("caller", caller + ", deps: {url: input.url}}")
    assert codes(scratch) == ["model-chooses-host"]


def test_a_tool_that_cannot_be_checked_is_named_and_can_be_left_out(scratch, server):
    scratch.write("private.json", '{"type": "string"}')
    server.changes["peek"] = {"inputSchema": takes(a={"$ref": "private.json"})}
    server.changes["odd"] = {"inputSchema": takes(), "outputSchema": takes(a={"$ref": "#/nowhere"})}
    scratch.spec("example", REMOTE)
    lock(scratch)
    [found] = scratch.build()
    assert (found["code"], found["file"]) == ("unusable-mcp-tool", "specs/example.yaml")
    assert "'peek'" in found["message"]
    scratch.spec("example", f"{REMOTE}    exclude: peek")
    assert codes(scratch) == []


@pytest.mark.parametrize("damage", ["<<<<<<< ours\n", "[]", '{"version": 2}', '{"version": 1, "servers": [{}]}'])
def test_a_damaged_file_is_reported_and_written_again(scratch, server, damage):
    scratch.spec("example", REMOTE)
    scratch.write("agentc.lock", damage)
    assert codes(scratch) == ["invalid-lock"]
    assert scratch.agentc("lock", "--check").exit_code == 1
    lock(scratch)
    assert codes(scratch) == []


def test_a_list_too_large_to_read_again_is_not_written(scratch, server):
    server.changes["act"] = {"inputSchema": takes(), "description": "x" * 1_100_000}
    scratch.spec("example", REMOTE)
    assert scratch.agentc("lock").exit_code == 1
    assert not (scratch.root / "agentc.lock").exists()


def test_a_command_has_to_be_allowed_before_anything_starts(scratch):
    scratch.spec("example", STDIO)
    result = scratch.agentc("lock")
    assert result.exit_code == 1
    assert "does not allow this command" in result.output
    assert not (scratch.root / "started").exists()

    allow_the_shop(scratch)
    lock(scratch, "--deps", '{"token": "token-of-ada"}')
    assert (scratch.root / "started").exists()
    assert codes(scratch) == []
    scratch.write("agentc.toml", "")
    assert codes(scratch) == ["not-allowed"]


@pytest.mark.parametrize("policy", ["hosts = ['shop.example']", "env = ['SHOP_URL']"])
def test_the_rest_of_the_policy_holds_too(scratch, server, policy):
    scratch.write("agentc.toml", f"[policy]\n{policy}")
    scratch.spec("example", REMOTE.replace("{{ deps.url }}", server.url))
    result = scratch.agentc("lock")
    assert (result.exit_code, server.requests) == (1, 0)
    assert "does not allow" in result.output


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("{}", "does not say where the server is"),
        ("{command: npx -y shop}", "one program"),
        ("{command: shop, args: ['{{ deps.name }}']}", "fixed text"),
        ("{command: shop, env: {A B: c}}", "cannot be the name"),
        ("{command: shop, env: {A: '${TOKEN}'}}", "nothing fills in"),
        ("{command: shop, env: {A: [b]}}", "takes text"),
        ("{command: shop, env: {A: '{{ run.step }}'}}", "cannot use 'run'"),
        ("{url: 'http://127.0.0.1:9/{{ run.step }}'}", "cannot use 'run'"),
        ("{command: shop, env: {A: '{{ deps.name }}'}}", "name"),
    ],
)
def test_mistakes_in_the_settings(scratch, settings, complaint):
    scratch.write("agentc.toml", "[policy]\ncommands = ['A=* shop *']")
    scratch.spec("example", f"toolsets:\n  shop:\n    mcp: {settings}")
    result = scratch.agentc("lock", "--format", "json")
    [found] = json.loads(result.stdout)
    assert (result.exit_code, found["line"]) == (1, 3)
    assert complaint in found["message"]


def test_a_missing_sdk_gets_one_line(scratch, server):
    scratch.spec("example", REMOTE)
    lock(scratch)

    def without_sdk(*arguments):
        command = [sys.executable, "-c", f"import sys; sys.modules['mcp'] = None; {MAIN}", *arguments]
        return subprocess.run(command, cwd=scratch.root, capture_output=True, text=True)

    assert without_sdk("build", "--no-typecheck", "--format", "json").stdout.strip() == "[]"
    for command in (["lock"], ["run", "example", "Hello."]):
        result = without_sdk(*command)
        [line] = (result.stdout + result.stderr).splitlines()
        assert result.returncode == 1
        assert "pip install '/path/to/agentc[mcp]'" in line
