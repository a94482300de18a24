"""What changed for the model, what it newly may do, and what is no change at all."""

import json
import shutil
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import pytest
import yaml

from agentc_compiler.build import stages
from agentc_compiler.ir.agent import Agent

DEPS = "deps: {token: {type: secret, env: TOKEN}, vip: boolean}\n"
CHECK = "checks: [{assert: args.n < %s, message: %s}]"
PRICED = "model: {name: 'openai-chat:stub', price: {input: %s, output: 1}}\n"
LOCAL = "model: {name: 'openai-chat:stub', base_url: 'http://127.0.0.1:%s/v1'}"
BUNDLE = DEPS + "capabilities: [{%s instructions: %s, tools: {t: {description: T., http: {url: 'https://a.example'}}}}]"


def tool(options="", http="", url="https://a.example/x", params="n: integer", description="T."):
    request = f"http: {{url: '{url}', {http}}}"
    return f"{DEPS}tools: {{t: {{description: {description}, params: {{{params}}}, {request}, {options}}}}}"


PERMISSIONS = [
    ("input_checks: [{assert: prompt != '', message: Empty.}]", "output: string", "on the input is gone"),
    (DEPS, tool(), "new tool 't', which sends 'GET https://a.example/x'. That needs no approval"),
    (tool(), tool(url="https://b.example/x"), "send requests to 'https://b.example'"),
    (tool(), tool(url="http://a.example:81/x"), "send requests to 'http://a.example:81'"),
    (tool(), tool(http="method: DELETE"), "now sends 'DELETE https://a.example/x'"),
    (tool("approval: true"), tool(), "now needs no approval"),
    (tool("approval: true"), tool("approval: args.n > 1"), "now needs approval when 'args.n > 1'"),
    (tool("approval: args.n > 1"), tool("approval: args.n > 9"), "Before, it needed approval when 'args.n > 1'"),
    (tool(CHECK % (5, "No.")), tool(), "check 'args.n < 5' on the tool 't' is gone"),
    (tool(CHECK % (5, "No.")), tool(CHECK % (9, "No.")), "check 'args.n < 5' on the tool 't' is gone"),
    ("output_checks: [{assert: output != 'x', message: No.}]", "", "on the output is gone"),
    (tool("when: deps.vip"), tool(), "no longer depends on 'deps.vip'"),
    (tool(params="n: {type: integer, max: 5}"), tool(params="n: {type: integer, max: 50}"), "takes more"),
    ("", "limits: {requests: 99}", "'requests' changed from '50' to '99'"),
    (PRICED % 1 + "limits: {cost: 0.05}", PRICED % 1 + "limits: {cost: 0.5}", "'cost' changed from '0.05' to '0.5'"),
    ("limits: {tool_calls: 3}", "", "'tool_calls' is no longer set"),
    (tool(), tool(http="headers: {X-Key: '{{ deps.token }}'}"), "secret 'token' (from 'TOKEN') to 'https://a.example'"),
    (tool(), tool().replace("TOKEN", "OTHER"), "read the environment variable 'OTHER'"),
    ("model: anthropic:claude-sonnet-5-5", "model: anthropic:claude-sonnet-5-5\ncapabilities: [web_search]", "the web"),
    ("", "model: ollama:qwen3", "the provider 'ollama'"),
    ("model: azure:m", "model: vertex:gemini-3.8-flash", "the provider 'vertex'"),
    (LOCAL % 1, LOCAL % 2, "send conversations to 'http://127.0.0.1:2/v1'"),
    ("", "capabilities: [{model: 'ollama:qwen3'}]", "the provider 'ollama'"),
    (DEPS, BUNDLE % ("", "Hi."), "new tool 't'"),
    (BUNDLE % ("when: deps.vip,", "Hi."), BUNDLE % ("", "Hi."), "no longer held back"),
    ("capabilities: [{python: 'shop:Guard'}]", "", "'shop:Guard' is gone"),
]

