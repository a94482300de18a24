"""What is offered at a cursor, and what a file reads like once it is accepted."""

import json
from textwrap import dedent

import pytest
import xlsxwriter

from support.completing import accepted, complete
from support.library import Analysis, columns_of

SPEC = "specs/example.yaml"
MODEL = "model: ollama:qwen3\n"
FILES = {
    "specs/helper.yaml": MODEL
    + "deps: {tier: [free, pro]}\ninput: {topic: string, depth: [quick, full]}\nprompt: '{{ input }}'\n"
    + "output: {verdict: boolean}",
    "specs/seats.yaml": MODEL + "description: Seats.\ndeps: {plane: string}",
    "specs/broken.yaml": MODEL + "instructions: '{{ nothing }}'\noutput: {answer: string}",
    "specs/_shared.yaml": "types: {Money: {type: decimal, description: In euros.}}\n"
    "tools: {ping: {description: Pings., params: {host: string}, value: pong}}\n"
    "capabilities: [{id: polite, description: Good manners., instructions: Be polite.}]",
    "specs/_db/shop.sql": "CREATE TABLE product (sku TEXT NOT NULL, price REAL);"
    "CREATE TABLE sale (day DATE, sku TEXT);",
    "specs/_rows.csv": "\ufeffprompt;team;Due date\r\nHi;a;b\r\n",
    "specs/_api.yaml": "openapi: 3.1.0\ninfo: {title: T, version: '1'}\nservers: [{url: 'https://api.example'}]\n"
    "paths: {/pets: {get: {operationId: list_pets, responses: {'200': {description: OK}}}}}",
    "specs/_tone.md": "Be kind.",
    "shop/orders.py": 'def find(id):\n    """Finds one."""\n\ndef _hidden(): ...\n',
}
DEPS = (
    MODEL
    + """types:
  Card: {fields: {last4: string}}
  Bank: {fields: {iban: string}}
deps:
  name: {type: string, description: What to call them.}
  nick: optional string
  count: integer
  since: date
  plan: [free, pro plus]
  paid_by: Card or Bank
  odd-one: string
  orders:
    type: list of Order
"""
).replace("deps:", "  Order: {fields: {total: number, state: [open, done], card: optional Card}}\ndeps:")
TOOL = MODEL + "tools:\n  t:\n"
SQL = MODEL + "databases: {shop: {dialect: sqlite, schema: _db/shop.sql, url: shop.db}}\n"
FLOW = (
    MODEL
    + """imports: _shared.yaml
agents:
  sort: {instructions: Sorts mail., output: {topic: [spam, order, other], codes: list of string}}
steps:
  - {id: first, agent: sort, prompt: Go.}
"""
)


@pytest.fixture
def analysis(scratch):
    for path, text in FILES.items():
        scratch.write(path, text)
    return Analysis(scratch.root, columns_of)


def labels(analysis, text, path=SPEC):
    return [each.label for each in complete(analysis, path, text)]


def one(analysis, text, label):
    [found] = [each for each in complete(analysis, SPEC, text) if each.label == label]
    return found


