"""The CPU time of a build of 100 operations, from a document in the shape of a large payment API.

Its component schemas nearly all reach each other, through fields that hold an id or the expanded object, and its bodies
are forms with nested values. To compare two versions of agentc, run it on each.
"""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

import yaml

from agentc_compiler.build import build
from agentc_compiler.project.layout import Project

FORM = "application/x-www-form-urlencoded"
TEXT = {"type": "string", "maxLength": 5000}


def ref(number):
    return {"$ref": f"#/components/schemas/thing_{number}"}


def component(number, others, words):
    properties = {
        "id": {**TEXT, "description": words},
        "object": {"type": "string", "enum": [f"thing_{number}"]},
        "amount": {"type": "integer", "nullable": True, "description": words},
        "metadata": {"type": "object", "additionalProperties": TEXT},
        **{f"link_{other}": {"anyOf": [TEXT, ref(other)], "nullable": True} for other in others},
    }
    return {"type": "object", "required": ["id", "object"], "properties": properties}


def operation(number, components, words, shared_bodies):
    address = {"type": "object", "properties": dict.fromkeys(["city", "country", "line1"], TEXT)}
    fields = {
        "amount": {"type": "integer", "description": words},
        "expand": {"type": "array", "items": TEXT},
        "shipping": {"type": "object", "properties": {"name": TEXT, "address": address}},
        **({"source": ref(number % components)} if shared_bodies else {}),
    }
    form = {
        "schema": {"type": "object", "additionalProperties": False, "properties": fields},
        "encoding": {name: {"style": "deepObject", "explode": True} for name in fields if name != "amount"},
    }
    one = ref(number % components)
    page = {"type": "object", "properties": {"data": {"type": "array", "items": one}}}
    return {
        "operationId": f"act{number}",
        "summary": "Changes a thing.",
        "requestBody": {"content": {FORM: form}},
        "responses": {"200": {"content": {"application/json": {"schema": one if number % 4 else page}}}},
    }


def document(components, paths, words, shared_bodies):
    chance = random.Random(1)
    schemas = {f"thing_{n}": component(n, chance.sample(range(components), 3), words) for n in range(components)}
    return {
        "openapi": "3.0.0",
        "servers": [{"url": "https://pay.example"}],
        "paths": {f"/things{n}": {"post": operation(n, components, words, shared_bodies)} for n in range(paths)},
        "components": {"schemas": schemas},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=100)
    parser.add_argument("--components", type=int, default=1000)
    parser.add_argument("--large", action="store_true", help="13 MB, in place of less than 1 MB")
    parser.add_argument("--yaml", action="store_true")
    parser.add_argument("--shared-bodies", action="store_true", help="the bodies reach all the components too")
    options = parser.parse_args()
    paths, words = (3000, "Says what it is. " * 35) if options.large else (100, "What it is.")
    text = json.dumps(
        document(options.components, paths, words, options.shared_bodies), indent=2 if options.large else None
    )
    if options.yaml:
        text = yaml.dump(json.loads(text), Dumper=yaml.CSafeDumper, sort_keys=False)
    name = "_api.yaml" if options.yaml else "_api.json"
    toolset = {"openapi": name, "include": [f"act{number}" for number in range(options.operations)]}
    with tempfile.TemporaryDirectory() as folder:
        specs = Path(folder, "specs")
        specs.mkdir()
        (specs / name).write_text(text)
        (specs / "pay.yaml").write_text(f"model: ollama:qwen3\ntoolsets:\n  api: {json.dumps(toolset)}\n")
        start = time.process_time()
        result = build(Project(Path(folder), "specs", "generated"), with_mypy=False)
        seconds = time.process_time() - start
        module = Path(folder, "generated", "pay", "__init__.py")
        assert not result.diagnostics, result.diagnostics[0]
        print(f"document {len(text) / 1e6:.1f} MB, module {module.stat().st_size / 1e6:.1f} MB, {seconds:.1f} s of CPU")


if __name__ == "__main__":
    main()
