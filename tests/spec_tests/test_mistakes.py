"""What a build finds in tests."""

import pytest

SPEC = """
types:
  Paid: {fields: {amount: number}}
  Refused: {fields: {reason: string}}
deps:
  customer: string
  token: {type: secret, env: TOKEN}
tools:
  get:
    description: Get.
    params: {id: string}
    returns: {id: string, lines: list of Paid}
    external: true
    approval: true
output: Paid or Refused
tests:
  it pays:
    prompt: Pay.
    deps: {customer: Ada}
    tools:
      get:
        id: A1
        lines:
          - amount: 1
    tool_cases:
      - {tool: get, args: {id: B}, fails: Gone.}
    approve: true
    script:
      - {call: get, args: {id: A1}}
      - output: {kind: Paid, value: {amount: 2}}
    expect:
      - output is Paid
      - output.amount == calls.get[0].result.lines[0].amount
"""


def test_the_spec_is_valid(scratch):
    scratch.spec("a", SPEC)
    assert scratch.build() == []


@pytest.mark.parametrize(
    ("old", "new", "line", "code", "words"),
    [
        ("    prompt: Pay.\n", "", 16, "missing-key", "no prompt"),
        ("prompt: Pay.", "input: {a: 1}", 17, "invalid-test", "takes text"),
        (
            "output: Paid or",
            "input: {a: string}\nprompt: '{{ input.a }}'\noutput: Paid or",
            19,
            "invalid-test",
            "input",
        ),
        ("{customer: Ada}", "{custmer: Ada}", 18, "invalid-test", "did you mean 'customer'"),
        ("{customer: Ada}", "{customer: 7}", 18, "invalid-test", 'put it in quotes: "7"'),
        ("    deps: {customer: Ada}\n", "", 16, "invalid-test", '"customer" is missing'),
        (
            "  customer: string",
            "  customer: string\n  id: {type: string, env: ID, pattern: ^x$}",
            17,
            "invalid-test",
            "'id'",
        ),
        ("      get:\n", "      gett:\n", 20, "invalid-test", "did you mean 'get'"),
        ("- amount: 1", "- amount: lots", 23, "invalid-test", "lines.0.amount"),
        ("- amount: 1", "- amonut: 1", 23, "invalid-test", "did you mean 'amount'"),
        ("{id: B}", "{ib: B}", 25, "invalid-test", "no field 'ib'"),
        (", fails: Gone.", "", 25, "missing-key", "no outcome"),
        ("fails: Gone.", "retry: Gone.", 25, "invalid-test", "external"),
        ("approve: true", "approve: yes", 26, "invalid-value", "true or false"),
        ("approve: true", "approve: {reason: No.}", 26, "unknown-key", "'deny'"),
        ("    approval: true\n", "", 25, "no-effect", "no tool"),
        ("approve: true", "real_tools: get", 26, "invalid-test", "nothing to run"),
        ("approve: true", "today: tomorrow", 26, "invalid-value", "not a date"),
        ("call: get", "call: fetch", 28, "invalid-test", "no tool 'fetch'"),
        ("args: {id: A1}", "args: {}", 28, "invalid-test", "is missing"),
        ("kind: Paid", "kind: Payd", 29, "invalid-test", "did you mean 'Paid'"),
        ("{amount: 2}", "{amount: x}", 29, "invalid-test", "not a number"),
        ("{kind: Paid, value: {amount: 2}}", "{sum: 2}", 29, "invalid-test", "which kind"),
        ("      - output: {kind: Paid, value: {amount: 2}}\n", "", 27, "invalid-test", "never gives its answer"),
        ("      - output is Paid\n", "", 31, "unknown-field", "Refused"),
        ("calls.get[0]", "calls.got[0]", 32, "unknown-field", "use 'get'"),
        ("    expect:", "    assert:", 30, "unknown-key", "did you mean 'expect'"),
        ("output is Paid", "output is Paid and deps.token == 'x'", 31, "secret-exposed", "secret"),
        ("  customer: string", "  customer: strng", 5, "unknown-type", "string"),
    ],
)
def test_a_mistake_is_found_once_on_its_line(scratch, old, new, line, code, words):
    assert old in SPEC
    scratch.spec("a", SPEC.replace(old, new))
    [found] = scratch.build()
    assert (found["line"], found["code"]) == (line, code)
    assert words in f"{found['message']} {found['help']}"


@pytest.mark.parametrize("path", ["nowhere.png", "../../outside.png", "."])
def test_a_file_has_to_be_in_the_project(scratch, path):
    (scratch.root.parent / "outside.png").write_bytes(b"\x89PNG\r\n")
    scratch.spec("a", f"input: {{photo: file}}\nprompt: Look.\ntests: {{t: {{input: {{photo: {path}}}}}}}")
    assert [found["code"] for found in scratch.build()] == ["missing-file"]


def test_json_schema_is_held_to_exactly(scratch):
    schema = "deps_schema: {type: object, properties: {n: {type: integer, not: {const: 3}}}}"
    scratch.spec("a", f"{schema}\ntests:\n  a: {{prompt: Go., deps: {{n: 2}}}}\n  b: {{prompt: Go., deps: {{n: 3}}}}")
    assert [(found["line"], found["code"]) for found in scratch.build()] == [(4, "invalid-test")]
