import json
import sqlite3
import threading
from contextlib import closing

import pytest

from support.model_server import Reply, chat_reply, error_reply, refusing_url, tool_call

SHOP = """
deps:
  team: string
  shop: url
  token: {type: secret, env: SHOP_TOKEN}
instructions: You work for {{ deps.team }}.
tools:
  pay:
    description: Pay.
    returns: string
    approval: deps.team == "careful"
    http:
      url: "{{ deps.shop }}/pay"
      headers: {Authorization: "Bearer {{ deps.token }}"}
"""
TOKEN = "sk-very-secret-value"


def prompt_of(request):
    return next(message["content"] for message in request.json["messages"] if message["role"] == "user")


def paying(request):
    if request.path == "/pay":
        return Reply(json.dumps(f"Paid with {request.headers['authorization']}"))
    last = request.json["messages"][-1]
    return chat_reply(last["content"]) if last["role"] == "tool" else chat_reply(tool_calls=[tool_call("pay")])


@pytest.fixture
def shop(project, server):
    project.spec(SHOP)
    server.answer = paying
    return ["--deps", json.dumps({"team": "sales", "shop": server.url, "token": TOKEN})]


def test_the_advice_to_retry_warns_of_calls_that_were_made(project, server, shop):
    project.jsonl("a")
    server.answer = lambda request: Reply("Oops.", 500) if request.path == "/pay" else paying(request)
    assert "may call their tools again" in project.batch(*shop).stdout
    server.answer = lambda request: error_reply(400)
    advice = project.batch(*shop, output="other.jsonl").stdout
    assert "--retry-failed" in advice and "tools again" not in advice


def test_rows_keep_their_order_and_a_slow_one_holds_up_no_other(project, server):
    last_was_asked, waited = threading.Event(), []

    def answer(request):
        if prompt_of(request) == "0":
            waited.append(last_was_asked.wait(30))
        if prompt_of(request) == "59":
            last_was_asked.set()
        return server.echo(request)

    server.answer = answer
    project.jsonl(*({"id": n, "prompt": str(n)} for n in range(60)))
    result = project.batch("--concurrency", "2")
    assert (result.exit_code, waited, server.connections) == (0, [True], 2)
    assert [(row["given"]["id"], row["output"]) for row in project.results()] == [(n, str(n)) for n in range(60)]
    assert "Requests: 60, tool calls: 0, tokens in: 600, tokens out: 300" in result.stdout


def test_a_bad_row_gets_an_error_and_the_rest_run(project):
    deep = '{"prompt": "x", "y": ' + "[" * 400 + "]" * 400 + "}"
    lines = ['\ufeff{"prompt": "a"}', "", "{oops", "[1]", '{"input": {}}', '{"prompt": " "}', deep, '{"prompt": "b"}']
    project.write("in.jsonl", "\r\n".join(lines).encode())
    assert project.batch().exit_code == 1
    assert (project.results("line"), project.results("output")) == ([1, *range(3, 9)], ["a", *[None] * 5, "b"])
    reasons = ["Line 3: Invalid JSON", "is an object", "takes text", "is empty", "nested"]
    assert all(reason in error for reason, error in zip(reasons, project.results("error")[1:6], strict=True))


def test_a_refused_row_gets_the_checks_message(project):
    project.spec("input_checks: [{assert: prompt != 'b', message: Not b.}]")
    project.jsonl("a", "b", "c")
    assert project.batch().exit_code == 1
    assert project.results("output") == ["a", None, "c"]
    assert "Not b." in project.results("error")[1]


def test_a_rows_deps_go_over_the_shared_ones_with_every_digit(project, server):
    project.spec("deps: {team: string, limit: decimal}\ninstructions: '{{ deps.team }} {{ deps.limit }}'")
    project.write("in.jsonl", '{"prompt": "a"}\n{"prompt": "b", "deps": {"limit": 0.12345678901234567890}}')
    assert project.batch("--deps", '{"team": "x", "limit": 1.50}', "--concurrency", "1").exit_code == 0
    assert [each.json["messages"][0]["content"] for each in server.requests] == ["x 1.50", "x 0.12345678901234567890"]


def test_a_finished_batch_sends_nothing_and_can_write_its_output_again(project, server):
    project.jsonl("a", "b", "c")
    project.batch()
    output = project.root / "out.jsonl"
    whole = output.read_bytes()
    for length in (len(whole), len(whole) // 2, 0):
        output.write_bytes(whole[:length])
        result = project.batch()
        assert (result.exit_code, output.read_bytes(), len(server.requests)) == (0, whole, 3)
        assert "done earlier: 3\nRequests: 3," in result.stdout
    project.spec("instructions: New.")
    assert "The spec has changed" in project.batch().stderr


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (("in.jsonl", '{"prompt": "b"}'), [], "the file has changed"),
        (None, ["--model", "openai-chat:other"], "another --model"),
        (None, ["--deps", '{"team": "y"}'], "other --deps"),
        (("out.jsonl", "My notes"), [], "did not write"),
    ],
)
def test_a_rerun_that_is_another_batch_is_refused(project, server, change, options, reason):
    project.spec("deps: {team: optional string}\ninstructions: '{{ deps.team or \"x\" }}'")
    project.jsonl("a")
    project.batch()
    if change:
        project.write(*change)
    before = project.stored()
    result = project.batch(*options)
    assert (result.exit_code, project.stored(), len(server.requests)) == (1, before, 1)
    assert reason in result.stderr


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("in.jsonl", "is the input"),
        ("mine.csv", "has no journal"),
        ("new.csv", "Cannot use the journal"),
        ("out.ods", "End it in .csv"),
        ("nowhere/out.csv", "no folder"),
    ],
)
def test_other_files_are_never_written_over(project, server, output, reason):
    project.jsonl("a")
    files = [project.root / "in.jsonl", project.write("mine.csv", "x"), project.write("new.csv.journal", "Notes" * 50)]
    before = [file.read_bytes() for file in files]
    assert reason in project.batch(output=output).stderr
    assert ([file.read_bytes() for file in files], server.requests) == (before, [])


