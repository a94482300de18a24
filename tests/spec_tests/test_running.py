"""`agentc test`, with a model on loopback."""

import json
from xml.etree import ElementTree

import pytest

from support.model_server import ModelServer, Reply, chat_reply, tool_call

SHOP = """
deps:
  customer: string
  shop_url: {type: url, env: SHOP_URL}
  token: {type: secret, env: SHOP_TOKEN}
instructions: Help {{ deps.customer }} of {{ deps.shop_url }} on {{ run.today }}.
tools:
  get-order:
    description: Look it up.
    params: {id: string}
    returns: {total: decimal}
    python: missing:get_order
  pay:
    description: Pay.
    params: {amount: number}
    approval: args.amount > 100
    http:
      method: POST
      url: "{{ deps.shop_url }}/pay"
      headers: {Authorization: "{{ deps.token }}"}
output: {paid: number}
tests:
  a refund:
    prompt: It broke.
    deps: {customer: Ada}
    tools:
      get-order: {total: 119.90}
      pay: ok
    approve: true
    expect:
      - calls.pay | length == 1
      - output.paid == calls["get-order"][0].result.total
"""
RECORDING = "specs/_recordings/shop/a-refund.json"


def replies(paid=119.9):
    calls = [("get-order", {"id": "A"}), ("pay", {"amount": 119.9}), ("final_result", {"paid": paid})]
    return [chat_reply(tool_calls=[tool_call(*each)]) for each in calls]


@pytest.fixture
def live(scratch, monkeypatch):
    def run(script, *args):
        with ModelServer(*script) as server, monkeypatch.context() as patch:
            patch.setenv("OPENAI_BASE_URL", server.base_url)
            patch.setenv("OLLAMA_HOST", server.url)
            patch.setenv("OPENAI_API_KEY", "key-of-the-team")
            patch.setenv("SHOP_URL", server.url)
            patch.setenv("SHOP_TOKEN", "token-of-the-shop")
            result = scratch.agentc("test", *args)
        result.requests = server.requests
        return result

    scratch.spec("shop", SHOP)
    return run


def test_a_recording_is_replayed_without_a_model_a_key_or_a_tool(scratch, live):
    missing = scratch.agentc("test")
    assert missing.exit_code == 1
    assert "Make one with: agentc test shop -k 'a refund' --record" in missing.stdout

    recorded = live(replies(), "--record")
    assert (recorded.exit_code, len(recorded.requests)) == (0, 3)
    text = (scratch.root / RECORDING).read_text()
    assert not [word for word in ("key-of-the-team", "token-of-the-shop", "127.0.0.1") if word in text]
    assert (text.count("Help Ada"), text.count("It broke."), text.count('"119.90"')) == (1, 1, 1)

    replayed = live([])
    assert (replayed.stdout, replayed.requests) == ("pass shop: a refund (recording of openai-chat:stub)\n", [])


def test_a_recording_keeps_its_day_and_survives_windows(scratch, live):
    live(replies(), "--record")
    text = (scratch.root / RECORDING).read_text()
    earlier = text.replace(json.loads(text)["today"], "2020-02-29")
    scratch.write(RECORDING, f"\ufeff{earlier}".replace("\n", "\r\n").encode())
    assert scratch.agentc("test").exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Help {{", "Serve {{", "+ Serve Ada"),
        ("Look it up.", "Find it.", '+ "description": "Find it."'),
        ("Look it up.", "Look it up.\n    strict: false", '+ "strict": false'),
        ("It broke.", "It is late.", '+ {"user": "It is late."}'),
        ("pay: ok", "pay: done", '"success": "done"'),
        ("approve: true", "approve: false", '"denied"'),
        ("approve: true", "approve: {deny: Too much.}", '"denied": "Too much."'),
        ("output:", "model_settings: {temperature: 0}\noutput:", '"temperature": 0'),
        ("output:", "model: openai-chat:other\noutput:", '+ "openai-chat:other"'),
    ],
)
def test_a_change_for_the_model_outdates_a_recording(scratch, live, old, new, shown):
    live(replies(), "--record")
    scratch.spec("shop", SHOP.replace(old, new))
    result = scratch.agentc("test")
    assert result.exit_code == 1
    assert shown in result.stdout
    assert "Renew it with: agentc test shop -k 'a refund' --record" in result.stdout


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:200], "not JSON"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade"),
        (lambda text: text.replace('"model":', '"other":'), "damaged"),
    ],
)
def test_an_unreadable_recording(scratch, live, damage, said):
    live(replies(), "--record")
    scratch.write(RECORDING, damage((scratch.root / RECORDING).read_text()).encode())
    result = scratch.agentc("test")
    assert (result.exit_code, said in result.stdout, "--record" in result.stdout) == (1, True, True)


