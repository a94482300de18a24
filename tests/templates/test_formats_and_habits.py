"""Money, dates and splitting, and the warnings for habits from elsewhere."""

from decimal import localcontext

import pytest

from support.template_world import build, run, values

RENDERED = [
    ("2.675 | round(2, 'half_up')", {}, "2.68"),
    ("(1.15 * 3) | round(1, 'half_up')", {}, "3.5"),
    ("-2.5 | round(0, 'half_up')", {}, "-3.0"),
    ("deps.count | round(-1, 'half_up')", {"count": 25}, "30"),
    ("deps.price | round(2, 'half_up')", {"price": "0.125"}, "0.13"),
    ("deps.price | round(2, 'half_up')", {"price": "-0.001"}, "0.00"),
    ("deps.price | round(-2, 'half_up')", {"price": "1250"}, "1300"),
    ("deps.price | round(2, 'half_up')", {"price": "1" * 40 + ".005"}, "1" * 40 + ".01"),
    ("deps.price | round(2, 'floor')", {"price": "0." + "9" * 40}, "0.99"),
    ("deps.price | format_number", {"price": "-1234567.80"}, "-1,234,567.80"),
    ("deps.credit | format_number(2)", {"credit": 999.995}, "1,000.00"),
    ("deps.credit | format_number(0)", {"credit": 1234567890123456.0}, "1,234,567,890,123,456"),
    ("deps.count | format_number(1, ' ', ',')", {"count": 12345}, "12 345,0"),
    ("deps.scores[:1] | map('format_number', 2) | join", {}, "3.00"),
    ("deps.since | format_date('YYYY年M月D日 ddd MMM')", {"since": "0987-03-01"}, "0987年3月1日 Thu Mar"),
    (
        "deps.seen | format_date('YYYY-MM-DDTHH:mm:ssZ')",
        {"seen": "2026-03-05T09:07:01-03:30"},
        "2026-03-05T09:07:01-03:30",
    ),
    ("deps.seen | format_date('[at] h:mm A')", {"seen": "2026-03-05T00:30:00Z"}, "at 12:30 AM"),
    ("deps.name | split | last", {}, "o'neil"),
    ("deps.name | split(',')", {"name": "a,,b"}, '["a", "", "b"]'),
    ("deps.name | split(',')", {"name": ""}, "[]"),
    ("'ab' | split(deps.name)", {"name": ""}, '["ab"]'),
    ("(deps.name | split('@'))[1] | default('none')", {}, "none"),
]


@pytest.mark.parametrize(("expression", "deps", "expected"), RENDERED)
def test_rendering(expression, deps, expected):
    compiled, found = build(f"{{{{ {expression} }}}}")
    assert found == []
    with localcontext(prec=3):
        assert run(compiled, values(**deps)) == expected


@pytest.mark.parametrize(
    ("expression", "help"),
    [
        ("deps.seen.strftime('%d.%m.%Y at %H:%M')", 'deps.seen | format_date("DD.MM.YYYY [at] HH:mm")'),
        ("deps.since | date('%b %-d')", 'format_date("MMM D")'),
        ("deps.since | format", 'format_date("D MMMM YYYY")'),
        ("'%.2f' | format(deps.price)", "format_number(2)"),
        ("'{:.2f}'.format(deps.price)", "format_number(2)"),
        ("'%.2f' % deps.price", "format_number(2)"),
        ("deps.price.toFixed(1)", "deps.price | format_number(1)"),
        ("deps.name.split(',')", 'deps.name | split(",")'),
        ("deps.price | round(2, 'half-up')", "half_up"),
        ("deps.price | format_number(2, '.')", 'decimal_mark=","'),
        ("deps.name | format_date('D')", "date or datetime"),
        ("deps.since | format_date(deps.name)", "D MMMM YYYY"),
        ("deps.since | format_date('%Y')", 'format_date("YYYY")'),
        ("deps.since | format_date('dd/MM/yyyy')", "write DD"),
        ("deps.since | format_date('YYYY-mm-DD')", "MM for the month"),
        ("deps.since | format_date('D of MMMM')", "[of]"),
        ("deps.since | format_date('D [D')", "a pair"),
        ("deps.since | format_date('HH')", "use a datetime"),
        ("deps.seen | format_date('HH:MM')", "mm for the minutes"),
        ("deps.seen | format_date('hh:mm')", "HH for 24 hours"),
        ("deps.name | split('')", 'split(",")'),
    ],
)
def test_a_mistake_shows_the_right_form(expression, help):
    compiled, [found] = build(f"{{{{ {expression} }}}}")
    assert compiled is None
    assert help in found.help


