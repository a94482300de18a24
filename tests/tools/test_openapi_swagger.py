"""Documents in Swagger 2.0."""

import json
from urllib.parse import parse_qsl

import pytest

from agentc_runtime import RetryPromptPart
from support.model_server import ModelServer, Reply
from support.openapi import TEXT, called, offered, operation, toolset

PET = {"$ref": "#/definitions/Pet"}
TAGS = {"type": "array", "items": TEXT}
SHARED = {
    "definitions": {
        "Pet": {
            "type": "object",
            "required": ["id", "name"],
            "properties": {
                "id": {"type": "integer", "readOnly": True},
                "name": TEXT,
                "note": {**TEXT, "x-nullable": True},
                "parent": {**PET, "x-nullable": True},
            },
        }
    },
    "parameters": {"id": {"name": "id", "in": "path", "required": True, "type": "integer", "minimum": 1}},
    "responses": {"Pet": {"description": "A pet.", "schema": PET}},
}


def swagger(paths, **rest):
    return {"swagger": "2.0", "host": "shop.example", "paths": paths, **SHARED, **rest}


@pytest.fixture
def service():
    with ModelServer(default=Reply({})) as server:
        yield server


@pytest.fixture
def build(scratch, service):
    def build(paths, **rest):
        address = {"host": f"127.0.0.1:{service.port}", "schemes": ["http"], "basePath": "/v2"}
        return scratch.agent(toolset(scratch, swagger(paths, **address, **rest)))

    return build


def test_a_body_and_shared_parts(build, service):
    body = {"name": "pet", "in": "body", "required": True, "schema": PET}
    put = operation(parameters=[body], responses={"200": {"$ref": "#/responses/Pet"}})
    paths = {"/pets/{id}": {"parameters": [{"$ref": "#/parameters/id"}], "put": put}}
    module = build(paths, consumes=["application/xml", "application/vnd.pet+json"], produces=["application/json"])
    pet = {"name": "Rex", "note": None, "parent": None}
    assert isinstance(called(module.agent, "act", {"id": 0, "body": pet}), RetryPromptPart)
    service.script(Reply({"id": 1, **pet}))
    assert called(module.agent, "act", {"id": 1, "body": pet}).content == {"id": 1, **pet}
    [request] = service.requests
    assert (request.path, request.json) == ("/v2/pets/1", pet)
    assert request.headers["content-type"] == "application/vnd.pet+json"
    assert request.headers["accept"] == "application/json"
    assert "Pet" in module.__all__


def test_collection_formats(build, service):
    formats = ["csv", "ssv", "tsv", "pipes", "multi"]
    parameters = [
        *({"name": name, "in": "query", "collectionFormat": name, **TAGS} for name in formats),
        {"name": "plain", "in": "query", **TAGS},
        {"name": "p", "in": "path", "required": True, "collectionFormat": "pipes", **TAGS},
        {"name": "h", "in": "header", "collectionFormat": "ssv", **TAGS},
    ]
    agent = build({"/a/{p}": {"get": operation(parameters=parameters)}}).agent
    called(agent, "act", {parameter["name"]: ["a", "b"] for parameter in parameters})
    [request] = service.requests
    assert request.path == "/v2/a/a%7Cb?csv=a,b&ssv=a%20b&tsv=a%09b&pipes=a%7Cb&multi=a&multi=b&plain=a,b"
    assert request.headers["h"] == "a b"


def test_a_form(build, service):
    fields = [
        {"name": "name", "in": "formData", "required": True, "description": "Its name.", **TEXT},
        {"name": "tags", "in": "formData", **TAGS},
        {"name": "ids", "in": "formData", "collectionFormat": "multi", **TAGS},
    ]
    agent = build({"/a": {"post": operation(parameters=fields)}}).agent
    form = offered(agent)["act"].parameters["properties"]["body"]
    assert (form["required"], form["properties"]["name"]["description"]) == (["name"], "Its name.")
    called(agent, "act", {"body": {"name": "a&b", "tags": ["x", "y"], "ids": ["1", "2"]}})
    assert parse_qsl(service.requests[0].body.decode()) == [
        ("name", "a&b"),
        ("tags", "x,y"),
        ("ids", "1"),
        ("ids", "2"),
    ]


FIELD = {"name": "f", "in": "formData", **TEXT}
MISTAKES = {
    "a download": ({"responses": {"200": {"schema": {"type": "file"}}}}, "unsupported-operation", None),
    "a key": ({"security": [{"key": []}]}, "missing-credentials", None),
    "a type": ({"parameters": [FIELD | {"type": "wrong"}]}, "invalid-schema", "wrong"),
    "a format": ({"parameters": [FIELD | TAGS | {"collectionFormat": "wrong"}]}, "invalid-openapi", "wrong"),
    "a reference": ({"responses": {"200": {"schema": {"$ref": "#/definitions/wrong"}}}}, "dangling-ref", "wrong"),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_mistakes(case, scratch):
    own, code, culprit = MISTAKES[case]
    schemes = {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}
    described = swagger({"/a": {"post": operation(**own)}}, securityDefinitions=schemes)
    scratch.spec("example", toolset(scratch, described))
    [diagnostic] = scratch.build()
    assert diagnostic["code"] == code
    if culprit:
        assert culprit in json.dumps(described, indent=1).splitlines()[diagnostic["line"] - 1]