def test_a_journal_from_a_later_version_is_refused(project):
    project.jsonl("a")
    project.batch()
    with closing(sqlite3.connect(project.root / "out.jsonl.journal")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "format version 2" in project.batch().stderr


@pytest.mark.parametrize("fault", ["API key", "cannot be reached", "HTTP 401", "no provider", "20 rows in a row"])
def test_a_fault_of_the_whole_batch_stops_it_and_fails_no_row(project, server, monkeypatch, fault):
    project.jsonl(*map(str, range(60)))
    server.answer = lambda request: error_reply(401 if fault == "HTTP 401" else 400)
    if fault == "API key":
        project.spec(f"model: {{name: 'openai-chat:x', base_url: '{server.base_url}', api_key_env: UNSET_KEY}}")
    with refusing_url() as closed, monkeypatch.context() as patch:
        if fault == "cannot be reached":
            patch.setenv("OPENAI_BASE_URL", closed)
        result = project.batch(*(["--model", "nobody:x"] if fault == "no provider" else []))
    assert (result.exit_code, result.stderr.count("\n"), fault in result.stderr) == (1, 1, True)
    assert len(server.requests) < 30 and not (project.root / "out.jsonl").exists()
    server.answer = server.echo
    assert project.batch("--model", "openai-chat:x").exit_code == 0
    assert project.results("output") == [*map(str, range(60))]


def test_rows_that_the_model_always_refuses_cannot_block_the_batch(project, server):
    project.jsonl(*["bad"] * 25, "good")
    server.answer = lambda request: error_reply(400) if prompt_of(request) == "bad" else server.echo(request)
    assert "has stopped" in project.batch("--concurrency", "1").stderr
    assert "(answered: 1, failed: 25)" in project.batch("--concurrency", "1").stdout
    assert project.results("output") == [*[None] * 25, "good"]


def test_a_missing_env_dep_stops_the_batch(project, server, shop):
    project.jsonl("a")
    result = project.batch("--deps", json.dumps({"shop": server.url}))
    assert (result.exit_code, result.stderr.count("\n"), project.stored()) == (1, 1, b"")
    assert "SHOP_TOKEN" in result.stderr


def test_retry_failed_goes_on_from_the_request_that_failed(project, server, shop):
    def answer(request):
        fails = request.path != "/pay" and prompt_of(request) == "b" and len(request.json["messages"]) > 2
        return error_reply(500) if fails else paying(request)

    project.jsonl("a", "b", "c")
    server.answer = answer
    assert project.batch(*shop).exit_code == 1
    assert "HTTP 500" in project.results("error")[1]
    assert b"Paid with" in project.stored() and TOKEN.encode() not in project.stored()
    server.answer, sent = paying, len(server.requests)
    assert (project.batch(*shop).exit_code, len(server.requests)) == (1, sent)
    result = project.batch(*shop, "--retry-failed")
    assert (result.exit_code, len(server.requests), project.results("error")) == (0, sent + 1, [None] * 3)
    assert "Requests: 6, tool calls: 3," in result.stdout


def test_what_a_failed_try_used_stays_in_the_summary(project, server):
    project.spec("output: {n: integer}")
    project.jsonl("a")
    assert project.batch().exit_code == 1
    server.answer = lambda request: chat_reply(tool_calls=[tool_call("final_result", {"n": 1})])
    assert f"Requests: {len(server.requests) + 1}," in project.batch("--retry-failed").stdout
    assert project.results("output") == [{"n": 1}]


def test_rows_cannot_set_secrets_or_hosts(project, server, shop):
    own = [{"deps": {"token": TOKEN}}, {"token": TOKEN}, {"deps": {"shop": server.url}}, {"deps": {"tokn": TOKEN}}]
    project.jsonl(*({"prompt": "a", **each} for each in own))
    project.batch(*shop)
    assert ["may not set it" in error for error in project.results("error")] == [True, True, True, False]
    project.write("in.csv", f"prompt,Token\na,{TOKEN}")
    assert "holds a secret" in project.batch(*shop, source="in.csv", output="out.csv").stderr
    assert not server.requests and TOKEN.encode() not in project.stored()


def test_a_paused_row_names_a_file_for_resume(project, server, shop, monkeypatch):
    project.write("in.csv", "prompt,team\na,careful\nb,\n")
    assert project.batch(*shop, source="in.csv", output="out.csv").exit_code == 3
    header, paused, answered = project.table()
    assert (header[2:], answered[3:]) == (["output", "paused", "error"], ["", ""])
    assert TOKEN not in (project.root / paused[3]).read_text()
    monkeypatch.setenv("SHOP_TOKEN", TOKEN)
    assert "Paid with" in project.agentc("resume", paused[3], "--approve").stdout
    project.batch(*shop, "--retry-failed", source="in.csv", output="out.csv")
    assert not (project.root / paused[3]).exists()