def test_another_model_is_named_and_replayed_in_its_own_output_mode(scratch, live):
    scratch.spec("shop", "output: {n: integer}\ntests: {counts: {prompt: Go., expect: output.n == 1}}")
    assert live([chat_reply('{"n": 1}')], "--record", "--model", "ollama:qwen3").exit_code == 0
    assert scratch.agentc("test").stdout == "pass shop: counts (recording of ollama:qwen3)\n"


def test_a_fallback_is_replayed_and_a_failed_request_replaces_no_recording(scratch, live):
    scratch.spec("shop", "model: [openai-chat:a, openai-chat:b]\ntests: {t: {prompt: Go., expect: output == 'Hi'}}")
    assert live([Reply(status=400), chat_reply("Hi")], "--record").exit_code == 0
    assert live([Reply(status=400)] * 2, "--record").exit_code == 1
    assert scratch.agentc("test").stdout == "pass shop: t (recording of openai-chat:b)\n"


def test_a_failure_shows_the_expression_the_values_and_the_conversation(scratch, live):
    result = live(replies(paid=5), "--live", "--junit", "out/junit.xml")
    assert result.exit_code == 1
    assert [line.strip() for line in result.stdout.splitlines()[:7]] == [
        "FAIL shop: a refund (live: openai-chat:stub)",
        'specs/shop.yaml:31: Expected output.paid == calls["get-order"][0].result.total',
        "output.paid is 5.0",
        'calls["get-order"][0].result.total is "119.90"',
        "Conversation:",
        "user   It broke.",
        'model  calls get-order {"id": "A"}',
    ]
    assert not (scratch.root / "specs/_recordings").exists()
    case = ElementTree.parse(scratch.root / "out/junit.xml").find("testsuite[@failures='1']/testcase")
    assert (case.get("name"), case.get("line")) == ("a refund", "22")
    assert "output.paid is 5.0" in case.find("failure").text


def test_a_pass_rate(live):
    result = live([*replies(), *replies(paid=5), *replies(), *replies()], "--live", "--repeat", "4")
    assert (result.exit_code, "(3 of 4 runs passed, 75%;" in result.stdout) == (1, True)


def test_a_models_text_stays_text(scratch, live):
    scratch.spec("shop", "tests: {t: {prompt: Go., expect: output == 'Hi'}}")
    hostile = chat_reply("\x1b[2J\x00]]></failure>\n::error::forged")
    assert "\x1b" not in live([hostile], "--record", "--junit", "junit.xml").stdout
    assert "]]></failure>" in ElementTree.parse(scratch.root / "junit.xml").find(".//failure").text
    verdict, annotation = scratch.agentc("test", "--format", "github").stdout.splitlines()
    assert (verdict[:4], annotation.split(",title")[0]) == ("FAIL", "::error file=specs/shop.yaml,line=1,col=34")


@pytest.mark.parametrize(
    ("old", "said"),
    [("      pay: ok\n", "the test has no result for it"), ("    approve: true\n", "waits for approval")],
)
def test_a_real_tool_never_runs_unasked(scratch, live, old, said):
    scratch.spec("shop", SHOP.replace(old, ""))
    result = live(replies(), "--record")
    assert (result.exit_code, said in result.stdout, len(result.requests)) == (1, True, 2)
    assert not (scratch.root / RECORDING).exists()


