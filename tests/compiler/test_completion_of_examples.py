"""Each example can be written from an empty file by completion alone: only new names and prose have to be typed."""

import random
import re

import pytest
import yaml

from support.completing import CURSOR, complete
from support.examples import ROOT
from support.library import Analysis, columns_of

EXAMPLES = sorted(file.name for file in (ROOT / "specs").glob("*.yaml"))
NEW_NAMES_UNDER = {"deps", "input", "output", "params", "returns", "fields", "types", "tools", "toolsets", "databases"}
NEW_NAMES_UNDER |= {"agents", "tests", "evals", "scores", "json"}
EXPRESSIONS = {"match", "for_each", "until", "when", "assert", "approval", "expect", "require"}
OWN_VALUES = {"description", "instructions", "prompt", "message", "ask", "fail", "fails", "id", "as", "thread", "env"}
OWN_VALUES |= {"default", "enum", "pattern", "url", "select", "timeout", "tool_timeout"}
DATA = {"input", "deps", "args", "result", "output", "tools", "steps"}
NAMED_BEFORE_THEY_EXIST = {"inbox.yaml": ["verdict", "good", "verdict", "advice"]}
"""A `repeat` that names a step further down. These are offered once that step is written."""


def words_of(text):
    """The offset and the text of each thing to be offered. None for the text where a name has to be invented."""
    return sorted(set(_words(yaml.compose(text), (), text, {})), key=lambda word: word[0])


def _words(node, path, text, allowed):
    in_test = (path[:1] == ("tests",) and not DATA.isdisjoint(path[2:])) or (
        path[:1] == ("x-broken-lamp",) and path[2:]
    )
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            is_new = path and path[-1] in NEW_NAMES_UNDER and "steps" not in path and path[0] != "tests"
            if not key.value.startswith(("x-", "<<")) and value.start_mark.index > key.start_mark.index:
                yield key.start_mark.index, None if is_new or path == ("tests",) else key.value
                yield from _words(value, (*path, key.value if not is_new else "*" + key.value), text, allowed)
    elif isinstance(node, yaml.SequenceNode):
        if path[-1].startswith("*") or path[-2:-1] == ("expected",) or path[-1] == "enum":
            allowed.update(dict.fromkeys((item.value for item in node.value), path[-1].lstrip("*")))
        else:
            for item in node.value:
                yield from _words(item, path, text, allowed)
    else:
        yield from _words_in_scalar(node, path, text, allowed, in_test)


def _words_in_scalar(node, path, text, allowed, in_test):
    start, end, key = node.start_mark.index, node.end_mark.index, path[-1]
    for tag in re.compile(r"\{[{%](.*?)[}%]\}").finditer(text, start, end):
        yield from _words_in_expression(text, *tag.span(1), allowed)
    if key in EXPRESSIONS or path[-2:-1] == ("scores",):
        yield from _words_in_expression(text, start, end, allowed)
    elif in_test or ("steps" in path and not {"args", "return"}.isdisjoint(path)):
        if node.value in ("true", "false") or key in ("kind", allowed.get(node.value)):
            yield start, node.value
    elif key in ("sql", "query"):
        statement = re.sub(r"\{\{.*?\}\}|(?<=AS )\w+", lambda own: " " * len(own[0]), text[start:end])
        yield from ((start + word.start(), word[0]) for word in re.finditer(r"ORDER BY|\w+", statement))
    elif key in ("python", "schema", "rows", "files"):
        yield from (
            (start + word.start(), word[0])
            for word in re.finditer(r"[^:.]+" if key == "python" else r"[^/]+", node.value)
        )
    elif node.value.startswith("ollama:"):  # Which models it has is up to the author.
        yield start, "ollama:"
    elif key not in OWN_VALUES and "{{" not in node.value and not re.fullmatch(r"[\d.]+", node.value):
        yield from ((start + word.start(), word[0]) for word in re.finditer(r"list of|\S+", node.value))


def _words_in_expression(text, start, end, allowed):
    pattern = re.compile(
        r"""attribute="(?P<path>[^"]*)"|"(?P<quoted>[^"]*)"|'[^']*'|(?<=for )\w+|(?P<name>\b[^\W\d]\w*)"""
    )
    for found in pattern.finditer(text, start, end):
        if found["path"]:
            yield found.start(), "attribute"
            yield from ((found.start("path") + word.start(), word[0]) for word in re.finditer(r"\w+", found["path"]))
        elif found["name"] or found["quoted"] in allowed:
            yield found.start(found.lastgroup), found[found.lastgroup]


def is_offered(word, completions):
    if word is None:
        return any(each.kind == "snippet" and "${1:" in each.snippet for each in completions)
    return any(each.label == word and each.span.start == each.span.end for each in completions)


@pytest.fixture(scope="module")
def analysis():
    return Analysis(ROOT, columns_of)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_every_known_word_is_offered_as_the_file_is_written(analysis, name):
    path, text = f"specs/{name}", (ROOT / "specs" / name).read_text("utf-8")
    words = words_of(text)
    missed = [(at, word) for at, word in words if not is_offered(word, complete(analysis, path, text[:at] + CURSOR))]
    later = [(at, word) for at, word in missed if is_offered(word, complete(analysis, path, _retyped(text, at)))]
    analysis.edit(path, None)
    assert [text[:at].splitlines()[-1] + CURSOR + str(word) for at, word in missed if (at, word) not in later] == []
    assert [word for _, word in later] == NAMED_BEFORE_THEY_EXIST.get(name, [])
    assert len(words) > len(text.splitlines()) / 2


def _retyped(text, at):
    """With the rest of the line gone, but the lines below it there."""
    return text[:at] + CURSOR + text[text.index("\n", at) :]


@pytest.mark.parametrize("name", EXAMPLES)
def test_any_cursor_in_any_broken_text_gets_an_answer_on_its_line(analysis, name):
    path, whole, chance = f"specs/{name}", (ROOT / "specs" / name).read_text("utf-8"), random.Random(name)
    answered = 0
    for _ in range(25):
        text = whole
        for _ in range(chance.randrange(4)):
            at = chance.randrange(len(text))
            text = (
                text[:at]
                + chance.choice(["", *"\"'{}[]:-|#&*.\t\n 😀", "{{", "{% "])
                + text[at + chance.randrange(30) :]
            )
        at = chance.choice([0, *(word.end() for word in re.finditer(r"\w*\W", text))])
        rest = chance.choice(["", text[at:], "\n" + text[at:].partition("\n")[2]])
        completions = complete(analysis, path, text[:at] + CURSOR + rest)
        answered += bool(completions)
        for each in completions:
            assert each.span.end == at
            assert "\n" not in text[each.span.start : at]
    analysis.edit(path, None)
    assert answered