def expect(analysis, text, wanted, path=SPEC):
    """`wanted` has labels between commas. One with a ! before it must not be offered."""
    found, listed = labels(analysis, text, path), wanted.split(", ")
    assert [each for each in listed if (each.removeprefix("!") in found) == (each[0] == "!" and each != "!=")] == [], (
        found
    )


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("‸", "model, instructions, steps, agents"),
        (MODEL + "ins‸\ndescription: Hi", "instructions, !model, !description"),
        (MODEL + "instructions: Hi\n‸", "tools, !steps, !agents"),
        (MODEL + "agents: {}\n‸", "steps, !instructions"),
        (MODEL + "output: string\n‸", "input, !output_schema"),
        (MODEL + "limits: {requests: 1, ‸", "cost, !requests"),
        (MODEL + "limits: {\n  requests: 1,\n  ‸\n}", "cost, !requests"),
        (MODEL + "limits:\n  ‸\n  requests: 1", "cost, !requests"),
        (TOOL + "    ‸", "description, http, sql, params, !method"),
        (TOOL + "    http: {url: x}\n    ‸", "params, !sql, !python, !context, !deps"),
        (TOOL + "    agent: helper\n    ‸", "deps, input, !params, !returns"),
        (TOOL + "    http:\n      json: {}\n      ‸", "url, !form"),
        (TOOL + "    checks:\n      - assert: true\n        ‸", "message, !python"),
        (FLOW + "  - ‸", "id, agent, match, return"),
        (FLOW + "  - tool: ping\n    ‸", "args, retries, when, !prompt, !agent, !cases"),
        (FLOW + "  - {for_each: x, ‸}", "as, steps, !until, !args"),
        (MODEL + "deps:\n  a:\n    type: string\n    ‸", "env, default, !fields"),
        (MODEL + "output:\n  a: {type: string, ‸", "description, !env"),
        (MODEL + "tests:\n  t:\n    ‸", "prompt, script, expect, !steps, !fails"),
        (MODEL + "capabilities:\n  - ‸", "web_search, id, python, compaction"),
        (MODEL + "capabilities:\n  - compaction:\n      ‸", "keep"),
        (MODEL + "handoffs:\n  seats:\n    ‸", "when, deps"),
        (MODEL + "instructions:\n  - ‸", "file"),
    ],
)
def test_keys(analysis, text, wanted):
    expect(analysis, text, wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (TOOL + "    http: {method: ‸", "GET, POST"),
        (TOOL + "    sequential: ‸", "true, false"),
        (TOOL + "    approval: ‸", "true, calls"),
        (TOOL + "    timeout: ‸", "30s"),
        (TOOL + "    python: ‸", "shop"),
        (TOOL + "    python: shop.orders:‸", "find, !_hidden"),
        (TOOL + "    value: 1\nmodel_settings: {tool_choice: ‸}", "auto, t"),
        (FLOW + "    \n  - {tool: ping, on_error: ‸", "skip"),
        ("model: ‸", "anthropic:claude-sonnet-5-5, ollama:, !anthropic:claude-opus-4"),
        ("model: [ollama:qwen3, open‸", "openai:gpt-5.6"),
        (DEPS + "output: ‸", "Order, string, list of, optional, citation"),
        (DEPS + "output: optional (list of ‸", "Order, date"),
        (DEPS + "output: Card or B‸", "Bank"),
        (DEPS + "output: Card ‸", "or, !Bank"),
        (MODEL + "imports: _shared.yaml\ninput: {a: ‸}", "Money"),
        (MODEL + "deps: {a: {type: [x, y], default: ‸}}", "x, y"),
        (MODEL + "imports: [‸", "_shared.yaml, _db, !helper.yaml"),
        (MODEL + "imports: _shared.yaml\ncapabilities: [‸]", "polite, web_search"),
        (MODEL + "instructions: {file: _db/../‸}", "_tone.md"),
        (MODEL + "instructions: {file: ../../‸}", "!specs, !shop"),
        (TOOL + "    agent: ‸", "helper, seats, !example"),
        (TOOL + "    agent: helper\n    deps: {‸", "tier"),
        (TOOL + "    agent: helper\n    input:\n      depth: ‸", "quick, full"),
        (MODEL + "handoffs: [‸", "seats"),
        (MODEL + "handoffs:\n  ‸", "seats"),
        (MODEL + "handoffs: {seats: {deps: {‸", "plane"),
        (MODEL + "toolsets: {pets: {openapi: _api.yaml, include: [‸", "list_pets"),
        (MODEL + "toolsets:\n  pets:\n    openapi: _api.yaml\n    tools:\n      ‸", "list_pets"),
        (FLOW + "  - agent: ‸", "sort, helper"),
        (FLOW + "  - tool: ‸", "ping"),
        (FLOW + "  - tool: ping\n    args:\n      ‸", "host"),
        (FLOW + "  - agent: helper\n    input: {topic: x, ‸}", "depth, !topic"),
        (FLOW + "  - agent: helper\n    deps: {tier: ‸}", "free, pro, {{ }}"),
        (
            FLOW + "  - match: steps.first.topic\n    cases:\n      spam: []\n      ‸\n      other: []",
            "order, !spam, !other",
        ),
        (FLOW + "  - {agent: sort, prompt: Hi, thread: talk}\n  - {agent: sort, thread: ‸", "talk, main"),
        (FLOW + "tests:\n  t:\n    steps:\n      first: {topic: ‸", "spam"),
        (FLOW + "tests:\n  t:\n    script:\n      - agent: ‸", "sort, !helper"),
        (MODEL + "input: {f: file}\nprompt: Look.\ntests: {t: {input: {f: ‸", "_tone.md"),
        (
            MODEL + "output: {mood: string}\nevals:\n  e:\n    rows: _rows.csv\n    expected:\n      ‸",
            "team, Due date, mood",
        ),
        (SQL + "tools: {t: {sql: {database: ‸", "shop"),
        (SQL + "tools:\n  t:\n    sql: SELECT * FROM ‸", "product, sale, !sku"),
        (SQL + "tools:\n  t:\n    sql: SELECT ‸ FROM sale", "day, sku, !price"),
        (SQL + "tools:\n  t:\n    sql: SELECT p.‸ FROM product p JOIN sale s", "price, !day"),
    ],
)
def test_names_and_values(analysis, text, wanted):
    expect(analysis, text, wanted)