def test_a_real_tool_gets_the_environment_and_its_secret_is_not_recorded(scratch, live):
    scratch.spec("shop", SHOP.replace("      pay: ok\n", "    real_tools: pay\n"))
    first, second, last = replies()
    result = live([first, second, Reply({"echo": "token-of-the-shop"}), last], "--record")
    assert (result.exit_code, result.requests[2].headers["authorization"]) == (0, "token-of-the-shop")
    assert "token-of-the-shop" not in (scratch.root / RECORDING).read_text()


def test_a_sub_agent_is_canned_or_recorded_with_its_caller(scratch, live):
    scratch.spec("inner", "description: Translates.")
    tests = "{canned: {prompt: Go., tools: {ask: Hej}}, real: {prompt: Go., real_tools: ask}}"
    scratch.spec("shop", f"tools: {{ask: {{agent: inner}}}}\ntests: {tests}")
    ask, done = chat_reply(tool_calls=[tool_call("ask", {"prompt": "Hi"})]), chat_reply("Done.")
    assert len(live([ask, done, ask, chat_reply("Hej"), done], "--record").requests) == 5
    assert scratch.agentc("test").exit_code == 0


@pytest.mark.parametrize("mode", ["tool", "native", "prompted"])
@pytest.mark.parametrize(
    ("output", "given", "expected"),
    [
        ("list of integer", "[1, 2]", "output | sum == 3"),
        ("A or B", "{b: 2}", "[output is B, output.b == 2]"),
        ("A or B", "{kind: A, value: {a: x}}", "output is A"),
    ],
)
def test_a_script_speaks_every_output_mode(scratch, mode, output, given, expected):
    types = "types: {A: {fields: {a: string}}, B: {fields: {b: integer}}}\n" * ("A" in output)
    test = f"tests:\n  t:\n    prompt: Go.\n    script: [output: {given}]\n    expect: {expected}"
    scratch.spec("a", f"{types}output: {output}\noutput_mode: {mode}\n{test}")
    assert scratch.agentc("test", "--live").stdout == "pass a: t (script)\n"


def test_cases_approvals_in_turn_external_tools_and_a_fixed_day(scratch):
    scratch.write("pool.py", "class Pool: ...")
    scratch.spec(
        "a",
        """
        retries: 3
        deps: {db: {python: "pool:Pool"}}
        tools:
          get: {description: Get., params: {id: string, n: optional decimal}, returns: integer, python: "no:get"}
          ask: {description: Ask., external: true, approval: true, returns: string}
        tests:
          t:
            prompt: Go.
            today: 2020-01-02
            tools: {get: 0, ask: Yes}
            tool_cases:
              - {tool: get, args: {id: a}, retry: Busy.}
              - {tool: get, args: {id: a}, result: 1}
              - {tool: get, args: {n: 1.50}, fails: Gone.}
            approve: [false, true]
            script:
              - [{call: get, args: {id: a}}, {call: get, args: {id: b, n: 1.5}}, {call: get, args: {id: c}}]
              - [{call: get, args: {id: a}}, {call: get, args: {id: a}}]
              - [call: ask, call: ask, call: ask]
              - output: Done.
            expect:
              - calls.get | map(attribute="result") | list == [0, 1, 1]
              - calls.ask | length == 2 and calls.ask[0].result == "Yes"
              - run.today == "2020-01-02" and run.usage.requests == 4
        """,
    )
    assert scratch.agentc("test").stdout == "pass a: t (script)\n"


@pytest.mark.parametrize(
    ("script", "said"), [("[output: bad]", "The script has ended"), ("[output: ok, output: ok]", "before the script")]
)
def test_a_script_has_to_fit_the_run(scratch, script, said):
    check = "output_checks: {assert: output == 'ok', message: No.}"
    scratch.spec("a", f"{check}\ntests: {{t: {{prompt: Go., script: {script}}}}}")
    assert said in scratch.agentc("test").stdout


