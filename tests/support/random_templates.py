"""Random well-typed templates over `template_world`, and values to render them with."""

import random
import re

from support.template_world import ORDERS

# `<kind>` is replaced by an expression of that kind. These mean the same here and in Jinja.
SHARED = {
    "text": [
        *(
            "deps.name",
            "deps.address.city",
            "deps.tier",
            "deps['first-name']",
            '"a b"',
            "'it\\'s {x} #1'",
            "'q\"\\\\n'",
        ),
        *("(<text> | upper)", "(<text> | lower)", "(<text> | title)", "(<text> | trim)", "(<text> ~ <int> ~ <text>)"),
        *("(<text> | replace('a', <text>))", "(<text> | truncate(4))", "(<text> | truncate(5, true, '~', 0))"),
        *("(<text> | indent(2, true))", "(<text> | indent(blank=true))", "(<texts> | join(', '))", "(<ints> | join)"),
        *("(<text> if <test> else <text>)", "(deps.nickname or <text>)", "(<text> + <text>)", "<text>[1:3]"),
        *("(<texts> | first | default(<text>))", "(<texts> | max | default('-'))", "(<texts>[1] | default('?'))"),
        *("(deps.nickname if deps.nickname is not none else <text>)", "(deps.billing.city | default(<text>))"),
        *("(<orders> | join('/', attribute='id'))", "(<text> * 2)", "(deps.level | default('no', true))"),
    ],
    "int": [
        *("deps.count", "deps.stars", "2", "-7", "deps.since.year", "(<text> | length)", "(<texts> | length)"),
        *("(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)", "(<int> // deps.stars)", "(<int> % 3)", "(-<int>)"),
        *("(<int> | abs)", "(<ints> | sum)", "(<ints> | min | default(0))", "(<int> if <test> else <int>)"),
        *("(deps.stock[<text>] | default(<int>))", "(deps.limit or <int>)", "(deps.stars ** 2)"),
        "(<ints>[<int>] | default(1))",
    ],
    "number": [
        *("deps.credit", "0.25", "<int>", "(<int> / 4)", "(<number> + <number>)", "(<number> * 1.5)"),
        *("(<number> | round(1))", "(<number> | round)", "(<orders> | sum(attribute='total'))"),
    ],
    "test": [
        *("deps.vip", "deps.nickname", "deps.tags", "deps.count", "deps.name", "deps.consent", "deps.limit is none"),
        *("deps.tier == 'pro'", "deps.level != 'low'", "deps.tier in ['free', 'team']", "deps.consent == true"),
        *("(not <test>)", "(<test> and <test>)", "(<test> or <test>)", "<number> < <number>", "<text> == <text>"),
        *("<text> in <texts>", "<text> not in <text>", "<int> is even", "<int> == <int>", "<text> in deps.stock"),
        *("(deps.limit is not none and deps.limit > <int>)", "0 < <int> <= 5", "deps.code == 7", "<texts> == <texts>"),
    ],
    "texts": [
        *("deps.tags", "['b', 'A']", "(deps.extras or [])", "(deps.stock | list)", "[<text>, <text>]", "<texts>[:2]"),
        *("(<texts> | sort)", "(<texts> | sort(reverse=true))", "(<texts> | map('upper') | list)"),
        *("(<texts> | reject('eq', <text>) | list)", "(<orders> | map(attribute='id') | list)", "(<texts> + <texts>)"),
        "(<orders> | map(attribute='note') | select | list)",
    ],
    "ints": [
        *("deps.scores", "[<int>, 1]", "(<ints> | select('odd') | list)", "(<ints> | select('>', <int>) | list)"),
        *("(<texts> | map('length') | list)", "(<ints> | sort)"),
    ],
    "orders": [
        *("deps.orders", "(<orders> | selectattr('note') | list)", "(<orders> | sort(attribute='id'))"),
        "(<orders> | rejectattr('total', 'gt', <number>) | list)",
    ],
    "block": [
        *("plain {x} 100% \\n \"q\" 'é'", "\n", "  indented\n", "{# note #}\n", "{% raw %}{{ kept }}{% endraw %}"),
        *("{{ <text> }}", "{{ <int> }}", " {{- <number> -}} ", "{{ v }}{{ n }}", "{{ <text> if <test> }}"),
        *("<block><block>", "<block><block><block>", "{% set v = <text> ~ v %}", "{% set n = <int> %}"),
        *("{% set v = <int> %}{{ v + 1 }}", "{{ <texts> | last }}", "  {% if <test> %}\n<block>  {% endif %}\n"),
        "{% if <test> %}<block>{% elif <test> %}<block>{%- else -%}<block>{% endif %}",
        "{% if deps.billing and deps.billing.zip %}{{ deps.billing.zip | upper }}<block>{% endif %}",
        "{% for list in <texts> %}\n{{ loop.index }}/{{ loop.length }} {{ list }}<block>{% else %}<block>{% endfor %}",
        "{% for n in <ints> if n > 1 %}{{ loop.revindex0 }}<block>{% if not loop.last %},{% endif %}{% endfor %}",
        "{% for item in <orders> if item.note %}{{ item.note | trim }}<block>{% else %}none{% endfor %}",
        "{% for Order in <orders> %}{% if loop.first %}<block>{% endif %}{% endfor %}",
    ],
}
# These have a documented meaning of their own, so only the type checkers judge them.
OWN = {
    "text": [
        *("(deps.nickname | default(<text>))", "(deps.data | tojson)", "(<any> ~ '')", "(<text> | first)"),
        *("(input.reason if input is Escalate else input.reply)", "(<orders> | last).id", "(<any> | tojson)"),
        *("(<orders>[0].note | default('-'))", "(deps.code if deps.code is string else 'n')"),
        "{'free': 'a', 'pro': <text>}[deps.tier]",
    ],
    "int": ["(deps.limit | default(<int>))", "(<int> // <int>)", "(deps.seen - deps.since)", "deps.stock.mug"],
    "number": [
        *("deps.price", "(deps.discount | default(0.5))", "(<orders> | sum(attribute='price'))", "(<number> / <int>)"),
        *(
            "(<number> | round(2, 'ceil'))",
            "(<number> if <test> else <number>)",
            "(<orders> | max(attribute='total')).total",
        ),
    ],
    "test": [
        *(
            "deps.since >= '2026-01-01'",
            "deps.seen < '2026-03-05T11:00Z'",
            "deps.seen > deps.since",
            "input is Resolved",
        ),
        *("(<text> | matches('^a'))", "deps.data == <any>", "deps.discount == <number>", "<number> in <ints>"),
        *(
            "(<orders>[-1].note and deps.vip)",
            "(<texts> | first) is none",
            "deps.key == <text>",
            "deps.code is integer",
        ),
        "(deps.outcomes[0] is Resolved and deps.outcomes[0].amount > <number>)",
    ],
    "texts": ["(deps.extras | default([]))", "(deps.outcomes | select('Escalate') | map(attribute='reason'))"],
    "any": ["<text>", "<number>", "(<test>)", "<texts>", "<orders>", "deps.address", "[<text>, <int>]", "deps.since"],
    "block": [
        "{{ <any> }}",
        "{% if <test> %}{% set w = <any> %}{% else %}{% set w = <any> %}{% endif %}{{ w | default('') }}",
        "{% set o = <orders> | first %}{% if o %}{{ o.id }}<block>{% endif %}",
        "{% set xs = <texts> %}{% for x in xs | default([]) %}{{ x }}{% endfor %}",
    ],
}
EVERYTHING = {kind: SHARED.get(kind, []) + OWN.get(kind, []) for kind in SHARED | OWN}
_HOLE = re.compile(r"<([a-z]+)>")


