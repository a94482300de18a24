"""A hint, carried out as it is worded, gives a spec that builds and does what its author meant."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from support.examples import ROOT
from support.library import Analysis

SCHEMA = "CREATE TABLE flat (id INTEGER PRIMARY KEY, email TEXT NOT NULL, address TEXT);"
LOOK_UP = """\
databases:
  flats: {dialect: sqlite, url: flats.sqlite, schema: _flats.sql}
input: {sender: email}
output: string
tools:
  find:
    description: Find the flat.
    params: {email: email}
    sql: SELECT id, email, address FROM flat WHERE email = {{ args.email }}
  order:
    description: Order a repair.
    params: {place: string}
    value: "Ordered for {{ args.place }}"
steps:
  - id: flat
    tool: find
    args: {email: "{{ input.sender }}"}
  - id: order
    tool: order
    args: {place: "{{ PLACE }}"}
  - return: "{{ steps.order }}"
"""


@pytest.fixture
def flats(scratch):
    scratch.write("specs/_flats.sql", SCHEMA)
    with closing(sqlite3.connect(scratch.root / "flats.sqlite")) as database:
        rows = "(1, 'ada@example.com', 'Elm St 4'), (2, 'bo@example.com', NULL)"
        database.executescript(f"{SCHEMA} INSERT INTO flat VALUES {rows};")


def hint(scratch, spec):
    scratch.spec("a", spec)
    (found,) = scratch.build()
    return found["help"]


def run(scratch, **fields):
    result = scratch.agentc("run", "a", "--input", json.dumps(fields))
    assert result.exit_code == 0, result.output
    return result.stdout.strip()


def guarded(spec, help):
    condition = re.search("'when: (.+?)' and", help)[1]
    return spec.replace("  - id: order\n", f"  - when: {condition}\n    return: Not found\n  - id: order\n")


@pytest.mark.parametrize(
    ("column", "ada", "bo"),
    [
        ("address", "Ordered for Elm St 4", "Not found"),
        ("adress", "Ordered for Elm St 4", "Not found"),
        ("email", "Ordered for ada@example.com", "Ordered for bo@example.com"),
    ],
)
def test_one_row_takes_one_hint(scratch, flats, column, ada, bo):
    help = hint(scratch, LOOK_UP.replace("PLACE", f"steps.flat.{column}"))
    scratch.spec("a", guarded(LOOK_UP, help).replace("PLACE", re.search("write (.+?),", help)[1]))
    assert scratch.build() == []
    assert [run(scratch, sender=f"{name}@example.com") for name in ("ada", "bo", "cy")] == [ada, bo, "Not found"]


@pytest.mark.parametrize(
    "place", ["steps.flat[0].address", "steps.flat[0].email", "steps.flat[-1].id", "(steps.flat | first).email"]
)
def test_a_row_that_may_be_missing_is_guarded_before_it_is_made_up(scratch, flats, place):
    spec = LOOK_UP.replace("PLACE", place)
    help = hint(scratch, spec)
    assert help.index("when:") < help.index("default(")
    scratch.spec("a", guarded(spec, help))
    assert scratch.build(typecheck=True) == []
    assert run(scratch, sender="ada@example.com").startswith("Ordered for ")
    assert run(scratch, sender="cy@example.com") == "Not found"


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(("words", "row"), [("optional", "steps.flat"), ("list of", "steps.flat[0]")])
def test_fields_after_a_word_get_a_name(scratch, flats, words, row, quote):
    returns = f"{quote}{words} {{id: integer, email: string, address: string}}{quote}"
    spec = LOOK_UP.replace("    sql:", f"    returns: {returns}\n    sql:").replace("PLACE", f"{row}.address")
    named, definition = re.fullmatch("write '(.+?)', .* as '(.+)'", hint(scratch, spec)).groups()
    spec = f"types:\n  {definition}\n{spec.replace(returns, named)}"
    scratch.spec("a", spec)
    optional = re.match("give it the type '(.+?)'", scratch.build()[0]["help"])[1]
    spec = spec.replace("address: string", f"address: {optional}")
    for _ in range(2):
        scratch.spec("a", spec)
        for found in scratch.build():
            spec = guarded(spec, found["help"])
    scratch.spec("a", spec)
    said = [run(scratch, sender=f"{name}@example.com") for name in ("ada", "bo", "cy")]
    assert said == ["Ordered for Elm St 4", "Not found", "Not found"]


def test_the_manual_gets_the_bare_address(scratch, flats):
    bare = re.search(r"\{\{ input\.sender \|.+?\}\}", (ROOT / "docs/reference/spec.md").read_text("utf-8"))[0]
    spec = LOOK_UP.replace("{{ input.sender }}", bare).replace("PLACE", "steps.flat[0].id")
    scratch.spec("a", guarded(spec, "'when: not steps.flat' and"))
    for sender in ("bo@example.com", "Bo Lind <bo@example.com>", '"Lind, Bo" <Bo@Example.com>'):
        assert run(scratch, sender=sender) == "Ordered for 2"


NAMES = ["Note (1-6)", "First name", "e-mail", "Price €", "2nd", "Why?", "No.", "km/h", "Ada's note", "Größe in %"]
PLACES = [
    '- return: "{{ input.NAME }}"',
    "- return: 'It is {{ input.NAME | trim }}'",
    "- return: |\n    {{ input.NAME }}",
    "- {return: x, when: \"input.NAME == 'x'\"}\n- return: other",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", NAMES)
def test_an_odd_name_after_a_dot_goes_in_brackets(scratch, name, place):
    typed = name.replace("'", "''") if "'It is" in place else name
    spec = f'input: {{"{name}": string}}\noutput: string\nsteps:\n{place.replace("NAME", typed)}'
    scratch.spec("a", spec.replace(f"input.{typed}", hint(scratch, spec).removeprefix("write ")))
    assert run(scratch, **{name: "x"}).endswith("x")


def test_an_editor_puts_in_the_brackets(scratch):
    scratch.spec("a", 'input: {Note (1-6): integer}\nprompt: "Mark {{ input.Note (1-6) }}"')
    analysis = Analysis(scratch.root)
    (fix,) = analysis.fixes(*analysis.diagnostics())
    text = fix.span.file.text
    assert "{{ input['Note (1-6)'] }}" in text[: fix.span.start] + fix.text + text[fix.span.end :]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("sum(input.lines.quantity)", "5"),
        ("max(input.lines.quantity)", "3"),
        ("sum(input.lines.size.litres)", "30"),
        ("len(input.lines)", "2"),
        ("max(input.a, 9)", "9"),
        ("round(input.a / 3, 2)", "2.33"),
        ("abs(input.a - 10)", "3"),
    ],
)
def test_a_function_becomes_a_filter(scratch, written, value):
    line = "{fields: {quantity: integer, size: {fields: {litres: integer}}}}"
    spec = f"types: {{Line: {line}}}\ninput: {{a: integer, lines: list of Line}}\noutput: string\n"
    spec += 'steps:\n- return: "Is {{ IT }}"'
    scratch.spec("a", spec.replace("IT", re.fullmatch("write '(.+)'", hint(scratch, spec.replace("IT", written)))[1]))
    lines = [{"quantity": 2, "size": {"litres": 10}}, {"quantity": 3, "size": {"litres": 20}}]
    assert run(scratch, a=7, lines=lines) == f"Is {value}"


@pytest.mark.parametrize(
    ("written", "help"),
    [
        ("$0.05", "leave out the $, and write 0.05"),
        ("0,05 $", "leave out the $, and write 0.05"),
        ("2 USD", "leave out the USD, and write 2"),
        ("5 cents", "write it in digits, without quotes or separators"),
        ("0", "write a number of at least 0.000001"),
    ],
)
def test_an_amount_is_written_without_its_currency(scratch, written, help):
    scratch.spec("a", f"limits:\n  cost: {written}")
    (found,) = scratch.build()
    assert (found["help"], "at least 0.000001" in found["message"]) == (help, True)


def test_a_small_number_is_shown_in_digits(scratch):
    scratch.spec("a", "deps:\n  rate: {type: number, min: 0.00001, default: 0.000001}")
    (found,) = scratch.build()
    assert "0.000001 is below the minimum of 0.00001" in found["message"]