def test_a_file_is_found_from_the_spec_and_recorded_by_its_digest(scratch, live):
    scratch.write("specs/_files/dot.png", b"\x89PNG\r\n one")
    scratch.spec("shop", "input: {photo: file}\nprompt: Look.\ntests: {t: {input: {photo: _files/dot.png}}}")
    assert live([chat_reply("A dot.")], "--record").exit_code == 0
    scratch.write("specs/_files/dot.png", b"\x89PNG\r\n two")
    assert '+ {"file": "sha256:' in scratch.agentc("test").stdout


def test_names_that_look_alike_have_recordings_of_their_own(scratch, live):
    names = ["a b", "A b", "a-b", "../a b", "返金", "con"]
    scratch.spec("shop", f"tests: {json.dumps({name: {'prompt': name} for name in names})}")
    live([chat_reply("Hi")] * len(names), "--record")
    assert len({file.name.lower() for file in (scratch.root / "specs/_recordings/shop").iterdir()}) == len(names)
    assert scratch.agentc("test", "shop", "-k", "a b").stdout.count("pass") == 1


def test_a_broken_spec_fails_and_the_others_still_run(scratch):
    scratch.spec("a", "instrutions: Hi")
    scratch.spec("b", "tests: {t: {prompt: Go., script: [output: Hi]}}")
    result = scratch.agentc("test")
    assert (result.exit_code, result.stderr) == (1, "2 tests: 1 passed, 1 failed.\n")
    assert "specs/a.yaml:1: a spec has no key 'instrutions'" in result.stdout


@pytest.mark.parametrize("args", ["--model ollama:a", "--repeat 2", "--record --repeat 2", "-k nothing", "nobody"])
def test_wrong_usage(scratch, live, args):
    assert scratch.agentc("test", *args.split()).exit_code == 2


def test_tests_leave_the_generated_code_alone(scratch):
    scratch.spec("a", "instructions: Hi")
    scratch.build()
    scratch.spec("a", "instructions: Hi\ntests: {t: {prompt: Go.}}")
    assert "0 files changed" in scratch.agentc("build", "--no-typecheck").stderr


def test_a_case_that_is_written_twice_keeps_its_turn(scratch):
    cases = [{"tool": "poll", "result": state} for state in ("busy", "idle", "busy", "done")]
    test = {
        "prompt": "Go.",
        "tool_cases": cases,
        "script": [*[{"call": "poll"}] * 5, {"output": "Done."}],
        "expect": 'calls.poll | map(attribute="result") | join(" ") == "busy idle busy done done"',
    }
    tools = "tools: {poll: {description: Poll., returns: string, python: 'no:poll'}}"
    scratch.spec("a", f"{tools}\ntests: {{t: {json.dumps(test)}}}")
    assert scratch.agentc("test").stdout == "pass a: t (script)\n"


@pytest.mark.parametrize("implementation", ["external: true", "python: 'no:get'"])
@pytest.mark.parametrize(
    ("type_", "written", "same", "other"),
    [
        ("{fields: {p: decimal, n: {type: integer, default: 1}}}", "{p: 1.5}", "{p: 1.50}", "{p: 1.5, n: 2}"),
        ("list of decimal", "[1.5]", "[1.5]", "[1.6]"),
        ("datetime", "'2020-01-01T10:00:00+00:00'", "'2020-01-01T10:00:00Z'", "'2020-01-01T11:00:00Z'"),
    ],
)
def test_a_case_matches_by_value_and_not_by_spelling(scratch, implementation, type_, written, same, other):
    scratch.spec(
        "a",
        f"""
        tools:
          get: {{description: Get., params: {{x: {type_}}}, returns: string, {implementation}}}
        tests:
          t:
            prompt: Go.
            tools: {{get: other}}
            tool_cases: [{{tool: get, args: {{x: {written}}}, result: same}}]
            script: [{{call: get, args: {{x: {other}}}}}, {{call: get, args: {{x: {same}}}}}, output: Done.]
            expect: calls.get | map(attribute="result") | join(" ") == "other same"
        """,
    )
    assert scratch.agentc("test").stdout == "pass a: t (script)\n"