FOR_THE_MODEL = [
    ("", "model: openai-chat:other", "from 'openai-chat:stub' to 'openai-chat:other'"),
    ("", "model_settings: {tool_choice: none}", "'model_settings.tool_choice' is now 'none'"),
    ("", "model_settings: {temperature: 0}", "'model_settings.temperature' is now '0'"),
    ("", "model: {name: 'openai-chat:stub', settings: {seed: 1}}", "'settings.seed' of the model"),
    (PRICED % 1, PRICED % 2, "'price.input' of the model"),
    ("", "description: Helps.", "description changed"),
    ("instructions: Hi.", "system_prompt: Hi.", "system prompt changed"),
    ("metadata: {a: 1}", "metadata: {a: true}", "'metadata.a'"),
    ("", "end_strategy: early", "'end_strategy'"),
    ("", "retries: {http: 0}", "'retries.http'"),
    ("", "tool_timeout: 5s", "'tool_timeout' is now '5'"),
    ("", "limits: {requests: 5, duration: 1m}", "'duration' is now '60'"),
    ("output: {a: string}", "output: {a: string}\noutput_mode: tool", "'mode' of the output"),
    ("output: {a: string}", "output: {a: {type: string, description: Why.}}", "'description' of the output field 'a'"),
    ("output_schema: {type: object, title: A}", "output_schema: {type: object, title: B}", "JSON Schema of the output"),
    ("deps: {a: {type: string, default: x}}", "deps: {a: {type: string, default: y}}", "'default' of the dep 'a'"),
    ("types: {A: {fields: {a: string}}}", "types: {A: {fields: {a: date}}}", "of the type 'A'"),
    (tool(), DEPS, "'t' is gone"),
    (tool(), tool(description="Other."), "description of the tool 't' changed"),
    (tool(), tool(params="n: integer, m: date"), "parameter 'm' of the tool 't' is new"),
    (tool(), tool(http="select: a"), "'select' of the tool 't'"),
    (tool(http="query: {q: a}"), tool(http="query: {q: b}"), "'query.q' of the tool 't'"),
    (tool(), tool("returns: string"), "result of the tool 't'"),
    *((tool(), tool(f"{key}: true"), f"'{key}'") for key in ("sequential", "defer_loading")),
    (tool(), tool("strict: false"), "'strict'"),
    (tool(), tool(http="headers: {X-Team: a}"), "'headers.X-Team' of the tool 't' is now 'a'"),
    (tool(http="method: PUT, json: {a: 1}"), tool(http="method: PUT, json: {a: '1'}"), "of another type"),
    *((tool(), tool(f"{key}: 3"), f"'{key}'") for key in ("retries", "timeout")),
    (tool(), tool("prepare: 'shop:word'"), "'prepare'"),
    (tool(), tool("when: deps.vip"), "only when 'deps.vip'"),
    (tool("approval: args.n > 1"), tool("approval: true"), "approval every time"),
    (tool(), tool(CHECK % (5, "No.")), "check 'args.n < 5' on the tool 't' is new"),
    (tool(CHECK % (5, "No.")), tool(CHECK % (5, "Less.")), "message of the check"),
    (BUNDLE % ("id: b,", "Hi."), BUNDLE % ("id: b,", "Bye."), "instructions of the bundle 'b' changed"),
    (
        "capabilities: [{instructions: A}, {instructions: B}]",
        "capabilities: [{instructions: B}, {instructions: A}]",
        "order",
    ),
    ("capabilities: [compaction]", "capabilities: [{compaction: {keep: 5}}]", "of the capability 'compaction'"),
]


@pytest.mark.parametrize(("old", "new", "words"), PERMISSIONS)
def test_a_new_permission_is_named(repo, old, new, words):
    assert words in repo.said(old, new, "permission")


@pytest.mark.parametrize(("old", "new", "words"), FOR_THE_MODEL)
def test_a_change_that_allows_nothing_new(repo, old, new, words):
    changes = repo.edit(old, new)
    assert {change["group"] for change in changes} == {"model"}
    assert words in "\n".join(change["message"] for change in changes)