@pytest.mark.parametrize(
    ("template", "wanted"),
    [
        ("{{ ‸", "deps, run, !input, !args, !steps, !loop, !calls"),
        ("{{ deps.‸ }} and {{ deps.name }}", "name, orders, .odd-one"),
        ("{{ broken {{ deps.‸", "name"),
        ("{{ deps.orders[0].card.‸", "last4"),
        ("{{ (deps.orders | first).‸", "total"),
        ("{{ deps.since.‸", "year"),
        ("{{ deps['‸", "odd-one"),
        ("{{ deps.name | ‸", "upper, replace, length, default, !round, !join, !format_date"),
        ("{{ deps.nick | ‸", "default, upper"),
        ("{{ deps.count | ‸", "round, format_number, !upper, !length"),
        ("{{ deps.since | ‸", "format_date, !abs"),
        ("{{ deps.orders | ‸", "map, sum, selectattr, length, !upper"),
        ("{{ deps.orders | map(attribute='card.‸", "last4"),
        ("{{ deps.orders | selectattr('‸", "state"),
        ("{{ deps.orders | selectattr('state', '‸", "==, none"),
        ("{{ deps.orders | selectattr('state', '==', '‸", "open, done"),
        ("{{ deps.paid_by is ‸", "Card, Bank, not, !Order, !odd"),
        ("{{ deps.count is not ‸", "odd, !not, !matches"),
        ("{% if deps.paid_by is Card %}{{ deps.paid_by.‸", "last4, !iban"),
        ("{% if deps.plan == ‸", "free, pro plus, deps"),
        ("{% if deps.plan in ['free', '‸", "pro plus, !deps"),
        ("{% if deps.count ‸", "==, and, is, !deps"),
        ("{% for order in deps.orders %}{{ ‸", "order, loop"),
        ("{% for order in deps.orders %}{{ order.‸", "total"),
        ("{% for order in deps.orders %}{{ loop.‸", "index, last"),
        ("{% for order in deps.orders %}{% endfor %}{{ ‸", "deps, !order, !loop"),
        ("{% set who = deps.name %}{{ ‸", "who"),
        ("{% ‸", "if, for, set, include, !endif, !else"),
        ("{% if deps.nick %}{% for o in deps.orders %}{% ‸", "endfor, else, !endif, !elif"),
        ("{% for order ‸", "in"),
        ("{% include '‸", "_tone.md"),
    ],
)
@pytest.mark.parametrize("form", ['instructions: "Hi ', "instructions: >-\n  Hi\n  there "])
def test_templates(analysis, form, template, wanted):
    expect(analysis, DEPS + form + template, wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (TOOL + "    params: {id: string}\n    http:\n      url: https://a.example/{{ args.‸", "id"),
        (TOOL + "    params: {id: string}\n    http:\n      headers:\n        X: '{{ args.‸", "id"),
        (TOOL + "    params: {id: string}\n    sql: SELECT {{ args.‸", "id"),
        (TOOL + "    returns: {n: integer}\n    value: {n: 1}\n    when: calls.t[0].result.‸", "n"),
        (
            SQL + "tools: {t: {sql: SELECT price FROM product}}\noutput_checks:\n- assert: calls.t[0].result[0].‸",
            "price",
        ),
        (MODEL + "output: {a: string}\noutput_checks:\n  - message: It is {{ output.‸", "a"),
        (MODEL + "input_checks: [{assert: ‸", "prompt, !output, !calls"),
        (FLOW + "  - if: ‸", "steps, prompt, !previous, !loop, !deps"),
        (FLOW + "  - match: steps.‸\n  - {id: later, value: 1}", "first, !later"),
        (FLOW + "  - for_each: steps.first.‸", "codes"),
        (FLOW + "  - for_each: steps.first.codes\n    as: code\n    steps:\n      - value: '{{ ‸", "code, loop"),
        (FLOW + "  - parallel:\n    - {id: a, value: 1}\n    - value: '{{ steps.‸", "first, !a"),
        (FLOW + "  - repeat: 2\n    steps:\n    - {id: a, agent: sort, prompt: '{{ previous.a.‸ }}'}", "topic"),
        (FLOW + "  - tool: ping\n    on_error:\n      - fail: '{{ error.‸", "message, denied"),
        (FLOW + "  - agent: nobody\n    prompt: '{{ steps.first.‸", "topic"),
        (FLOW + "  - {id: b, agent: broken, prompt: Hi}\n  - return: '{{ steps.b.‸", "answer"),
        (FLOW.replace("Sorts mail.", "'{{ nothing }}'") + "  - return: '{{ steps.first.‸", "topic"),
        (FLOW + "  - tool: nothing\ntests:\n  t:\n    expect:\n      - steps.first.‸", "topic"),
        (MODEL + "handoffs: [seats]\ndeps: {plane: string}\ntests: {t: {expect: [deps.‸", "plane"),
        (MODEL + "evals:\n  e:\n    expected: {team: string}\n    scores: {s: expected.‸", "team"),
    ],
)
def test_what_an_expression_sees(analysis, text, wanted):
    expect(analysis, text, wanted)


