"""JSON Schemas taken through the importer, the generated models and the codec."""

import json
import posixpath
from functools import cached_property

from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.syntax.json import parse_json
from agentc_compiler.syntax.yaml import parse_yaml
from agentc_compiler.types.definitions import Definitions
from agentc_compiler.types.json_schema import import_schema
from agentc_runtime._values.codec import Codec, InvalidValue
from agentc_runtime._values.schema_validator import Validator
from support.generated_models import module_of


def node_of(schema, path="specs/main.json"):
    """Text is read as YAML."""
    if isinstance(schema, str):
        return parse_yaml(SourceFile(path, schema), Report())
    return parse_json(SourceFile(path, json.dumps(schema)), Report())


class Imported:
    def __init__(self, schema, *, inline=False, need_object=False, files=None, pointer=()):
        def load(path, span):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(span.file.path), path))
            return node_of(files[path], path)

        node = document = node_of(schema)
        for step in pointer:
            node = node.values[step]
        if "openapi" not in getattr(document, "values", ()):
            document = None
        definitions, report = Definitions(), Report()
        self.result = import_schema(
            node, "Output", definitions, report, inline=inline, need_object=need_object, load=load, document=document
        )
        self.table = definitions.table
        self.diagnostics = report.diagnostics

    @cached_property
    def codec(self):
        exact = None if self.result.exact is None else Validator(self.result.exact)
        return Codec(module_of(*self.table.values()).Output, self.result.shown, exact=exact)

    def accepts(self, value):
        try:
            self.codec.parse(json.dumps(value))
        except InvalidValue:
            return False
        return True

    def round_trip(self, value):
        return self.codec.dump(self.codec.parse(json.dumps(value)))


def keeps(given, dumped):
    """Whether all that was given is still there. Absent properties may have been filled in."""
    if isinstance(given, dict):
        return isinstance(dumped, dict) and all(key in dumped and keeps(given[key], dumped[key]) for key in given)
    if isinstance(given, list):
        return isinstance(dumped, list) and len(given) == len(dumped) and all(map(keeps, given, dumped))
    return given == dumped and isinstance(given, bool) == isinstance(dumped, bool)