def test_a_field_that_the_intermediate_form_gains_is_compared(repo, monkeypatch):
    @dataclass(frozen=True)
    class Later(Agent):
        novelty: int = 0

    def emit(agent, emit_agent=stages.emit_agent):
        return replace(emit_agent(agent), source=Later(**vars(agent), novelty=agent.span.file.text.count("#")))

    monkeypatch.setattr(stages, "emit_agent", emit)
    assert repo.said("# one", "## two", "model") == "'novelty' changed from '1' to '2'."


def test_instructions_show_their_lines_in_the_file_that_holds_them(repo):
    spec = "deps: {name: string}\ninstructions: |\n  Help {{ deps.name }}.\n  {% include '_tone.md' %}"
    repo.write("specs/_tone.md", "One.\nTwo.\nBe brief.\n")
    repo.spec("a", spec)
    repo.commit()
    repo.write("specs/_tone.md", "One.\nTwo.\nBe warm.\n")
    [change] = repo.changes()
    assert (change["file"], change["line"]) == ("specs/_tone.md", 3)
    assert change["diff"] == [" Two.", "-Be brief.", "+Be warm."]


def test_a_change_far_into_a_long_line_is_shown(repo):
    [change] = repo.edit(f"instructions: {'word ' * 500}yes", f"instructions: {'word ' * 500}no")
    assert [line[-3:] for line in change["diff"]] == ["yes", " no"]
    assert max(map(len, change["diff"])) < 300


def test_a_sub_agent_passes_on_what_it_may_do(repo):
    repo.spec("inner", "description: Inner.\n" + tool("approval: true").replace(DEPS, ""))
    repo.spec("middle", "description: Middle.\ntools: {inner: {agent: inner}}")
    repo.spec("outer", "tools: {middle: {agent: middle}}")
    repo.spec("late", "")
    repo.commit()
    repo.spec("inner", "description: Inner.\n" + tool().replace(DEPS, ""))
    repo.spec("late", "tools: {middle: {agent: middle}}")
    said = [(change["agent"], change["message"]) for change in repo.changes() if change["group"] == "permission"]
    assert any(name == "outer" and "agent 'inner': The tool 't' now needs no approval" in text for name, text in said)
    assert ("late", "Through the agent 'inner': It may now send requests to 'https://a.example'.") in said


def test_an_operation_added_to_a_toolset(repo):
    def operation(name):
        return {"operationId": name, "summary": "Does it.", "responses": {"204": {"description": "Done."}}}

    paths = {"/orders": {"get": operation("read"), "delete": operation("wipe")}}
    document = {"openapi": "3.1.0", "info": {}, "servers": [{"url": "https://a.example/v1"}], "paths": paths}
    repo.write("specs/_api.json", json.dumps(document))
    spec = "toolsets: {shop: {openapi: _api.json, include: [%s]}}"
    assert "'DELETE https://a.example/v1/orders'" in repo.said(spec % "read", spec % "read, wipe", "permission")


def test_a_new_command_and_the_secret_that_it_gets(repo):
    settings = [["shop-server"], [{"KEY": "{{ deps.token }}"}, {}]]
    digest = sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]
    tools = {"find": {"description": "Finds.", "inputSchema": {"type": "object"}}}
    use = {"file": "specs/a.yaml", "toolset": "shop", "settings": digest}
    repo.write("agentc.lock", json.dumps({"version": 1, "servers": [{"used_by": [use], "tools": tools}]}))
    repo.write("agentc.toml", '[policy]\ncommands = ["KEY=* shop-server"]')
    toolset = "toolsets: {shop: {mcp: {command: shop-server, env: {KEY: '{{ deps.token }}'}}}}"
    said = repo.said(DEPS, DEPS + toolset, "permission")
    assert "It may now run the command 'shop-server'." in said
    assert "secret 'token' (from 'TOKEN') to the command 'shop-server'" in said


