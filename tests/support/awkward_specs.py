"""Random projects whose names and text are as awkward as they can be."""

import json
import random
from dataclasses import dataclass, field

NAMES = [
    *"""class from None True import match type lambda print list str int float bool dict object id date datetime
    schema copy json model_config model_fields model_dump Config validate keys items fields Field Model Literal Protocol
    Deps Output Input Annotated TypeAlias Awaitable Integer Limits Decimal UUID Date JsonValue Exception DEPS rt agent
    self cls ctx property annotations filters tools calls dataclass args deps output run Order OrderArgs order l I
    _x __x __x__ __init__ _ x x_ first-name first_name FirstName ﬁle file Ａ A ǰ ß
    客户 имя اسم ชื่อ é ユーザー・名""".split(),  # noqa: SIM905
    *["", " ", "1st place", "a.b", "$ref", "🙂", "e\u0301", "\U00031350", "a\u200db", 'a"b', "a'b\\", "a\nb", "{x}"],
]
PIECES = [
    *['"', "'", '"""', "'''", "\\", "\\n", "\\N", "\\u12", "{ ", "}", "{x}", "%s", "$x", "`", "&<>", " # type: ignore"],
    *["\n", "\n\n  ", "\t", "\0", "\x1b", "\x0c", "\x1c", "\x7f", "\x85", "\xa0", "\u2028", "\u202e", "\ufeff"],
    *["客户", "🙂", "\U0001fae8", "e\u0301", "ﬁ", " word ", "long " * 20],
]
ENDINGS = 'z"\\'
WORDS = ["string", "integer", "number", "boolean", "decimal", "date", "datetime", "uuid", "json", "url"]
TOOLS = "def anything(*args: object, **kwargs: object) -> 'NoReturn':\n    raise ValueError\n"


@dataclass
class Case:
    """An agent, and the shared file that it imports."""

    files: dict = field(default_factory=dict)
    texts: list = field(default_factory=list)
    """What the model must be sent."""
    deps: dict = field(default_factory=dict)


def write_project(scratch, seeds):
    scratch.write("bound.py", f"from typing import NoReturn\n\n\n{TOOLS}")
    cases = [_Generator(seed).finish() for seed in seeds]
    for case in cases:
        for path, spec in case.files.items():
            # JSON is YAML, but for the characters that YAML wants escaped.
            scratch.write(path, json.dumps(spec, indent=1).encode())
    return cases


class _Generator:
    def __init__(self, seed):
        self.seed, self.random, self.case = seed, random.Random(seed), Case()
        # Few names, so that they meet each other.
        self.names = self.random.sample(NAMES, 9)
        self.type_names = self.some(lambda name: name.isidentifier() and name not in [*WORDS, "list", "file"], 3)
        self.tool_names = self.some(lambda name: name.isascii() and name.replace("-", "_").isidentifier(), 3)

    def some(self, fits, most):
        names = [name for name in self.names if fits(name) or self.random.random() < 0.01]
        return self.random.sample(names, min(most, len(names)))

    def text(self, sent=False):
        text = f"a{''.join(self.random.choices(PIECES, k=self.random.randint(1, 5)))}{self.random.choice(ENDINGS)}"
        self.case.texts += [text] * sent
        return text

    def field(self, types, defaults, depth):
        word = self.random.choice(WORDS + types * 4)
        kinds = [word, f"optional {word}", f"list of {word}", f"map of {word}", [self.text(), self.text() + "2"]]
        kinds.append({"type": word, "description": self.text()})
        if defaults:
            kinds.append({"type": "string", "default": self.text()})
            kinds.append({"type": f"list of {word}", "default": []})
            kinds.append({"type": "date", "default": "2026-02-28"})
            kinds.append({"type": "map of json", "default": {self.text(): [self.text()]}})
        if depth:
            kinds.append({"fields": self.fields(types, defaults, depth - 1)})
        return self.random.choice(kinds)

    def fields(self, types, defaults=True, depth=1):
        return {name: self.field(types, defaults, depth) for name in self.random.sample(self.names, 3)}

    def types(self, names, known):
        made = {}
        for name in names:
            fields = self.fields([*known, *made]) | {"again": f"optional {name}"}
            alias = {"type": [self.text(), "b"], "description": self.text()}
            made[name] = self.random.choice([{"fields": fields, "description": self.text()}] * 2 + [alias])
        return made

    def tools(self, names, types):
        return {name: self.tool(types) for name in names}

    def tool(self, types):
        parameter = self.random.choice(self.names)
        self.case.texts.append(parameter)
        return {
            "description": self.text(sent=True),
            "params": self.fields(types) | {parameter: {"type": "string", "description": self.text(sent=True)}},
            "returns": self.random.choice([self.fields(types), *types]),
            "python": "bound:anything",
            "context": self.random.random() < 0.5,
            "checks": [{"assert": f"args[{quoted(parameter)}] | trim", "message": self.text()}],
        }

    def finish(self):
        types, tools, choose = self.type_names, self.tool_names, self.random.choice
        stem = choose(self.names).replace("\n", "")
        shared, needed, dep = f"_{stem}{self.seed}.yaml", *self.random.sample(self.names, 2)
        needs = {needed: f"optional {choose([*types[:1], 'date'])}"}
        self.case.deps = {dep: self.text(sent=True)}
        calls = "".join(f"{{{{ calls[{quoted(name)}] | length }}}}" for name in tools)
        self.case.files[f"specs/{self.seed}/agent.yaml"] = {
            "name": f"{stem}{self.seed if self.seed % 8 else ''}",
            "model": "openai-chat:stub",
            "description": self.text(),
            "metadata": {self.text(): self.text()},
            "imports": [shared],
            "types": self.types(types[1:], types[:1]),
            "deps": needs | {dep: "string"},
            "instructions": [self.text(sent=True), f"{self.text(sent=True)} {{{{ deps[{quoted(dep)}] | trim }}}}"],
            "tools": self.tools(tools[1:], types),
            "output": self.fields(types) | {"verdict": [self.text(sent=True), "other"]},
            "output_mode": "tool",
            "output_checks": [{"assert": "output.verdict != 'other'", "message": f"{self.text()} {calls}"}],
        }
        self.case.files[f"specs/{self.seed}/{shared}"] = {
            "types": self.types(types[:1], []),
            "deps": needs,
            "tools": self.tools(tools[:1], types[:1]),
        }
        return self.case


def quoted(name):
    return json.dumps(name, ensure_ascii=False)
