"""Each "did you mean" is an edit, which removes its diagnostic."""

import re

import pytest

from support.codes import code_names, entry
from support.examples import ROOT
from support.library import Analysis

DATABASE = "databases: {shop: {dialect: postgres, schema: _shop.sql, url: 'postgresql://127.0.0.1:9/shop'}}\n"
SCHEMA = "CREATE TYPE state AS ENUM ('open', 'closed'); CREATE TABLE orders (total integer NOT NULL, state state);"


def fixed(fix):
    text = fix.span.file.text
    return text[: fix.span.start] + fix.text + text[fix.span.end :]


def apply_each(analysis):
    """Gives how many there were."""
    count = 0
    for found in analysis.diagnostics():
        fixes = analysis.fixes(found)
        assert fixes or "did you mean" not in found.help, found
        for fix in fixes:
            analysis.edit(fix.span.file.path, fixed(fix))
            left = analysis.diagnostics(fix.span.file.path, importers=True)
            assert (found.message, found.span.line) not in [(each.message, each.span.line) for each in left], fix
            analysis.edit(fix.span.file.path, None)
            count += 1
    return count


@pytest.mark.parametrize("case", ["key", "type", "habit", "sharing", "handoff", "sql", "workflow"])
def test_the_golden_mistakes(case):
    assert apply_each(Analysis(ROOT / f"tests/golden/{case}-mistakes"))


def test_the_examples_of_the_codes(scratch):
    count, root = 0, scratch.root
    for name in code_names():
        _, examples = entry(name)
        if "Wrong" in examples:
            scratch.root = root / name
            scratch.spec("example", examples["Wrong"])
            for title, text in examples.items():
                if path := re.fullmatch("With `(.*)`", title):
                    scratch.write(path[1], text)
            count += apply_each(Analysis(scratch.root))
    scratch.root = root
    assert count > 10


def test_no_stage_words_a_guess_by_itself():
    """One that did would have no fix."""
    sources = (ROOT / "compiler/agentc_compiler").rglob("*.py")
    assert [file.name for file in sources if "did you mean '{" in file.read_text("utf-8")] == ["wording.py"]


def sql(query, more=""):
    return f'{DATABASE}tools: {{t: {{description: Ask., {more}sql: "{query}"}}}}'


@pytest.mark.parametrize(
    "spec",
    [
        "«instrutions|instructions»: Hi",
        "deps: {name: string}\ninstructions: >\n  Dear 🙂\n  {{ deps.«nmae|name» | upper }}",
        "deps: {name: string}\ninstructions: 'Hi {{ «name|deps.name» }}'",
        "deps: {name: string}\ninstructions: 'Hi {{ deps.name | «uper|upper» }}'",
        "deps: {name: string}\ninstructions: 'Hi {{ deps.name | truncate(«lenght|length»=20) }}'",
        "deps: {n: number}\ninstructions: 'Hi {{ deps.n | round(1, \"«flor|floor»\") }}'",
        "deps: {n: integer}\ninstructions: '{% if deps.n is «evn|even» %}Hi{% endif %}'",
        "deps: {n: list of string}\ninstructions: '{% for x in deps.n %}{{ loop.«indx|index» }}{% endfor %}'",
        "deps: {n: [open, closed]}\ninstructions: '{% if deps.n == \"«opne|open»\" %}Hi{% endif %}'",
        "deps: {n: [\"it's\", other]}\ninstructions: '{% if deps.n == \"«its|it''s»\" %}Hi{% endif %}'",
        "deps: {n: {type: ['red, dark', blue], default: «red dark|\"red, dark\"»}}",
        "types: {Line: {fields: {price: number}}}\ndeps: {a: list of «Lien|Line»}",
        "types: {L: {fields: {price: number}}}\ndeps: {a: list of L}\n"
        "instructions: '{{ deps.a | sum(attribute=\"«prize|price»\") }}'",
        "deps: {a: {type: string, «max|max_length»: 3}}",
        "model: «antropic|anthropic»:claude-sonnet-5-5",
        "instructions: {file: ./«_tome.md|_tone.md»}",
        "model: anthropic:claude-sonnet-5-5\ncapabilities: [«web_serch|web_search»]",
        "output_schema: {type: object, properties: {name: {type: «strng|string»}}}",
        "output_schema: {type: object, properties: {name: {type: string}}, required: [«nmae|name»]}",
        "tools: {t: {description: Ask., agent: «helpr|helper»}}",
        sql("SELECT o.«totl|total» FROM orders o"),
        sql("SELECT total FROM «ORDRS|orders»"),
        sql("SELECT total FROM orders WHERE state = '«opne|open»'"),
        sql("SELECT total FROM orders WHERE state = {{ args.s }}", "params: {s: [«opne|open», closed]}, "),
        "types: {Row: {fields: {«totl|total»: integer}}}\n" + sql("SELECT total FROM orders", "returns: list of Row, "),
    ],
)
def test_the_fix_writes_what_was_meant(scratch, spec):
    scratch.write("specs/_shop.sql", SCHEMA)
    scratch.write("specs/_tone.md", "Be kind.")
    scratch.spec("helper", "description: Helps.")
    right = scratch.spec("a", re.sub(r"«.*\|(.*)»", r"\1", spec)).read_text("utf-8")
    scratch.spec("a", re.sub(r"«(.*)\|.*»", r"\1", spec))
    analysis = Analysis(scratch.root)
    [fix] = {fix for found in analysis.diagnostics() for fix in analysis.fixes(found)}
    assert fixed(fix) == right
    analysis.edit("specs/a.yaml", right)
    assert analysis.diagnostics() == []


def test_a_setting_of_the_project(scratch):
    scratch.write("agentc.toml", 'spesc = "specs"\n')
    analysis = Analysis(scratch.root)
    [fix] = analysis.fixes(*analysis.diagnostics())
    assert (fix.title, fixed(fix)) == ("Change 'spesc' to 'specs'", 'specs = "specs"\n')
