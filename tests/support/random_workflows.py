"""Workflows that are made at random, and are well typed by construction."""

import json
from itertools import count
from random import Random

KIT = """\
types:
  Dog: {fields: {name: string, barks: integer}}
  Cat: {fields: {name: string, toy: string, lives: optional integer}}
tools:
  shout: {description: Shout., params: {text: string}, returns: string, python: "kit:shout"}
  halve: {description: Halve., params: {n: integer}, returns: integer, python: "kit:halve"}
  split: {description: Split., params: {text: string}, returns: list of string, python: "kit:split"}
  adopt: {description: Adopt., params: {n: integer}, returns: Dog or Cat, python: "kit:adopt"}
  size: {description: Size., params: {n: integer}, returns: [small, large], python: "kit:size"}
"""
KIT_CODE = """\
from typing import Literal

from agentc_runtime import ToolFailed
from generated._kit import Cat, Dog


def shout(text: str) -> str:
    return text.upper()[:40]


def halve(n: int) -> int:
    if n % 2:
        raise ToolFailed("It is odd.")
    return n // 2


def split(text: str) -> list[str]:
    return text.split()[:2]


def adopt(n: int) -> Dog | Cat:
    return Dog(name="Rex", barks=n) if n % 2 else Cat(name="Tom", toy="ball")


def size(n: int) -> Literal["small", "large"]:
    return "small" if n < 3 else "large"
"""
_HEAD = {
    "imports": ["_kit.yaml"],
    "deps": {"nickname": "optional string"},
    "input": {"n": "integer", "text": "string"},
    "output": {"n": "integer", "text": "optional string"},
}
_AWKWARD = """step flow input prompt class None error loop run deps list str wf rt partial Sequence Dog Output filters
    größe 名前 ﬁle l item index rounds round_ _x isinstance next parts value previous_größe Never"""
_TYPES = ("text", "int", "texts", "pet", "size", "pair")


