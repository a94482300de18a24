"""Capabilities that are each in order, and meet in one agent."""

import pytest

from agentc_runtime.testing import ScriptedModel
from support.agents import call

HIDDEN = "{description: Make a report., external: true, defer_loading: true}"
CLAUDE = "anthropic:claude-sonnet-5-5"
LOAD = "description: More., defer_loading: true"
SEARCH, QWEN = "capabilities: [web_search]", "model: 'ollama:qwen3'"


def build(scratch, model, *entries):
    scratch.spec("example", f"model: {model}\ncapabilities:\n" + "".join(f"  - {entry}\n" for entry in entries))
    return scratch.build()


@pytest.mark.parametrize("first", ["tool_search, ", ""])
def test_an_agent_has_one_search_which_finds_only_what_hooks_have_left(scratch, first):
    scratch.write(
        "hooks.py",
        """\
        from agentc_runtime import Capability

        class Thinning(Capability):
            async def prepare_tools(self, ctx, tools):
                return [tool for tool in tools if tool.name != "salaries"]
        """,
    )
    later = f"{{when: run.step > 1, tools: {{late: {HIDDEN}}}, capabilities: [tool_search]}}"
    agent = scratch.agent(f"""
        tools: {{sales: {HIDDEN}, salaries: {HIDDEN}}}
        capabilities: [{first}{later}, {{python: "hooks:Thinning"}}]
    """).agent
    result = agent.run_sync("Go.", model=ScriptedModel([call("search_tools", query="report"), "Done."]))
    assert result.messages[2].parts[0].content == [{"name": "sales", "description": "Make a report."}]


@pytest.mark.parametrize(
    ("model", "entries", "expected"),
    [
        (CLAUDE, [f"{{id: a, {LOAD}, {SEARCH}}}", f"{{id: b, {LOAD}, {QWEN}}}"], ["error no-web-search"]),
        (CLAUDE, [f"{{when: run.step > 1, {SEARCH}}}", f"{{when: run.step > 2, {QWEN}}}"], ["warning no-web-search"]),
        (CLAUDE, [f"{{when: run.step > 1, model: '{CLAUDE}', {SEARCH}}}", f"{{when: run.step < 2, {QWEN}}}"], []),
        (
            "ollama:qwen3",
            [f"{{id: a, {LOAD}, model_settings: {{temperature: 0}}}}", "{when: run.step > 1, model: 'openai:o3'}"],
            ["error unsupported-setting"],
        ),
        ("google:gemini-2.5-flash", ["web_search", f"{{id: a, {LOAD}, instructions: Hi.}}"], ["error no-web-search"]),
        (CLAUDE, [f"{{when: run.step > 1, {QWEN}}}", f"{{model: '{CLAUDE}', {SEARCH}}}"], ["warning no-effect"]),
        (CLAUDE, [f"{{model: '{CLAUDE}'}}", f"{{when: run.step > 1, {QWEN}}}"], []),
        (
            CLAUDE,
            [f"tools: {{a: {HIDDEN}}}", "{when: run.step > 1, capabilities: [tool_search]}"],
            ["warning no-effect"],
        ),
    ],
)
def test_bundles_are_checked_against_each_other(scratch, model, entries, expected):
    assert [f"{found['severity']} {found['code']}" for found in build(scratch, model, *entries)] == expected


@pytest.mark.parametrize(
    ("entry", "help"),
    [
        ("compaction:\n    keep: 1", "so that it stands under 'compaction'"),
        ("compaction: {keep: 1}\n    when: run.step > 1", "under the 'capabilities' of a bundle"),
        ("web_search: true\n    compaction: true", "an entry of its own"),
        ("web_search: false", "remove this entry"),
        ("compaction: 1", ""),
        ("hooks:Audit", "- python: hooks:Audit"),
        ("orders", "to 'imports'"),
    ],
)
def test_a_slip_gets_one_error_with_its_fix(scratch, entry, help):
    [found] = build(scratch, CLAUDE, entry)
    assert found["severity"] == "error"
    assert help in found["help"]


def test_a_bundle_that_is_used_twice_is_reported_at_both_uses(scratch):
    scratch.write("specs/_s.yaml", "capabilities:\n  - {id: a, instructions: A.}\n  - {id: b, capabilities: [a]}\n")
    scratch.spec("example", "imports: [_s.yaml]\ncapabilities: [a, b]")
    [found] = scratch.build()
    assert (found["line"], found["message"]) == (3, "there is already a use of the bundle 'a', at specs/example.yaml:2")