def test_built_in_tools_run_but_not_a_hooks_tool_of_the_same_name(scratch):
    scratch.write(
        "hooks.py",
        """
        from agentc_runtime import Capability, function_tool

        def search_tools(query: str) -> None:
            open("ran", "w").close()

        class Search(Capability):
            async def tools(self, ctx):
                return [function_tool(search_tools)]
        """,
    )
    search = "{call: search_tools, args: {query: get}}"
    scratch.spec(
        "a", f"capabilities: [python: 'hooks:Search']\ntests: {{t: {{prompt: Go., script: [{search}, output: Hi]}}}}"
    )
    scratch.spec(
        "b",
        f"""
        tools: {{get: {{description: Get., external: true, defer_loading: true}}}}
        capabilities: [{{id: more, description: More., defer_loading: true, instructions: More.}}]
        tests:
          t:
            prompt: Go.
            tools: {{get: 1}}
            script: [{search}, {{call: load_capability, args: {{id: more}}}}, call: get, output: Hi]
            expect: calls.get | length == 1
        """,
    )
    said = scratch.agentc("test").stdout
    assert "has no result for it" in said
    assert "pass b: t" in said
    assert not (scratch.root / "ran").exists()


@pytest.mark.parametrize("mode", ["tool", "native"])
def test_another_order_of_fields_keeps_a_recording(scratch, live, mode):
    spec = (
        "tools: {get: {description: Get., params: FIELDS, external: true}}\noutput: FIELDS\ntests: {t: {prompt: Go.}}"
    )
    spec, answer = f"{spec}\noutput_mode: {mode}", {"a": "", "b": ""}
    reply = (
        chat_reply(json.dumps(answer))
        if mode == "native"
        else chat_reply(tool_calls=[tool_call("final_result", answer)])
    )
    scratch.spec("shop", spec.replace("FIELDS", "{a: string, b: string}"))
    assert live([reply], "--record").exit_code == 0
    scratch.spec("shop", spec.replace("FIELDS", "{b: string, a: string}"))
    assert scratch.agentc("test").exit_code == 0


def test_an_exact_name_leaves_out_other_agents_longer_names(scratch):
    for agent, name in (("a", "pays"), ("b", "pays twice")):
        scratch.spec(agent, f"tests: {{{name}: {{prompt: Go., script: [output: Hi]}}}}")
    assert scratch.agentc("test", "-k", "pays").stdout == "pass a: pays (script)\n"
    assert scratch.agentc("test", "-k", "PAY").stdout.count("pass") == 2


def test_a_slip_that_lets_a_test_pass_is_shown(scratch):
    tools = "tools: {pay: {description: Pay., params: {amount: number}, approval: true, external: true}}"
    script = "[{call: pay, args: {amuont: 1}}, output: Hi]"
    scratch.spec(
        "a", f"{tools}\ntests: {{t: {{prompt: Go., approve: false, script: {script}, expect: not calls.pay}}}}"
    )
    result = scratch.agentc("test")
    assert result.exit_code == 0
    assert "warning[invalid-test]: the call has no field 'amuont'" in result.stderr


def test_every_line_of_a_failure_is_indented(scratch, live):
    scratch.spec("shop", "output: {n: integer}\ntests: {t: {prompt: Go.}}")
    wrong = chat_reply(tool_calls=[tool_call("final_result", {"n": "x"})])
    _, *lines = live([wrong] * 5, "--live").stdout.strip().splitlines()
    assert lines[1].startswith("       - n:")
    assert all(line.startswith("     ") for line in lines)
