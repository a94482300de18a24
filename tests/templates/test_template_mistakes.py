"""In each case, «» mark the characters that the one diagnostic must point at."""

import random
import re

import pytest

from support.random_templates import EVERYTHING, random_template
from support.template_world import SPEC, build, diagnose, start_of

TEMPLATES = {
    "unknown-name": [
        ("Hi {{ «nickname» }}", "deps.nickname"),
        ("{{ «dep».name }}", "'deps'"),
        ("{{ «calls».get_order | length }}", "checks, 'approval', 'when' and tests"),
        ("{% if deps.nickname == «null» %}{% endif %}", "'none'"),
        ("{% if deps.tier == «pro» %}{% endif %}", '"pro"'),
        ("{{ «loop».index }}", "for"),
        ("{% for tag in deps.tags %}{% endfor %}{{ «tag» }}", "deps.tags"),
        ("{% if deps.vip %}{% set x = 1 %}{% endif %}{{ «x» }}", "'else'"),
    ],
    "unknown-field": [
        ("a\r\nb\r\n  {{- deps.«nmae» }}", "'name'"),
        ("{{ deps.address.«cty» | upper }}", "'city'"),
        ("{{ deps[«'frist-name'»] }}", 'deps["first-name"]'),
        ("{{ deps.tags.«length» }}", "deps.tags | length"),
        ("{{ deps.orders.«total» }}", 'map(attribute="total")'),
        ("{{ input.«amount» }}", "input is Resolved"),
        ("{{ deps.data.«a» }}", "'returns'"),
        ("{{ deps.orders | map(attribute=«'totl'») | sum }}", "'total'"),
        ("{% for t in deps.tags %}{{ loop.«idx» }}{% endfor %}", "'index'"),
        ("{% if deps.«nickame» %}{{ deps.nickname }}{% endif %}", "'nickname'"),
    ],
    "unknown-filter": [
        ("{{ deps.name | «uppercase» | trim }}", "'upper'"),
        ("{{ deps.name.«upper»() }}", "deps.name | upper"),
        ("{{ «len»(deps.tags) }}", "deps.tags | length"),
        ("{{ deps.tags | map(«'uper'») }}", "'upper'"),
    ],
    "unknown-test": [
        ("{% if input is not «Resolvd» %}{{ input.reason }}{% endif %}", "'Resolved'"),
        ("{{ deps.nickname is «defined» }}", "is not none"),
        ("{{ deps.tier is «pro» }}", '== "pro"'),
    ],
    "filter-arguments": [
        ("{{ deps.name | «replace»('a') }}", "replace(OLD, NEW)"),
        ("{{ deps.name | upper(«1») }}", "nothing"),
        ("{{ deps.tags | sort(revers=«true») }}", "'reverse'"),
        ("{{ deps.name | matches(«'[a'») }}", "close"),
        ("{{ deps.name | matches(«deps.name») }}", "written out"),
        ("{{ deps.orders | map(«'id'») }}", 'attribute="id"'),
    ],
    "wrong-operand": [
        ("{% for x in «deps.credit» %}{{ x.y }}{% endfor %}", "needs a list"),
        ("{% for x in «deps.stock» %}{% endfor %}", "deps.stock | list"),
        ("{{ «deps.name» + 1 }}", "'~'"),
        ("{{ («(deps.count + 1) * 2») | upper }}", "text"),
        ("{{ deps.count > «'3'» }}", "quotes"),
        ("{{ «deps.tags» > 0 }}", "| length"),
        ("{{ 1 / «0» }}", "zero"),
        ("{{ «deps.orders» | sort }}", "attribute"),
        ("{{ «deps.pool» }}", "live object"),
        ("{{ «deps» | tojson }}", "live object"),
    ],
    "unguarded-optional": [
        ("{{ «deps.nickname» }}", "default"),
        ("{{ «deps.limit» + 1 }}", "default(0)"),
        ("{{ «deps.billing».city }}", "if deps.billing"),
        ("{% if deps.nickname or deps.vip %}{{ «deps.nickname» }}{% endif %}", "default"),
        ("{% if deps.nickname %}{% endif %}{{ «deps.nickname» }}", "default"),
        ("{% for x in «deps.extras» %}{% endfor %}", "default([])"),
        ("{% set x = deps.limit %}{% if x %}{% set x = deps.limit %}{{ «x» }}{% endif %}", "default"),
    ],
    "impossible-comparison": [
        ("{{ deps.tier == «'gold'» }}", "'free', 'pro' or 'team'"),
        ("{{ deps.tier != «'Pro'» }}", "'pro'"),
        ("{{ deps.tier in ['pro', «'gold'»] }}", "gold"),
        ("{% if deps.tier == 'pro' %}{% elif deps.tier == «'pro'» %}{% endif %}", "'free' or 'team'"),
        ("{{ deps.count == «'3'» }}", "quotes"),
        ("{{ deps.vip == «'true'» }}", "quotes"),
        ("{{ deps.stars > «5» }}", "at most 5"),
        ("{{ deps.since < «'2026-02-30'» }}", "2026-01-31"),
        ("{{ «deps.name» is none }}", "never none"),
        ("{{ «input» is Address }}", "never Address"),
        ("{{ «3» in deps.tags }}", "string"),
    ],
    "unbalanced-block": [
        ("a\n«{% for tag in deps.tags %}»\n{{ tag }}\nb", "endfor"),
        ("{% if deps.vip %}«{% for t in deps.tags %}»{% endif %}", "endfor"),
        ("{% if deps.vip %}«{% endfor %}»", "endif"),
        ("«{% endif %}»", "no 'if'"),
        ("{% if deps.vip %}{% else %}«{% else %}»{% endif %}", "one 'else'"),
    ],
    "template-syntax": [
        ("{% if deps.vip «&&» deps.tags %}a{% endif %}", "'and'"),
        ("{% if deps.vip «||» deps.tags %}a{% endif %}", "'or'"),
        ("{% if «!»deps.vip %}a{% endif %}", "'not'"),
        ("{% if deps.tier «=» 'pro' %}a{% endif %}", "'=='"),
        ("{% if deps.tier «===» 'pro' %}a{% endif %}", "'=='"),
        ("{% if deps.vip %}{% «elseif» deps.tags %}{% endif %}", "'elif'"),
        ("{% if deps.vip %}{% «else» if deps.tags %}{% endif %}", "'elif'"),
        ("{% for t in deps.tags %}{% «end» %}", "'endfor'"),
        ("{% «macro» m() %}{% endmacro %}", "no tag"),
        ("Hi «{{» deps.name } and {{ deps.name }}", "'}}'"),
        ("Hi «{{» deps.name", "'}}'"),
        ("«{#» note", "'#}'"),
        ("«{% raw %}» a", "endraw"),
        ("{{ deps.name | default«(»'a' }}", "')'"),
        ("{{ deps.name ~ «'»a }}", "quote"),
        ("{{ deps.name ~ «“»a” }}", "straight"),
        ("{{ deps.name «|» }}", "filter"),
        ("{{ deps.name | default«:» 'a' }}", "default(...)"),
        ("{{ deps.vip «?» 'a' : 'b' }}", "else"),
        ("«{{ }}»", "nothing"),
        ("«{% for k, v in deps.stock %}»{{ k }}{{ v }}{% endfor %}", "MAP | list"),
        ("«{% include deps.name %}»", "quotes"),
    ],
    "missing-file": [("{% include «'nowhere.md'» %}", "nowhere.md")],
    "set-in-loop": [("{% set n = 0 %}{% for t in deps.tags %}{% set «n» = n + 1 %}{% endfor %}{{ n }}", "'sum'")],
}
CONDITIONS = [
    ("template-syntax", "«{{» args.amount }} > 100", "drop the braces: args.amount > 100"),
    ("template-syntax", "args.amount «>»", "missing"),
    ("template-syntax", "«(»args.amount > 1", "')'"),
    ("template-syntax", "args.amount > «$»100", "'$'"),
    ("unknown-name", "«get_order» | length > 0", "calls.get_order"),
    ("unguarded-optional", "args.amount > «calls.get_order[-1].result.total»", "default"),
]
CASES = [("template", code, *case) for code, cases in TEMPLATES.items() for case in cases]
CASES += [("condition", *case) for case in CONDITIONS]