@pytest.mark.parametrize(
    "mistake",
    [
        'description: "never closed',
        "limits: {requests: [1",
        "half a key",
        "name: a: b: c",
        "\tname: x",
        "- item",
        "x: *y",
    ],
)
def test_a_mistake_elsewhere_hides_nothing(analysis, mistake):
    expect(analysis, f'{mistake}\n{DEPS}instructions: "{{{{ deps.‸\n{mistake}\n', "name, orders")


@pytest.mark.parametrize(
    "text",
    [
        MODEL + "# mod‸",
        MODEL + "deps: {plan: [free, ‸",
        MODEL + "instructions: Plain wor‸",
        DEPS + "instructions: '{{ deps.name }} ‸'",
        DEPS + "instructions: '{# {{ deps.‸'",
        DEPS + "instructions: '{% raw %}{{ deps.‸'",
        DEPS + "tools: {t: {description: '{{ deps.‸",
        MODEL + "a: " + "[" * 5000 + "‸",
    ],
)
def test_nothing_is_offered(analysis, text):
    assert labels(analysis, text) == []


@pytest.mark.parametrize(
    ("text", "label", "result"),
    [
        ("mo‸", "model", "model: "),
        ("mo‸: a", "model", "model: a"),
        ("model: anthropic:cla‸", "anthropic:claude-sonnet-5-5", "model: anthropic:claude-sonnet-5-5"),
        ("‸", "steps", "steps:\n  - "),
        ("steps:\n  ‸", "agent", "steps:\n  - agent: "),
        ("steps:\n  - value: 1\n  ag‸", "agent", "steps:\n  - value: 1\n  - agent: "),
        ("steps: ‸", "parallel", "steps: \n  - parallel:\n      - "),
        ("steps:\n  - par‸", "parallel", "steps:\n  - parallel:\n      - "),
        ("steps: [{if: x, ‸}]", "then", "steps: [{if: x, then: [{}]}]"),
        ("tools:\n  ‸", "name: …", "tools:\n  name:\n    "),
        ("tools:\n  t:\n    ht‸", "http", "tools:\n  t:\n    http:\n      "),
        ("tools: {t: {ht‸}}", "http", "tools: {t: {http: {}}}"),
        ("output: list of st‸", "string", "output: list of string"),
        ("imports: _db/sh‸", "shop.sql", "imports: _db/shop.sql"),
        ("deps: {a: {type: ['1', b], default: ‸}}", "1", "deps: {a: {type: ['1', b], default: \"1\"}}"),
        ('deps: {a: [x]}\ninstructions: "{{ deps.a == ‸', "x", "deps: {a: [x]}\ninstructions: \"{{ deps.a == 'x'"),
        ("deps: {a-b: url}\ninstructions: A {{ deps.a‸", ".a-b", 'deps: {a-b: url}\ninstructions: A {{ deps["a-b"]'),
        ("steps:\n  - ask: ‸", "{{ }}", 'steps:\n  - ask: "{{  }}"'),
        ('"out‸"', "output", '"output"'),
        ("out‸ : string", "output", "output : string"),
        ("output:‸", "string", "output: string"),
        ("limits:‸", "requests", "limits:\n  requests: "),
        ("steps:\n  -‸", "parallel", "steps:\n  - parallel:\n      - "),
    ],
)
def test_what_is_written(analysis, text, label, result):
    assert accepted(one(analysis, text, label)) == result


