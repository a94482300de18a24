"""Puts a test into the text of a spec, and changes nothing else in it."""

import io
import json
import re
from textwrap import indent

from ruamel.yaml import YAML
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import RoundTripRepresenter

from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_compiler.syntax.yaml import parse_yaml
from agentc_runtime.for_commands import json_text

_UNUSUAL = "The test cannot be added without changing the layout of 'tests'. Write that key as an indented block."
_SHARED = "The test of this name cannot be replaced, since others share a part of it. Choose another name."


def with_test(spec_text: str, name: str, test: JsonObject) -> tuple[str, bool]:
    """The new text, and whether the test takes the place of one with its name. Raises `ValueError`."""
    mark, newline = "\ufeff" * spec_text.startswith("\ufeff"), "\r\n" if "\r\n" in spec_text else "\n"
    text = spec_text.removeprefix(mark).replace("\r\n", "\n")
    text += "\n" * (not text.endswith("\n"))
    before = _parsed(text).plain()
    earlier = before.get("tests") or {}
    if not isinstance(earlier, dict):
        raise ValueError(_UNUSUAL)
    for changed in (_replacements if name in earlier else _additions)(text, name, test):
        if _parsed(changed).plain() == before | {"tests": earlier | {name: test}}:
            return mark + changed.replace("\n", newline), name in earlier
    raise ValueError(_SHARED if name in earlier else _UNUSUAL)


def _replacements(text: str, name: str, test: JsonObject) -> list[str]:
    tests = _parsed(text).values["tests"]
    assert isinstance(tests, Mapping)
    key, margin = tests.keys[name], " " * (tests.keys[name].span.column - 1)
    if text[tests.span.start] == "{":
        old = tests.values[name].span
        return [text[: old.start] + json_text.write(test) + text[old.end :]]
    block = indent(_yaml({name: test}), margin).removeprefix(margin)
    return [text[: key.span.start] + block + text[_end_of_block(text, key) :]]


def _additions(text: str, name: str, test: JsonObject) -> list[str]:
    """With a blank line in front, and without, since a block of text above may take that line for its own."""
    root, block = _parsed(text), _yaml({name: test})
    inline = f"{json.dumps(name)}: {json_text.write(test)}"
    tests = root.values.get("tests")
    if tests is None and text[root.span.start] == "{":
        return [_into_braces(text, root, f'"tests": {{{inline}}}')]
    if isinstance(tests, Mapping) and text[tests.span.start] == "{":
        return [_into_braces(text, tests, inline)]
    margin = " " * (next(iter(root.keys.values())).span.column - 1)
    if tests is None:
        end = len(text) if not (closing := re.search(r"^\.\.\.\s", text, re.MULTILINE)) else closing.start()
        addition = indent(f"tests:\n{indent(block, '  ')}", margin)
    else:
        end = _end_of_block(text, root.keys["tests"])
        first = next(iter(tests.keys.values()), None) if isinstance(tests, Mapping) else None
        addition = indent(block, " " * (first.span.column - 1) if first else f"{margin}  ")
    gaps = ("",) if isinstance(tests, Scalar) or text[:end].endswith("\n\n") else ("\n", "")
    return [text[:end] + gap + addition + text[end:] for gap in gaps]


def _end_of_block(text: str, key: Scalar) -> int:
    """After the last line that is indented below the key. Comments at the margin belong to what follows."""
    deeper = rf"(?:(?:[ ]*(?:#.*)?\n)*?[ ]{{{key.span.column}}}.*\S.*\n)*"
    found = re.compile(rf".*\n{deeper}").match(text, key.span.start)
    assert found
    return found.end()


def _into_braces(text: str, group: Mapping, entry: str) -> str:
    start = group.span.start + 1
    return f"{text[:start]}{entry}{', ' * bool(group.keys)}{text[start:]}"


def _parsed(text: str) -> Mapping:
    node = parse_yaml(SourceFile("", text), Report())
    return node if isinstance(node, Mapping) and node.keys else Mapping({}, {}, SourceFile("", text).span())


class _Representer(RoundTripRepresenter):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def number(self, data: json_text.WrittenFloat) -> ScalarNode:
        return ScalarNode("tag:yaml.org,2002:float", data.text)


_Representer.add_representer(json_text.WrittenFloat, _Representer.number)


def _yaml(data: JsonObject) -> str:
    yaml, written = YAML(), io.StringIO()
    yaml.Representer, yaml.width = _Representer, 2**30
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(data, written)
    return written.getvalue()
