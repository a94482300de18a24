import json
import re
from pathlib import Path

import pytest

from support.template_world import DEPS, ORDERS, PYTHON, SPEC, agent, build, diagnose, run, values

REFERENCE = (Path(__file__).parents[2] / "docs/reference/templates.md").read_text(encoding="utf-8")
DOCUMENTED = re.findall(r"`(\{\{ [^`]*)` \| `([^`]*)` \|$", REFERENCE.replace("\\|", "|"), re.MULTILINE)

CASES = [
    ("{{ deps.vip }} {{ deps.address }}", 'true {"city": "Zürich", "zip": null}'),
    ("{{ deps.data }} {{ [deps.since, deps.price] }}", '{"a": [1, null]} ["2026-03-01", "19.90"]'),
    ("{{ deps.limit | default(0) }} {{ 0 | default(5) }} {{ '' | default('x', true) }}", "0 0 x"),
    ("{{ deps.billing.city | default('nowhere') }}", "nowhere"),
    ("{{ deps.orders[0].items | join('+') }} {{ deps.stock.items }} {{ deps['first-name'] }}", "mug+tea 7 Ada"),
    ("[{{ deps.tags[7] | upper }}{{ deps.stock.tea }}{{ 1 / deps.scores[1] }}{{ deps.orders[1].items | max }}]", "[]"),
    ("{{ deps.limit | default(deps.stock.tea) | default(deps.stock.mug) }}", "2"),
    ("{{ deps.price + 0.1 }} {{ deps.price * deps.credit }} {{ deps.discount | default(0.5) }}", "20.00 49.750 0.5"),
    ("{{ deps.orders | sum(attribute='price') == 0.3 }} {{ deps.price in [19.9] }}", "true true"),
    ("{{ 1.1 | round(1, 'ceil') }} {{ deps.price | round(0, 'floor') }}", "1.1 19"),
    ("{{ deps.since > '2026-01-01' }} {{ deps.seen == '2026-03-05' }} {{ deps.seen - deps.since }}", "true true 4"),
    ("{{ deps.seen < '2026-03-05T10:30' }} {{ deps.key == '123E4567-E89B-12D3-A456-426614174000' }}", "true true"),
    (r"{{ 'a-12' | matches('\b\d+$') }} {{ 'a-12' | matches('\\-\\d') }} {{ 'a' | matches('^b') }}", "true true false"),
    ("{{ deps.outcomes | select('Resolved') | sum(attribute='amount') }}", "4.0"),
    ("{% for o in deps.outcomes %}{{ o.reason if o is Escalate else o.amount }};{% endfor %}", "odd;4.0;"),
    ("{% for k in deps.stock | list %}{{ k }}={{ deps.stock[k] }} {% endfor %}", "mug=2 items=7 "),
    ("{% for deps in deps.tags %}{% set len = deps | length %}{{ len }}{% endfor %}{{ deps.count }}", "3453"),
    ("{% if deps.vip %}{% set x = 1 %}{% else %}{% set x = 'a' %}{% endif %}{{ x }}", "1"),
    ("{% include 'tone.md' %}\nGo. ({% include 'tone.md' %})", "Be kind to ada o'neil.\nGo. (Be kind to ada o'neil.)"),
    ("{% for tag in deps.tags[:2] %}\n{% include 'row.md' %}\n{% endfor %}", "*red\n*Blue\n"),
    ('{"a": "{{ deps.count }}"} \\N """ \0 \u2028 {{ "{{" }}\r\n.', '{"a": "3"} \\N """ \0 \u2028 {{\n.'),
    ("{% if deps.vip %}" * 16 + "{{ " + "(" * 16 + "1" + ")" * 16 + " }}" + "{% endif %}" * 16, "1"),
    ("{{ deps.count" + " + 1" * 45 + " }}", "48"),
]


@pytest.mark.parametrize(("template", "expected"), CASES + DOCUMENTED)
def test_rendering(template, expected):
    compiled, found = build(template)
    assert found == []
    assert run(compiled, values()) == expected


def test_a_value_is_not_rendered_again():
    assert run(build("{{ deps.name }}!")[0], values(name="{{ 7 * 7 }} {x}")) == "{{ 7 * 7 }} {x}!"


def test_plain_text_is_a_constant():
    compiled, _ = build("Be {# very #}brief {% raw %}{{ x }}{% endraw %}.\n")
    assert (compiled.constant, compiled.uses) == ("Be brief {{ x }}.", frozenset())
    assert build("{{ deps.name }}")[0].constant is None


def test_generated_code_is_plain():
    compiled, _ = build("{% set unused = input %}{% for tag in deps.tags %}\n{{ loop.index }}. {{ tag }}\n{% endfor %}")
    assert compiled.uses == {"deps"}
    assert compiled.body.split("\n") == [
        "parts: list[str] = []",
        "for tag_number, tag in enumerate(deps.tags, 1):",
        '    parts.append(f"{tag_number}. {tag}\\n")',
        'return "".join(parts)',
    ]


@pytest.mark.parametrize("guard", ["calls.get_order | length > 0", "calls.get_order", "calls.get_order | length != 0"])
@pytest.mark.parametrize("call", ["calls.get_order[-1]", "(calls.get_order | last)"])
def test_a_guarded_condition(guard, call):
    compiled, _ = build(f"{guard} and args.amount <= {call}.result.total", "condition")
    answers = [run(compiled, values(fetched)) for fetched in ([], ORDERS[:1], ORDERS)]
    assert answers == [False, True, False]
    assert {type(answer) for answer in answers} == {bool}


def test_an_expectation_about_a_call_that_was_not_made_is_false():
    test = "tests: {t: {input: {amount: 1, reply: a}, expect: ['calls.get_order[0].args.amount == 1']}}"
    diagnose("deps.vip", "condition", spec=SPEC + test.replace("expect:", f"deps: {json.dumps(DEPS)}, expect:"))
    [expected] = agent().tests[0].expectations
    assert [run(expected.condition, values(fetched)) for fetched in ([], ORDERS)] == [False, True]


def test_a_check_on_a_call_that_was_not_made_fails():
    total = "(calls.get_order | last).result.total"
    compiled, _ = build(f"args.amount <= {total}", "assertion", f"At most {{{{ {total} | default(0) }}}}.")
    assert [run(compiled, values(fetched)) for fetched in ([], ORDERS[:1], ORDERS)] == [
        "At most 0.",
        None,
        "At most 5.0.",
    ]


def test_a_message_knows_that_its_condition_failed():
    compiled, _ = build("input is Escalate or input.amount < 10", "assertion", "{{ input.amount }} is too much.")
    assert run(compiled, values()) == "20.0 is too much."
    assert run(compiled, values(input=PYTHON["Escalate"](reason="", reply=""))) is None
