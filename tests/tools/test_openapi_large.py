"""Documents of many megabytes, and schemas that nearly all reach each other."""

import json
import random

import pytest
import yaml

from agentc_runtime import RetryPromptPart, ToolCallPart
from agentc_runtime.testing import ScriptedModel
from support.model_server import ModelServer, Reply
from support.openapi import TEXT, content, document, offered, operation, ref, toolset

WRITERS = {
    "_api.json": lambda data: json.dumps(data, indent=2, ensure_ascii=False),
    "_min.json": lambda data: json.dumps(data, separators=(",", ":")),
    "_api.yaml": lambda data: yaml.dump(data, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False),
}
PADDING = "# " + "x" * 1_000_000 + "\n"
YAML = "openapi: 3.1.0\nservers: [{url: 'https://shop.example'}]\npaths: {/a: {get: {operationId: act, summary: Do}}}\n"


def build(scratch, name, text, **keys):
    scratch.write(f"specs/{name}", text)
    scratch.spec("example", f"toolsets:\n  shop: {json.dumps({'openapi': name, **keys})}\n")
    return scratch.build()


def tangle(size):
    chance = random.Random(1)

    def thing(number):
        others = {"next": (number + 1) % size, "other": chance.randrange(size)}
        links = {name: {"anyOf": [TEXT, ref(f"thing_{other}")]} for name, other in others.items()}
        return {"type": "object", "required": ["total"], "properties": {"total": {"type": "integer"}, **links}}

    return {f"thing_{number}": thing(number) for number in range(size)}


@pytest.mark.parametrize("name", WRITERS)
def test_a_mistake_in_a_large_document_is_on_its_line(name, scratch):
    paths = {f"/p{n}": {"get": operation(f"op{n}", description="Größe 😀 " * 700)} for n in range(200)}
    paths["/z"] = {"get": operation("odd", responses={"200": content({"type": "wrong"})})}
    text = WRITERS[name](document(paths))
    assert len(text.encode()) > 1_000_000
    assert build(scratch, name, text, include=["op7"]) == []
    [diagnostic] = build(scratch, name, text, include=["odd"])
    assert (diagnostic["code"], diagnostic["line"]) == ("invalid-schema", text[: text.index("wrong")].count("\n") + 1)


def test_a_warning_in_a_large_document_is_short_and_is_repeated(scratch):
    odd = operation(description="x" * 100, responses={"200": content({"type": "string", "default": 1})})
    text = WRITERS["_min.json"](document({"/a": {"get": odd}}, tags=["x" * 1_000_000]))
    [warning] = build(scratch, "_min.json", text)
    assert scratch.build() == [warning]
    assert len(scratch.agentc("build", "--no-typecheck").output) < 2000


def test_a_change_at_the_end_of_a_large_document_is_built(scratch):
    assert build(scratch, "_api.yaml", PADDING + YAML) == []
    scratch.write("specs/_api.yaml", PADDING + YAML.replace("Do", "[]}, put: {operationId: act"))
    assert "invalid-openapi" in [diagnostic["code"] for diagnostic in scratch.build()]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
REFUSED = {
    "size": ("_api.json", lambda: "1" * 50_000_001, "too-large"),
    "deep JSON": ("_api.json", lambda: "[" * 2_000_000, "too-large"),
    "deep YAML": ("_api.yaml", lambda: PADDING + "a: " + "[" * 500_000, "too-large"),
    "aliases": ("_api.yaml", lambda: PADDING + YAML + BOMB, "too-large"),
    "broken JSON": ("_api.json", lambda: '{"openapi": "' + "x" * 2_000_000, "json-syntax"),
    "broken YAML": ("_api.yaml", lambda: PADDING + "a: b: c\n", "yaml-syntax"),
    "a key twice": ("_api.yaml", lambda: PADDING + YAML + "paths: {}\n", "duplicate-key"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_large_document_is_refused_with_the_cause(case, scratch):
    name, text, code = REFUSED[case]
    assert [diagnostic["code"] for diagnostic in build(scratch, name, text())] == [code]


def test_replies_that_reach_each_other_share_their_classes_and_can_be_checked(scratch):
    paths = {f"/{n}": {"get": operation(f"get{n}", responses={"200": content(ref(f"thing_{n}"))})} for n in range(20)}
    check = {"assert": "calls.get0 and calls.get0[-1].result.total > 5", "message": "Too little."}
    with ModelServer(default=Reply({"total": 3, "next": {"total": 4, "next": "id"}})) as service:
        described = document(paths, url=service.url, components={"schemas": tangle(250)}, tags=[PADDING])
        module = scratch.agent(toolset(scratch, described, tools={"get1": {"checks": [check]}}))
        model = ScriptedModel([ToolCallPart("get0", {}), ToolCallPart("get1", {}), "Done."])
        module.agent.run_sync("Go.", model=model)
    assert {name for name in module.__all__ if name.startswith("Thing")} == {f"Thing{n}" for n in range(250)}
    first, second = (request.messages[-1].parts[0] for request in model.requests[1:])
    assert (first.outcome, first.content) == ("success", {"total": 3, "next": {"total": 4, "next": "id"}})
    assert isinstance(second, RetryPromptPart)
    assert "Too little." in second.content


def test_a_fault_among_such_replies_refuses_each_operation_that_reaches_it(scratch):
    schemas = tangle(250)
    schemas["thing_99"]["properties"]["total"] = {"type": "wrong"}
    paths = {f"/{n}": {"get": operation(f"get{n}", responses={"200": content(ref(f"thing_{n}"))})} for n in range(2)}
    diagnostics = build(
        scratch, "_api.json", json.dumps(document(paths, components={"schemas": schemas}, tags=[PADDING]))
    )
    assert [diagnostic["code"] for diagnostic in diagnostics] == ["invalid-schema"] * 2


def test_arguments_that_reach_too_much_are_described_as_far_as_is_useful(scratch):
    paths = {"/a": {"post": operation(requestBody=content(ref("thing_0")))}}
    described = document(paths, components={"schemas": tangle(800)}, tags=[PADDING])
    agent = scratch.agent(toolset(scratch, described)).agent
    definitions = offered(agent)["act"].parameters["$defs"]
    assert definitions["Thing0"]["properties"]["next"] == {"anyOf": [TEXT, {"$ref": "#/$defs/Thing1"}]}
    assert len(definitions) < 20


def test_a_few_operations_of_a_small_document_are_read_in_full_and_each_by_itself(scratch):
    paths = {f"/{n}": {"get": operation(f"get{n}", responses={"200": content(ref(f"thing_{n}"))})} for n in range(2)}
    paths["/a"] = {"post": operation(requestBody=content(ref("thing_0")))}
    module = scratch.agent(toolset(scratch, document(paths, components={"schemas": tangle(800)})))
    assert "Thing0_" in module.__all__
    assert len(offered(module.agent)["act"].parameters["$defs"]) == 800