@pytest.mark.parametrize(("form", "code", "marked", "says"), CASES)
def test_one_mistake_gets_one_diagnostic(form, code, marked, says):
    [found] = diagnose(re.sub("[«»]", "", marked), form)
    marked = marked.replace("\r\n", "\n")  # As the file is read.
    start, end = found.span.start - start_of(form), found.span.end - start_of(form)
    assert (found.code.name, start, end) == (code, marked.index("«"), marked.index("»") - 1)
    assert says in f"{found.message}\n{found.help}"


def test_independent_mistakes_are_all_reported():
    found = diagnose("{{ a && b }}\n{{ deps.nmae ~ deps.teir }}\n{% if deps.vip %}\n{{ deps.name | uper }}\n{{ 1 + }}")
    assert [each.span.line for each in found] == [1, 2, 2, 3, 4, 5]


def test_a_type_whose_mistake_is_reported_allows_anything():
    text = "{% for x in deps.data.a[0] | sort %}{{ x.y + 1 > deps.data | upper }}{% endfor %}"
    [found] = diagnose(text, spec=SPEC.replace("data: json", "data: Jsn"))
    assert found.code.name == "unknown-type"


def test_a_mistake_in_an_included_file_is_reported_there():
    [found] = diagnose("{% include 'typo.md' %}")
    assert (found.span.file.path, found.span.line, found.span.column) == ("specs/typo.md", 2, 9)


