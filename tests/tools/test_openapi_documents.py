"""Which tools an OpenAPI document gives, and what is said of one that cannot."""

import json
import os
from pathlib import Path

import pytest

from support.openapi import TEXT, content, document, offered, operation, parameter, ref, toolset

NESTED = {"type": "array", "items": {"type": "object", "properties": {"a": TEXT}}}
PET = {"type": "object", "required": ["name"], "properties": {"name": TEXT, "parent": ref("Pet")}}
SCHEMES = {
    "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "token": {"type": "http", "scheme": "bearer"},
    "query": {"type": "apiKey", "in": "query", "name": "key"},
}
REFUSED = {
    "XML": ("unsupported-operation", {"requestBody": content({}, "application/xml")}),
    "a file in reply": ("unsupported-operation", {"responses": {"200": content({}, "application/pdf")}}),
    "nested values": ("unsupported-operation", {"parameters": [parameter("q", "query", NESTED)]}),
    "a style elsewhere": ("invalid-openapi", {"parameters": [parameter("q", "query", style="matrix")]}),
    "no such place": ("invalid-openapi", {"parameters": [parameter("q", "body")]}),
    "not in the path": ("invalid-openapi", {"parameters": [parameter("q", "path")]}),
    "a header's name": ("invalid-openapi", {"parameters": [parameter("a b", "header")]}),
    "no such scheme": ("invalid-openapi", {"security": [{"key": []}]}),
    "a template as server": ("invalid-openapi", {"servers": [{"url": "https://shop.example/{{ deps.key }}"}]}),
    "a dangling schema": ("dangling-ref", {"requestBody": content(ref("Nothing"))}),
    "a remote part": ("remote-ref", {"parameters": [{"$ref": "https://shop.example/q.json"}]}),
    "a loop": ("ref-loop", {"requestBody": {"$ref": "#/paths/~1b/post/requestBody"}}),
    "a broken schema": ("invalid-schema", {"responses": {"200": content({"type": "int"})}}),
}


def found(scratch, spec):
    scratch.spec("example", spec)
    return scratch.build()


def codes(scratch, spec):
    return [diagnostic["code"] for diagnostic in found(scratch, spec)]


def test_names_and_descriptions(scratch):
    by_id = {
        "parameters": [parameter("id", "path", description="Which pet."), parameter("page[size]", "query")],
        "get": {"summary": "Get.", "description": "One pet."},
        "put": operation("replace a pet", parameters=[parameter("body", "query")], requestBody=content(TEXT)),
    }
    tools = offered(scratch.agent(toolset(scratch, document({"/pets/{id}": by_id}), prefix="shop")).agent)
    assert {name: list(tool.parameters["properties"]) for name, tool in tools.items()} == {
        "shop_get_pets_by_id": ["id", "page_size"],
        "shop_replace_a_pet": ["id", "page_size", "query_body", "body"],
    }
    get = tools["shop_get_pets_by_id"]
    assert get.description == "Get.\n\nOne pet."
    assert get.parameters["required"] == ["id"]
    assert get.parameters["properties"]["id"] == {"type": "string", "description": "Which pet."}


def test_long_names_are_shortened_and_stay_distinct(scratch):
    names = [f"{'list_members_' * 6}{end}" for end in "ab"]
    described = document({f"/{name}": {"get": operation(name)} for name in names})
    assert [len(name) for name in offered(scratch.agent(toolset(scratch, described, include=names)).agent)] == [64, 64]


def test_the_policy_holds_for_the_documents_server(scratch):
    scratch.write("pyproject.toml", '[tool.agentc.policy]\nhosts = ["shop.example"]\n')
    paths = {"/a": {"get": operation()}}
    assert found(scratch, toolset(scratch, document(paths))) == []
    [diagnostic] = found(scratch, toolset(scratch, document(paths, url="https://other.example")))
    assert "other.example" in diagnostic["message"]


@pytest.mark.parametrize("case", REFUSED)
def test_an_operation_is_refused_by_name_only_if_it_is_chosen(case, scratch):
    code, described = REFUSED[case]
    both = document({"/a": {"get": operation("fine")}, "/b": {"post": operation("odd", **described)}})
    [diagnostic] = found(scratch, toolset(scratch, both))
    assert diagnostic["code"] == code
    assert "'odd' (POST /b)" in diagnostic["message"]
    assert found(scratch, toolset(scratch, both, exclude=["odd"])) == []


def test_two_operations_cannot_share_an_id(scratch):
    assert codes(scratch, toolset(scratch, document({"/a": {"get": operation(), "put": operation()}}))) == [
        "invalid-openapi"
    ]


@pytest.mark.parametrize("described", [[], {"swagger": "1.2"}, {"openapi": "4.0.0"}, document([])])
def test_other_files_are_refused(described, scratch):
    assert codes(scratch, toolset(scratch, described)) == ["invalid-openapi"]


@pytest.mark.parametrize("url", [None, "/v1"])
def test_a_document_without_a_host_needs_a_base_url(url, scratch):
    described = document({"/a": {"get": operation("a"), "put": operation("b")}}, url=url)
    assert codes(scratch, toolset(scratch, described)) == ["missing-key"]
    assert codes(scratch, toolset(scratch, described, base_url="https://shop.example")) == []