def random_template(seed, grammar):
    rng = random.Random(seed)

    def expand(kind, depth):
        forms = grammar[kind]
        if depth <= 0:
            forms = [form for form in forms if not _HOLE.search(form)]
        return _HOLE.sub(lambda hole: expand(hole[1], depth - rng.choice((1, 1, 2))), rng.choice(forms))

    return "{% set v = deps.name %}{% set n = 1 %}" + "".join(expand("block", 4) for _ in range(3)) + "{{ v }}"


def random_deps(seed):
    rng = random.Random(seed)
    options = {
        "name": ["", "ada o'neil-x (jr)", " a\n\nb ", "mug"],
        "nickname": [None, "", "Al"],
        "tier": ["free", "pro", "team"],
        "level": [None, "low", "high"],
        "count": [0, 3, -4],
        "limit": [None, 0, 9],
        "vip": [True, False],
        "consent": [None, True, False],
        "tags": [[], ["a b"], ["red", "Blue", "mug"]],
        "extras": [None, [], ["x"]],
        "scores": [[], [3, 0, 8]],
        "orders": [[], ORDERS],
        "billing": [None, {"city": "Oslo"}, {"city": "Rome", "zip": "x1"}],
        "discount": [None, "0.25"],
        "code": [7, "seven"],
    }
    return {name: rng.choice(values) for name, values in options.items()}