def test_files_that_include_each_other():
    [found] = diagnose("{% include 'ping.md' %}")
    assert (found.code.name, found.span.file.path) == ("template-cycle", "specs/pong.md")


def test_a_missing_value_cannot_make_a_check_pass():
    [found] = diagnose("not (args.amount > calls.get_order[-1].result.total)", "assertion", "Too much.")
    assert found.code.name == "unguarded-optional"


TOO_MUCH = {
    "repeated text": '{{ "a" * 10**10 }}',
    "unbounded repetition": '{{ "a" * deps.count }}',
    "powers": "{{ 9**9**9 }}{{ ((9**25)**25)**25 }}",
    "long number": "{{ " + "9" * 5000 + " }}",
    "infinity": "{{ 1e999 }}",
    "doubled text": "{% set x = 'ab' %}" + "{% set x = x ~ x %}" * 60 + "{{ x }}",
    "doubled list": "{% set x = [1] %}" + "{% set x = x + x %}" * 60 + "{{ x }}",
    "squared number": "{% set x = 99 %}" + "{% set x = x * x %}" * 60 + "{{ x }}",
    "squared through a filter": "{% set x = 99 %}" + "{% set x = (x | abs) * (x | abs) %}" * 60 + "{{ x }}",
    "replacement": "{{ 'a'" + " | replace('a', 'aaaaaaaaaa')" * 12 + " }}",
    "loops": "{% for x in deps.tags %}" * 12 + "a" + "{% endfor %}" * 12,
    "blocks": "{% if deps.vip %}" * 3000,
    "branches": "{% if deps.vip %}" + "{% elif deps.vip %}" * 500 + "{% endif %}",
    "brackets": "{{ " + "(" * 500 + "1" + ")" * 500 + " }}",
    "nots": "{{ " + "not " * 1500 + "true }}",
    "signs": "{{ " + "- " * 1500 + "1 }}",
    "inline ifs": "{{ " + "1 if deps.vip else " * 300 + "1 }}",
    "sum": "{{ 1" + " + 1" * 900 + " }}",
    "filters": "{{ deps.name" + " | trim" * 900 + " }}",
    "alternatives": "{{ deps.vip" + " or deps.vip" * 400 + " }}",
    "guards": "{{ deps.name" + " | first | default('a')" * 24 + " }}",
    "tokens": "{{ [" + "1, " * 5000 + "] }}",
    "tags": "{{ 1 }}" * 6000,
    "includes": "{% include 'fan0.md' %}",
    "text": "{% include 'long.md' %}" * 3,
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit(name):
    assert {(each.severity, each.code.name) for each in diagnose(TOO_MUCH[name])} == {("error", "template-limit")}


def test_damaged_templates_get_a_diagnostic_or_valid_python():
    scraps = [
        *"(){}[]%'\"|.,:=-~#\\\n",
        "{{",
        "}}",
        "{%",
        "%}",
        " if ",
        " is ",
        " not ",
        "none",
        "[]",
        "0",
        "²",
        "loop",
    ]
    for seed in range(150):
        rng = random.Random(seed)
        text = random_template(seed, EVERYTHING)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", *scraps]) + text[at + rng.choice((0, 1, 5)) :]
        compiled, found = build(text)
        assert compiled or found, text
        assert all(each.span.end <= len(text) and each.help for each in found), text