@pytest.mark.parametrize(
    ("condition", "is_constant"),
    [
        *((text, True) for text in ("true", "not false", "1 < 2", "'args.amount > 5'", "deps.count == deps.count")),
        *((text, True) for text in ("deps.tier == 'pro' or 'team'", "deps.address", "deps.tags | length >= 0")),
        *((text, False) for text in ("deps.vip", "deps.billing", "deps.count >= 0", "deps.tier in ['pro', 'team']")),
    ],
)
def test_constant_conditions(condition, is_constant):
    compiled, found = build(condition, "assertion")
    assert compiled
    assert [each.code.name for each in found] == ["constant-condition"] * is_constant


DEPS = """
deps:
  token: {type: secret, env: SHOP_TOKEN}
  shop: {type: string, env: SHOP_NAME}
  note: optional string
  total: decimal
  id: integer
"""


def http(request):
    return f"tools:\n  t:\n    description: Asks.\n    http: {{method: POST, {request}}}"


@pytest.mark.parametrize(
    ("text", "help"),
    [
        (http("url: 'https://a.example', headers: {A: 'Bearer ${{ deps.token }}'}"), "write {{ deps.token }}"),
        (http("url: 'https://a.example', headers: {A: '${shop_id}'}"), "env: shop_id"),
        (http("url: 'https://a.example/orders/${{ deps.id }}'"), "write {{ deps.id }}"),
        (http("url: 'https://a.example', query: {id: '${{deps.id}}'}"), "write {{ deps.id }}"),
        (http("url: 'https://a.example', json: {text: 'Pay ${{ deps.total }}'}"), None),
        ("instructions: Hi ${{ deps.note | default('you') }}", "write {{ deps.note | default('you') }}"),
        ("instructions: Work for ${COMPANY}.", "'company: {type: string, env: COMPANY}'"),
        ("instructions: Work for ${SHOP_NAME:-us}.", "write {{ deps.shop }}"),
        ("instructions: Use ${SHOP_TOKEN}.", "must not reach the model"),
        ("tools: {t: {description: Asks., external: true, when: 1 < 2}}", "write a condition"),
        ("instructions: Be {% if deps.shop == 'a' or 'b' %}kind{% endif %}", 'in ["a", "b"]'),
        ("output_checks: [{assert: true, message: Again.}]", "write a condition"),
        ("instructions: Work for $SHOP_NAME.", "write {{ deps.shop }}"),
        ("instructions: Work for $COMPANY.", "env: COMPANY"),
        ("instructions: Greet $NAME.", "env: NAME"),
        ("instructions: Work for $SHOP.", "write {{ deps.shop }}"),
        ("instructions: Watch $AAPL and $GOOGL.", None),
        ("instructions: Pay ${{ deps.total }}, ${{ deps.total | format_number(2) }}, $5 or $USD 5.", None),
        ("instructions: Say {% raw %}${HOME} ${% endraw %}{{ deps.shop }}", None),
    ],
)
def test_habits_in_a_spec(scratch, text, help):
    scratch.spec("a", DEPS + text)
    found = scratch.build()
    assert [(each["severity"], help in each["help"]) for each in found] == [("warning", True)] * bool(help), found


@pytest.mark.parametrize(
    ("first", "second", "severity"),
    [("output.city == 'Oslo'", "output.count == 2", "error"), ("output.count == 4", "output.count", "warning")],
)
def test_an_expectation_that_is_indented_too_far(scratch, first, second, severity):
    test = f"tests:\n  t:\n    prompt: Hi\n    expect:\n      - {first}\n        - {second}"
    scratch.spec("a", f"output: {{city: string, count: integer}}\n{test}")
    assert [(each["severity"], each["code"], each["line"]) for each in scratch.build()] == [
        (severity, "indentation", 7)
    ]


def test_the_generated_code_is_well_typed(scratch):
    filters = "round(2, 'half_up') | format_number(2) | split('.') | first"
    shown = f"{{{{ deps.total | {filters} }}}} {{{{ deps.id | {filters} }}}} {{{{ run.today | format_date('D') }}}}"
    scratch.spec("a", f"{DEPS}instructions: Pay {shown}")
    assert scratch.build(typecheck=True) == []
