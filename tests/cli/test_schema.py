import json

import jsonschema_rs
import pytest
from ruamel.yaml import YAML

from support.examples import ROOT

EXAMPLES = [*sorted(ROOT.glob("specs/*.yaml")), ROOT / "templates/agentc_templates/starter/feedback.yaml"]


def schema(scratch, *options):
    return json.loads(scratch.agentc("schema", *options).stdout)


def fits(language, text):
    return jsonschema_rs.validator_for(language).is_valid(YAML(typ="safe", pure=True).load(text))


def keys(node):
    if isinstance(node, dict):
        yield from node["properties"].items() if node.get("type") == "object" and "properties" in node else ()
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from keys(child)


@pytest.mark.parametrize("options", [(), ("--shared",)])
def test_every_key_has_a_description(scratch, options):
    found = list(keys(schema(scratch, *options)))
    assert {"types", "returns", "min_length"} <= {name for name, _ in found}
    assert [name for name, key in found if not key.get("description")] == []


@pytest.mark.parametrize("spec", EXAMPLES, ids=lambda spec: spec.stem)
def test_the_examples_fit(scratch, spec):
    assert fits(schema(scratch), spec.read_text("utf-8"))


@pytest.mark.parametrize(
    "mistake",
    [
        "instrutions: Hello.",
        "end_strategy: gracefull",
        "retries: many",
        "limits: {request: 3}",
        "model_settings: {temperature: warm}",
        "tools: [get_order]",
        "tools: {get_order: {descripton: Looks it up.}}",
        "deps: {age: {type: integer, minimum: 0}}",
    ],
)
def test_typical_mistakes_do_not_fit(scratch, mistake):
    language = schema(scratch)
    assert fits(language, "model: ollama:qwen3")
    assert not fits(language, f"model: ollama:qwen3\n{mistake}")


def test_only_an_agent_has_a_model(scratch):
    agent, shared = schema(scratch), schema(scratch, "--shared")
    assert [fits(language, "types: {Id: string}") for language in (agent, shared)] == [False, True]
    assert [fits(language, "model: ollama:qwen3") for language in (agent, shared)] == [True, False]


def test_it_can_go_to_a_file(scratch):
    assert scratch.agentc("schema", "-o", "out.json").stdout == ""
    assert json.loads((scratch.root / "out.json").read_text()) == schema(scratch)
    assert "Cannot write" in scratch.agentc("schema", "-o", "absent/out.json").stderr


def test_init_points_editors_at_a_copy_that_builds_renew(scratch):
    scratch.write("agentc.toml", 'specs = "my/agents"')
    scratch.agentc("init")
    spec = scratch.root / "my/agents/feedback.yaml"
    copy = (spec.parent / spec.read_text().splitlines()[0].partition("$schema=")[2]).resolve()
    [(path, globs)] = json.loads((scratch.root / ".vscode/settings.json").read_text())["yaml.schemas"].items()
    assert (scratch.root / path).resolve() == copy
    assert "my/agents/" in globs[0]
    assert json.loads(copy.read_text()) == schema(scratch)

    copy.write_text('{"description": "From an older version."}')
    assert scratch.build() == []
    assert json.loads(copy.read_text()) == schema(scratch)


def test_init_says_what_to_add_to_settings_of_your_own(scratch):
    settings = scratch.write(".vscode/settings.json", "{} // mine")
    assert '"yaml.schemas"' in scratch.agentc("init").stderr
    assert settings.read_text() == "{} // mine"