def test_a_wider_policy(repo):
    repo.write("agentc.toml", '[policy]\nhosts = ["a.example"]')
    repo.spec("a", tool())
    repo.commit()
    repo.write("agentc.toml", '[policy]\nhosts = ["*.example"]')
    assert [(c["group"], "'*.example'" in c["message"]) for c in repo.changes()] == [("permission", True)]


@pytest.mark.parametrize(
    ("new", "is_lost"),
    [
        (tool("approval: true", params="n: number"), True),
        (DEPS, True),
        (tool("approval: true", description="U."), False),
    ],
)
def test_stored_pauses(repo, new, is_lost):
    assert ("cannot be resumed" in repo.said(tool("approval: true"), new, "note")) == is_lost


def test_layout_is_no_change(repo):
    file = repo.spec(
        "a",
        """
        deps: {name: string, vip: boolean}
        instructions: |
          Help {{ deps.name }}.
          Be brief.
        types: {Order: {fields: {id: string, total: number}}}
        output: {order: Order, note: string}
        tools:
          one: {description: One., params: {a: string, b: string}, python: "shop:one", returns: Order}
          two: {description: Two., http: {url: "https://a.example/{{ deps.name }}", query: {a: x, b: y}}}
        capabilities: [{id: kind, instructions: Be kind.}]
        """,
    )
    repo.commit()
    file.unlink()
    repo.write("specs/_tone.md", "Be brief.\n")
    repo.write(
        "specs/_shared.yaml",
        """
        types: {Order: {fields: {total: number, id: string}}}
        tools: {one: {returns: Order, python: "shop:one", params: {b: string, a: string}, description: One.}}
        capabilities: [{id: kind, instructions: Be kind.}]
        """,
    )
    renamed = """
        # A comment.
        name: a
        x-text: &text string
        imports: [_shared.yaml]
        output: {note: *text, order: Order}
        capabilities: [kind]
        tools:
          two: {http: {query: {b: y, a: x}, method: GET, url: "https://a.example/{{deps.name}}"}, description: Two.}
        instructions: |
          Help {{deps.name}}.
          {% include '_tone.md' %}
        deps: {vip: boolean, name: *text}
        limits: {requests: 50}
        """
    file = repo.spec("b", renamed)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert repo.changes() == []


def test_the_examples_rewritten_with_sorted_keys_and_no_tests_are_no_change(repo):
    shutil.copytree(Path(__file__).parents[2] / "specs", repo.root / "specs")
    repo.commit()
    for file in (repo.root / "specs").glob("*.yaml"):
        spec = yaml.safe_load(file.read_text("utf-8"))
        spec.pop("tests", None)
        file.write_text(yaml.safe_dump(spec), "utf-8")
    assert repo.changes() == []


@pytest.mark.parametrize(
    "implementation",
    [
        'http: {method: POST, url: "https://a.example", query: PAIRS, headers: PAIRS, form: PAIRS}',
        'http: {method: POST, url: "https://a.example", json: PAIRS}',
        "agent: inner, deps: {FIRST: deps.FIRST, SECOND: deps.SECOND}",
    ],
)
def test_a_stored_pause_outlasts_another_order_of_keys(repo, implementation):
    def spec(first, second):
        fields = "{FIRST: string, SECOND: string}"
        params = (
            ""
            if "agent" in implementation
            else f"params: {{FIRST: {{fields: {fields}}}, SECOND: {{fields: {fields}}}}},"
        )
        text = f"deps: {fields}\ntools: {{t: {{description: T., approval: true, {params} {implementation}}}}}"
        return text.replace("PAIRS", "{FIRST: FIRST, SECOND: SECOND}").replace("FIRST", first).replace("SECOND", second)

    repo.spec("inner", "deps: {a: string, b: string}")
    assert repo.edit(spec("a", "b"), spec("b", "a")) == []
