"""What is wrong for all rows stops the batch, wherever it lies, and what is wrong for one does not."""

import pytest

from support.model_server import Reply, chat_reply, error_reply, refusing_url, tool_call

CALLS_INNER = "tools: {ask: {agent: inner}}"


def write_inner(project, text):
    project.write("specs/inner.yaml", f"description: Helps.\nretries: {{http: 0}}\n{text}\n")


def test_the_words_of_a_host_do_not_stop_the_batch(project, server):
    project.jsonl("a")
    server.answer = lambda request: Reply({"error": {"message": "The image cannot be reached."}})
    assert "(failed: 1)" in project.batch().stdout


def test_the_last_of_several_models_stops_it(project, server):
    project.jsonl("a")
    server.answer = lambda request: error_reply(400)
    with refusing_url() as closed:
        project.spec(f"model: [openai-chat:x, {{name: 'openai-chat:y', base_url: '{closed}'}}]")
        assert "has stopped: All 2 models failed" in project.batch().stderr


def test_a_sub_agents_missing_key_stops_it_and_nothing_is_repeated(project, server, monkeypatch):
    write_inner(project, f"model: {{name: 'openai-chat:x', base_url: '{server.base_url}', api_key_env: INNER_KEY}}")
    project.spec(CALLS_INNER)
    project.jsonl("a")
    server.answer = lambda request: chat_reply(tool_calls=[tool_call("ask", {"prompt": "b"})])
    stopped = project.batch().stderr
    assert "has stopped" in stopped and "INNER_KEY" in stopped
    monkeypatch.setenv("INNER_KEY", "the-inner-key")
    server.answer = server.echo
    assert (project.batch().exit_code, project.results("output"), len(server.requests)) == (0, ["b"], 3)


@pytest.mark.parametrize("command", [("batch", "a", "in.jsonl", "-o", "out.jsonl"), ("serve", "a", "--port", "0")])
def test_a_sub_agents_missing_variable_is_found_at_the_start(project, server, command):
    write_inner(project, "model: openai-chat:x\ndeps: {token: {type: secret, env: INNER_TOKEN}, who: string}")
    project.spec("""tools: {ask: {agent: inner, deps: {who: "'Ada'"}}}""")
    project.jsonl("a")
    result = project.agentc(*command)
    assert (result.exit_code, "INNER_TOKEN" in result.stderr, server.requests) == (1, True, [])


def test_a_dep_that_the_caller_passes_needs_no_variable(project):
    write_inner(project, "model: openai-chat:x\ndeps: {who: {type: string, env: INNER_WHO}}")
    project.spec("""tools: {ask: {agent: inner, deps: {who: "'Ada'"}}}""")
    project.jsonl("a")
    assert project.batch().exit_code == 0


def test_a_row_cannot_choose_a_host_through_a_dep_that_python_renames(project, server):
    project.spec('deps: {from: url}\ntools: {get: {description: Gets., http: {url: "{{ deps.from }}/x"}}}')
    project.jsonl({"prompt": "a", "deps": {"from": server.url}})
    project.batch("--deps", f'{{"from": "{server.url}"}}')
    assert "a row may not set it" in project.results("error")[0]