AWKWARD = ["it's", 'say "hi"', "a: b", "a #b", "a, b", "[a]", "C:\\new", "$1", "* a", "猫 😀"]


@pytest.mark.parametrize(
    ("place", "least"),
    [
        ("instructions: '{{ deps.k == ‸ }}'", 10),
        ('instructions: "{{ deps.k == ‸ }}"', 10),
        ("instructions: \"{{ deps.k == '‸' }}\"", 10),
        ("instructions: '{{ deps.k == \"‸\" }}'", 10),
        ("instructions: |\n  {{ deps.k == '‸' }}", 10),
        ("instructions: Hi {{ deps.k == ‸ }}", 8),
        ("output_checks: [{assert: deps.k == ‸, message: Again.}]", 6),
        *((f"tests: {{t: {{prompt: Hi, deps: {{k: {value}}}}}}}", 10) for value in ("‸", "'‸'", '"‸"')),
        ("steps:\n- match: deps.k\n  cases:\n    ‸: [{return: a}]\n  else: [{return: b}]", 10),
        ("steps: [{match: deps.k, cases: {‸: [{return: a}]}, else: [{return: b}]}]", 10),
    ],
)
def test_any_allowed_value_is_written_so_that_it_builds(analysis, place, least):
    text = f"{MODEL}deps: {{k: {json.dumps(AWKWARD, ensure_ascii=False)}}}\n{place}"
    offered = [each for each in complete(analysis, SPEC, text) if each.label in AWKWARD]
    assert len(offered) >= least
    for each in offered:
        analysis.edit(SPEC, accepted(each))
        assert [found.message for found in analysis.diagnostics(SPEC) if found.severity == "error"] == [], each.text


@pytest.mark.parametrize("place", ["{file: '‸'}", "|\n  {% include '‸' %}", "\"{% include '‸' %}\""])
def test_a_path_is_written_so_that_its_file_is_found(analysis, scratch, place):
    scratch.write("specs/_Al's notes, #1.md", "Hi")
    analysis.edit(SPEC, accepted(one(analysis, f"{MODEL}instructions: {place}", "_Al's notes, #1.md")))
    assert analysis.diagnostics(SPEC) == []


def test_a_filter_has_no_arguments_where_a_comma_would_end_the_text(analysis):
    text = MODEL + "deps: {a: list of string}\noutput_checks: [{assert: deps.a | ‸}]"
    assert one(analysis, text, "join").text == "join"


@pytest.mark.parametrize(
    ("loop", "wanted"),
    [
        ("repeat: 2\n  until: steps.‸\n  steps:", "last"),
        ("repeat:\n  until: steps.‸\n  steps:", "last"),
        ("repeat: 2\n  until: steps.last.‸\n  steps:", "done"),
        ("repeat: 2\n  steps:\n  - ask: '{{ previous.‸", "last"),
        ("repeat: 2\n  steps:\n  - ask: '{{ previous.last.‸", "done"),
    ],
)
def test_a_round_sees_the_steps_further_down(analysis, loop, wanted):
    expect(analysis, f"{MODEL}steps:\n- {loop}\n  - {{id: last, value: {{done: true}}}}", wanted)


def test_the_columns_of_each_kind_of_file(analysis, scratch):
    with xlsxwriter.Workbook(scratch.root / "specs/_r.xlsx") as book:
        book.add_worksheet("Notes").write_row(0, 0, ["remark"])
        sheet = book.add_worksheet("Rows")
        for row, cells in enumerate([["A title"], ["prompt", "équipe"], ["Hi", "a"]]):
            sheet.write_row(row, 0, cells)
    (scratch.root / "specs/_r.csv").write_text("A title\r\nprompt;équipe\r\nHi, you, there;a\r\n", "utf-16")
    scratch.write("specs/_r.jsonl", '\n{"prompt": "Hi", "équipe": "a"}\n')
    scratch.write("specs/_damaged.xlsx", "prompt,équipe")
    text = MODEL + "evals: {e: {rows: %s, expected: {‸}}}"
    for rows in ("_r.xlsx, sheet: Rows", "_r.csv", "_r.jsonl"):
        expect(analysis, text % rows, "équipe, !A title, !remark, !Hi")
    for rows in ("_damaged.xlsx", "_none.csv", "_tone.md", "_r.csv, encoding: none"):
        expect(analysis, text % rows, "!équipe")


