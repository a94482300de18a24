"""OpenAPI documents, and scripted calls of the tools that they give."""

import json

from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel

TEXT = {"type": "string"}


def document(paths, version="3.1.0", url="https://shop.example", **rest):
    servers = {"servers": [{"url": url}]} if url else {}
    return {"openapi": version, "info": {"title": "Shop", "version": "1"}, **servers, "paths": paths, **rest}


def operation(name="act", **rest):
    return {"operationId": name, "summary": "Do it.", **rest}


def parameter(name, location, schema=TEXT, **rest):
    return {"name": name, "in": location, "schema": schema, **rest}


def content(schema, media_type="application/json"):
    return {"content": {media_type: {"schema": schema}}}


def ref(name, kind="schemas"):
    return {"$ref": f"#/components/{kind}/{name}"}


def toolset(scratch, described, **keys):
    """Saves the document, and gives a spec that uses it."""
    scratch.write("specs/_api.json", json.dumps(described, indent=1))
    return f"toolsets:\n  shop: {json.dumps({'openapi': '_api.json', **keys})}\n"


def called(agent, tool, args, **options):
    """What the model is told when it makes this call."""
    model = ScriptedModel([ToolCallPart(tool, args), "Done."])
    agent.run_sync("Go.", model=model, **options)
    return model.requests[1].messages[-1].parts[0]


def offered(agent, **options):
    """The tools that the model sees, by name."""
    model = ScriptedModel(["Done."])
    agent.run_sync("Go.", model=model, **options)
    return {tool.name: tool for tool in model.requests[0].parameters.tools}