class RandomWorkflow:
    """A name is a pair of an expression and its type, which ends in ? if it is optional."""

    def __init__(self, seed):
        self._random = Random(seed)
        awkward = _AWKWARD.split()
        self._random.shuffle(awkward)
        numbers = count()
        self._new_id = lambda: awkward.pop() if awkward and self._chance(0.5) else f"s{next(numbers)}"

    def text(self):
        names = {"input.n": "int", "input.text": "text", "deps.nickname": "text?"}
        steps, defined = self._steps(names, 0, may_return=True, length=6)
        return json.dumps({**_HEAD, "steps": [*steps, self._return(names | defined)]}, indent=1, ensure_ascii=False)

    def _chance(self, share):
        return self._random.random() < share

    def _pick(self, names, *types):
        found = [name for name, type_ in names.items() if type_ in types]
        return self._random.choice(found[-4:]) if found else None

    def _int(self, names):
        forms = {"int": "{}", "int?": "({} | default(1))", "texts": "({} | length)", "dog": "{}.barks"}
        forms |= {"cat": "({}.lives | default(9))", "pair": "{}.n", "pair?": "({}.n | default(2))"}
        name = self._pick(names, *forms)
        return forms[names[name]].format(name) + self._random.choice(["", "", " + 1"])

    def _text(self, names):
        forms = {"text": "{{{{ {0} }}}}", "text?": "{{% if {0} %}}{{{{ {0} }}}}{{% endif %}}", "size": "{{{{ {0} }}}}"}
        forms |= {"texts": "{{% for item in {0} %}}{{{{ loop.index }}}} {{{{ item }}}}{{% endfor %}}"}
        forms |= dict.fromkeys(("pet", "dog", "cat"), "{{{{ {0}.name }}}}") | {"pet?": "{{{{ {0}.name | default }}}}"}
        parts = [self._pick(names, *forms) for _ in range(self._random.randint(1, 2))]
        return " ".join(forms[names[name]].format(name) for name in parts)

    def _condition(self, names):
        """With the types that it proves if it holds, and if it does not."""
        if self._chance(0.7) and (name := self._pick(names, "pet", *(f"{each}?" for each in _TYPES))):
            if names[name] == "pet":
                return f"{name} is Dog", {name: "dog"}, {name: "cat"}
            return f"{name} is none", {name: "none"}, {name: names[name][:-1]}
        return f"{self._int(names)} > {self._random.randint(2, 5)}", {}, {}

    def _return(self, names):
        return {"return": {"n": f"{{{{ {self._int(names)} }}}}", "text": self._text(names)}}

    def _simple(self, names, type_):
        number, text = f"{{{{ {self._int(names)} }}}}", self._text(names)
        steps = {
            "text": [{"tool": "shout", "args": {"text": text}}, {"value": f"<{text}>"}, {"ask": text}],
            "int": [{"tool": "halve", "args": {"n": number}}, {"value": number}, {"value": 3}],
            "texts": [{"tool": "split", "args": {"text": text}}, {"value": [f"<{text}>", "b"]}],
            "pet": [
                {"tool": "adopt", "args": {"n": number}},
                {"value": {"name": text, "toy": "b"}, "type": "Dog or Cat"},
            ],
            "size": [{"tool": "size", "args": {"n": number}}],
            "pair": [{"value": {"n": number, "text": text}}],
        }
        return self._random.choice(steps[type_])

    def _steps(self, names, depth, *, may_return, length=2):
        steps, defined = [], {}
        for _ in range(self._random.randint(1, length)):
            step, learnt = self._step(names | defined, depth, may_return)
            steps.append(step)
            defined |= learnt
        return steps, defined

    def _step(self, names, depth, may_return):
        if self._chance(0.15):
            when, if_true, if_false = self._condition(names)
            ending = self._return(names | if_true) if may_return else {"fail": self._text(names | if_true)}
            return {**ending, "when": when}, if_false
        when, if_true, _ = self._condition(names) if self._chance(0.2) else (None, {}, {})
        kind = self._random.choice([self._if, self._match, self._for_each, self._parallel, self._repeat])
        step, defined = (kind if depth < 3 and self._chance(0.5) else self._named)(names | if_true, depth, may_return)
        defined = {name: type_ for name, type_ in defined.items() if name not in names}
        if "for_each" not in step and self._chance(0.25):
            step["on_error"] = self._random.choice(["skip", [{"fail": "{{ error.message }}", "when": "error.denied"}]])
            defined = _optional(defined)
        return (step | {"when": when}, _optional(defined)) if when else (step, defined)

    def _named(self, names, *_):
        name, type_ = self._new_id(), self._random.choice(_TYPES)
        return {"id": name, **self._simple(names, type_)}, {f"steps.{name}": type_}

    def _branches(self, names, proofs, depth, may_return):
        """They all end with the same id."""
        name, type_, lists, defined = self._new_id(), self._random.choice(_TYPES), [], {}
        for proof in proofs:
            steps, own = self._steps(names | proof, depth + 1, may_return=may_return)
            lists.append([*steps, {"id": name, **self._simple(names | proof | own, type_)}])
            defined |= _optional({key: each for key, each in own.items() if key not in names})
        return lists, defined | {f"steps.{name}": type_}

    def _if(self, names, depth, may_return):
        condition, *proofs = self._condition(names)
        (then, otherwise), defined = self._branches(names, proofs, depth, may_return)
        return {"if": condition, "then": then, "else": otherwise}, defined

    def _match(self, names, depth, may_return):
        if (name := self._pick(names, "pet", "pet?", "size", "size?")) is None:
            return self._named(names)
        cases = {"Dog": "dog", "Cat": "cat"} if "pet" in names[name] else dict.fromkeys(("small", "large"), "text")
        cases |= {"none": "none"} if "?" in names[name] else {}
        lists, defined = self._branches(names, [{name: type_} for type_ in cases.values()], depth, may_return)
        return {"match": name, "cases": dict(zip(cases, lists, strict=True))}, defined

    def _for_each(self, names, depth, _):
        name, item = self._new_id(), f"word{depth}"
        inner = names | {item: "text", "loop.index": "int"}
        steps, own = self._steps(inner, depth + 1, may_return=False)
        step = {"id": name, "for_each": self._pick(names, "texts") or ["a", "b"], "as": item, "concurrency": 2}
        step |= {"on_error": "skip"} if self._chance(0.5) else {}
        return step | {"steps": [*steps, {"value": f"<{self._text(inner | own)}>"}]}, {f"steps.{name}": "texts"}

    def _parallel(self, names, depth, _):
        strands = [self._step(names, depth + 1, may_return=False) for _ in range(2)]
        return {"parallel": [step for step, _ in strands]}, {**strands[0][1], **strands[1][1]}

    def _repeat(self, names, depth, may_return):
        name = self._new_id()
        inner = names | {"loop.index": "int", f"previous.{name}": "int?"}
        steps, own = self._steps(inner, depth + 1, may_return=may_return)
        steps.append({"id": name, "value": f"{{{{ {self._int(inner | own)} }}}}", "type": "integer"})
        defined = {key: type_ for key, type_ in own.items() if key not in inner} | {f"steps.{name}": "int"}
        return {"repeat": 2, "until": f"steps.{name} > 3", "steps": steps}, defined


def _optional(defined):
    """What a condition has narrowed is left out."""
    return {name: f"{type_.rstrip('?')}?" for name, type_ in defined.items() if type_.rstrip("?") in _TYPES}