def test_an_item_says_what_it_is(analysis):
    found = one(analysis, DEPS + "instructions: A {{ deps.‸", "name")
    assert (found.kind, found.detail, found.documentation) == ("field", "string", "What to call them.")
    found = one(analysis, DEPS + "instructions: A {{ deps.name | ‸", "replace")
    assert (found.text, found.snippet) == ('replace("old", "new")', 'replace("${1:old}", "${2:new}")')
    assert one(analysis, MODEL + "imports: _shared.yaml\noutput: ‸", "Money").documentation == "In euros."
    assert one(analysis, FLOW + "  - if: ‸", "steps").reopen


def test_the_likeliest_come_first(analysis):
    assert labels(analysis, "‸")[:2] == ["model", "steps"]
    assert labels(analysis, FLOW + "  - tool: ping\n    ‸")[0] == "args"
    assert labels(analysis, DEPS + "instructions: A {{ deps.nick | ‸")[0] == "default"
    assert labels(analysis, DEPS + "instructions: A {{ deps.plan == ‸")[:2] == ["free", "pro plus"]


def test_a_shared_file_has_its_own_keys_and_scopes(analysis):
    expect(analysis, "types: {}\n‸", "tools, !model, !steps", "specs/_new.yaml")
    expect(analysis, "tools: {t: {params: {a: url}, value: '{{ args.‸", "a", "specs/_new.yaml")
    expect(analysis, "deps: {a: url}\ncapabilities: [{id: b, instructions: '{{ deps.‸", "a", "specs/_new.yaml")
    assert labels(analysis, "openapi: 3.1.0\n‸", "specs/_api.yaml") == []


def test_an_included_file_sees_what_its_user_does(analysis):
    analysis.edit(SPEC, DEPS + "instructions: '{% for order in deps.orders %}{% include \"_tone.md\" %}{% endfor %}'")
    expect(analysis, "Be kind.\n{{ order.‸\nMore.", "total", "specs/_tone.md")
    assert labels(analysis, "Be ‸", "specs/_tone.md") == []


def test_only_models_that_the_project_allows(analysis, scratch):
    scratch.write("agentc.toml", 'policy.models = ["ollama:qwen3", "deepseek:*"]')
    found = labels(analysis, "model: ‸")
    assert found[0] == "ollama:qwen3"
    assert {label.partition(":")[0] for label in found[1:]} <= {"deepseek", "…"}


def test_places_count_characters_in_a_file_as_it_is_saved(analysis):
    text = "\ufeff" + (DEPS + 'instructions: "😀 \\u00e9\n  😀 {{ deps.na‸ }}"\n').replace("\n", "\r\n")
    span = one(analysis, text, "name").span
    assert (span.line, span.column, span.end - span.start) == (DEPS.count("\n") + 2, 13, 2)


def test_the_other_answers_stay_the_same(analysis):
    text = dedent(FLOW) + "  - {agent: helper, input: {topic: '{{ steps.first.topic }}'}, deps: {tier: pro}}\n"
    analysis.edit(SPEC, text)
    before = analysis.diagnostics(), analysis.compiled("specs/helper.yaml")
    for number, line in enumerate(text.splitlines(), 1):
        for column in range(1, len(line) + 2, 7):
            analysis.complete(SPEC, number, column)
    assert analysis.diagnostics() == before[0]
    assert analysis.compiled("specs/helper.yaml") is before[1] is not None


def test_it_reads_only_what_the_file_uses(analysis, scratch):
    analysis.edit(SPEC, FLOW)
    analysis.diagnostics(SPEC)
    opened = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("builtins.open", lambda path, *rest, real=open: opened.append(path) or real(path, *rest))
        expect(analysis, FLOW + "  - agent: ‸", "helper")
    assert {*opened} == {str(scratch.root.resolve() / "specs/_shared.yaml")}


@pytest.mark.parametrize(("line", "column"), [(0, 0), (-1, 5), (99, 99), (1, 999)])
def test_a_place_outside_the_file_is_no_error(analysis, line, column):
    assert isinstance(analysis.complete("specs/helper.yaml", line, column), list)
    assert analysis.complete("specs/absent.yaml", line, column) == []