@pytest.mark.parametrize("keys", [{"base_url": "https://{{ args.q }}/"}, {"headers": {"X-Key": "{{ args.q }}"}}])
def test_arguments_reach_neither_the_host_nor_the_headers(keys, scratch):
    described = document({"/a": {"get": operation(parameters=[parameter("q", "query", required=True)])}})
    [diagnostic] = found(scratch, toolset(scratch, described, **keys))
    assert diagnostic["severity"] == "error"
    assert "'args'" in diagnostic["message"]


@pytest.mark.parametrize(
    ("own", "headers", "missing"),
    [
        ({}, [], "'X-Key'"),
        ({}, ["x-key"], None),
        ({"security": []}, [], None),
        ({"security": [{"token": []}, {}]}, [], None),
        ({"security": [{"query": []}, {"token": []}]}, ["Authorization"], None),
        ({"security": [{"key": [], "token": []}]}, ["X-Key"], "'Authorization'"),
        ({"security": [{"query": []}]}, [], "which 'query' does not set"),
        ({"parameters": [parameter("Authorization", "header", required=True)]}, ["X-Key"], "'Authorization'"),
    ],
)
def test_missing_credentials(own, headers, missing, scratch):
    paths = {"/a": {"get": operation(**own)}}
    described = document(paths, security=[{"key": []}], components={"securitySchemes": SCHEMES})
    diagnostics = found(scratch, toolset(scratch, described, headers=dict.fromkeys(headers, "x")))
    assert [(d["code"], missing in d["message"]) for d in diagnostics] == [("missing-credentials", True)] * bool(
        missing
    )


def test_arguments_and_results_are_typed_for_checks(scratch):
    described = operation(requestBody={"required": True, **content(ref("Pet"))}, responses={"200": content(ref("Pet"))})
    pets = document({"/a": {"post": described}}, components={"schemas": {"Pet": PET}})

    def checked(condition):
        return found(
            scratch, toolset(scratch, pets, tools={"act": {"checks": [{"assert": condition, "message": "No."}]}})
        )

    assert checked("not calls.act or calls.act[0].result.name != args.body.name") == []
    for condition in ("not calls.act or calls.act[0].result.nmae == 'a'", "args.body.nmae == 'a'"):
        assert [diagnostic["help"] for diagnostic in checked(condition)] == ["did you mean 'name'?"]


def test_operations_share_a_class_only_where_it_is_the_same(scratch):
    owner = {"type": "object", "properties": {"id": {**TEXT, "readOnly": True}, "pet": ref("Pet")}}
    schemas = {"Pet": PET, "Owner": owner, "Home": {"type": "object", "properties": {"owner": ref("Owner")}}}
    both_ways = {"requestBody": content(ref("Home")), "responses": {"200": content(ref("Home"))}}
    paths = {"/a": {"put": operation("a", **both_ways), "post": operation("b", **both_ways)}}
    module = scratch.agent(toolset(scratch, document(paths, components={"schemas": schemas})))
    assert [name for name in module.__all__ if name.startswith(tuple(schemas))] == [
        "Home",
        "Home_",
        "Owner",
        "Owner_",
        "Pet",
    ]


def test_a_document_may_span_files(scratch):
    parts = {
        "item": {"get": operation(parameters=[{"$ref": "#/limit"}])},
        "limit": parameter("limit", "query", {"$ref": "#/Count"}),
        "Count": {"type": "integer", "maximum": 9},
    }
    scratch.write("specs/_parts/all.json", json.dumps(parts))
    agent = scratch.agent(toolset(scratch, document({"/a": {"$ref": "_parts/all.json#/item"}}))).agent
    assert offered(agent)["act"].parameters["$defs"] == {"Count": parts["Count"]}


@pytest.mark.slow
def test_no_part_of_a_document_can_crash_a_build(scratch):
    described = operation(
        parameters=[
            parameter("id", "path", style="simple", explode=True),
            {"name": "q", "in": "query", **content(TEXT)},
        ],
        requestBody={"content": {"application/x-www-form-urlencoded": {"schema": PET, "encoding": {"name": {}}}}},
        responses={"200": content(ref("Pet"))},
        servers=[{"url": "https://{host}", "variables": {"host": {"default": "shop.example"}}}],
        security=[{"key": []}],
    )
    components = {"schemas": {"Pet": PET}, "securitySchemes": {"key": SCHEMES["key"]}}
    whole = document({"/a/{id}": {"post": described}}, version="3.0.3", components=components)
    for variant in damaged(whole):
        assert all(diagnostic["help"] for diagnostic in found(scratch, toolset(scratch, variant)))


def damaged(value):
    """Each part in turn replaced by a value of another kind."""
    yield from (None, False, "x", [1])
    if isinstance(value, dict):
        yield from ({**value, key: part} for key in value for part in damaged(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:at], part, *value[at + 1 :]] for at in range(len(value)) for part in damaged(value[at]))


@pytest.mark.slow
@pytest.mark.skipif("AGENTC_OPENAPI_DOCUMENTS" not in os.environ, reason="names no folder of published documents")
def test_published_documents(scratch):
    files = sorted(Path(os.environ["AGENTC_OPENAPI_DOCUMENTS"]).iterdir())
    assert files
    for number, file in enumerate(files):
        scratch.write(f"specs/_{file.name}", file.read_bytes())
        scratch.spec(f"api{number}", f"toolsets:\n  api: {{openapi: _{file.name}, base_url: 'https://api.example'}}")
    assert {diagnostic["code"] for diagnostic in scratch.build(typecheck=True)} <= {"missing-credentials"}
    assert all(offered(scratch.load(f"generated.api{number}").agent) for number in range(len(files)))
