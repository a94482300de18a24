"""What breaks calling code, and what only looks as if it did."""

import pytest

TREE = "types: {Node: {fields: {label: %s, children: list of Node}}}\noutput: Node"
NESTED = "types: {Items: {type: list of (%s or Items)}}\noutput: {items: Items}"
PETS = "types: {Cat: {fields: {purrs: boolean}}, Dog: {fields: {barks: boolean}}}\n"
SCHEMA = "%s_schema: {type: object, properties: {a: %s}, required: [%s]}"
INPUT = "input: {%s}\nprompt: '{{ input }}'"
PYTHON = "tools: {t: {description: T., python: 'shop:t', %s}}"
HTTP = "tools: {t: {description: T., http: {url: 'https://shop.example'}, %s}}"
KEY = "model: {name: 'openai-chat:gpt-5-mini', %s}"

BREAKS = [
    ("deps: {a: {type: secret, env: OLD}}", "deps: {a: {type: secret, env: NEW}}", "now comes from 'NEW', not from"),
    (
        "deps: {a: {type: string, env: OLD, default: x}}",
        "deps: {a: {type: string, env: NEW, default: x}}",
        "now comes from 'NEW', not from the environment variable 'OLD'",
    ),
    ("deps: {a: {type: string, env: OLD, default: x}}", "deps: {a: {type: string, default: x}}", "no longer comes"),
    ("deps: {a: {type: string, env: OLD}}", "deps: {a: string}", "'a' now has to be given"),
    (KEY % "api_key_env: OLD", KEY % "api_key_env: NEW", "now comes from 'NEW', not from 'OLD'"),
    (KEY % "", KEY % "api_key_env: NEW", "not from the usual variable"),
    ("output: string", "input_checks: [{assert: prompt != '', message: Empty.}]", "on the input is new"),
    ("output: {a: string, b: string}", "output: {a: string}", "output field 'b' was removed"),
    ("output: {a: string, b: optional string}", "output: {a: string}", "output field 'b' was removed"),
    ("output: {a: string}", "output: {a: optional string}", "'a' may now be missing"),
    ("output: {a: integer}", "output: {a: number}", "'a' may now be 'number', where it was 'integer'"),
    ("output: {a: [x, y]}", "output: {a: [x, y, z]}", "may now be 'z'"),
    ("output: {a: [1, 2]}", "output: {a: [true, false]}", "may now be 'true'"),
    ("output: {a: [x, y]}", "output: {a: string}", "may now be 'string'"),
    ("output: list of integer", "output: list of string", "may now be 'string'"),
    ("output: map of list of integer", "output: map of list of date", "may now be 'date'"),
    ("output: {a: {fields: {b: string}}}", "output: {a: {fields: {b: date}}}", "'a.b' may now be 'date'"),
    ("output: {a: json}", "output: {a: {fields: {b: string}}}", "where it was 'json'"),
    ("", "output: {a: string}", "where it was 'string'"),
    (PETS + "output: Cat", PETS + "output: Cat or Dog", "The output may now be 'Dog'"),
    (TREE % "string", TREE % "integer", "'label' may now be 'integer'"),
    (NESTED % "string", NESTED % "integer", "may now be 'integer'"),
    (TREE % "string", (TREE % "string").replace("Node", "Branch"), "The type 'Node' was removed or renamed"),
    (PETS + "output: Cat", PETS + "output: {purrs: boolean}", "is now 'Output', not 'Cat'"),
    ("", "deps: {a: string}", "dep 'a' is new, and has to be given"),
    ("deps: {a: optional string}", "", "dep 'a' was removed"),
    ("deps: {a: {type: string, default: x}}", "deps: {a: string}", "'a' now has to be given"),
    ("deps: {a: number}", "deps: {a: integer}", "has to be 'integer'"),
    ("deps: {a: [x, y]}", "deps: {a: [x]}", "'y'"),
    ("deps: {a: string}", "deps: {a: secret}", "has to be 'secret'"),
    ("deps: {a: {type: integer, max: 9}}", "deps: {a: {type: integer, max: 5}}", "(max 5)"),
    ("deps: {a: list of string}", "deps: {a: {type: list of string, min_length: 1}}", "min_length 1"),
    ("deps: {a: [ab, cd]}", "deps: {a: {type: string, pattern: ^a}}", "'cd'"),
    ("", INPUT % "a: string", "input fields in place of text"),
    (INPUT % "a: string", "", "text in place of input fields"),
    (INPUT % "a: string", INPUT % "a: string, b: date", "input field 'b' is new"),
    (SCHEMA % ("output", "{type: string}", "a"), SCHEMA % ("output", "{type: string}", ""), "may now be missing"),
    (SCHEMA % ("deps", "{type: string}", ""), SCHEMA % ("deps", "{type: string}", "a"), "now has to be given"),
    (
        SCHEMA % ("deps", "{type: integer}", "a"),
        SCHEMA % ("deps", "{type: integer, multipleOf: 2}", "a"),
        "'multipleOf: 2'",
    ),
    (HTTP % "", HTTP % "approval: true", "can now pause"),
    (PYTHON % "params: {a: string}", PYTHON % "params: {a: string, b: optional date}", "new parameter 'b'"),
    (PYTHON % "params: {a: string}", PYTHON % "", "'shop:t' has to follow"),
    (PYTHON % "params: {a: integer}", PYTHON % "params: {a: number}", "'shop:t' has to follow"),
    (PYTHON % "returns: number", PYTHON % "returns: integer", "'shop:t' has to follow"),
    (PYTHON % "", PYTHON % "context: true", "has to take the context"),
]

COMPATIBLE = [
    ("deps: {a: string}", "deps: {a: {type: string, env: NEW}}"),
    (KEY % "api_key_env: SAME", (KEY % "api_key_env: SAME").replace("mini", "nano")),
    ("output: {a: string}", "output: {a: string, b: date}"),
    ("output: {a: optional string}", "output: {a: string}"),
    ("output: {a: string}", "output: {a: {type: string, default: x}}"),
    ("output: {a: number}", "output: {a: integer}"),
    ("output: {a: string}", "output: {a: [x, y]}"),
    ("output: {a: [x, y]}", "output: {a: [x]}"),
    ("output: {a: json}", "output: {a: list of string}"),
    ("output: {a: {type: string, max_length: 5}}", "output: {a: {type: string, max_length: 9}}"),
    ("output: {a: string}", "types: {Answer: {fields: {a: string}}}\noutput: Answer"),
    (PETS + "output: Cat or Dog", PETS + "output: Cat"),
    (TREE % "number", TREE % "integer"),
    (NESTED % "number", NESTED % "integer"),
    ("", "deps: {a: optional string, b: {type: integer, default: 1}}"),
    ("deps: {a: integer}", "deps: {a: number}"),
    ("deps: {a: string}", "deps: {a: optional string}"),
    ("deps: {a: [x]}", "deps: {a: [x, y]}"),
    ("deps: {a: [x, y]}", "deps: {a: string}"),
    ("deps: {a: {type: integer, max: 5}}", "deps: {a: {type: integer, max: 9}}"),
    (INPUT % "a: url", INPUT % "a: string, b: optional date"),
    (SCHEMA % ("output", "{type: string}", ""), SCHEMA % ("output", "{type: string}", "a")),
    (SCHEMA % ("deps", "{type: string}", "a"), SCHEMA % ("deps", "{type: string}", "")),
    (
        SCHEMA % ("deps", "{type: integer, multipleOf: 4}", "a"),
        SCHEMA % ("deps", "{type: integer, multipleOf: 2}", "a"),
    ),
    (HTTP % "params: {a: string}, returns: {b: string}", ""),
    (HTTP % "params: {a: string}", HTTP % "params: {b: date}"),
    (HTTP % "approval: true", HTTP % ""),
    (PYTHON % "params: {a: number}", PYTHON % "params: {a: integer}"),
    (PYTHON % "returns: integer", PYTHON % "returns: number"),
    ("", PYTHON % "params: {a: string}"),
]


@pytest.mark.parametrize(("old", "new", "words"), BREAKS)
def test_a_break_is_named(repo, old, new, words):
    assert words in repo.said(old, new, "break")


@pytest.mark.parametrize(("old", "new"), COMPATIBLE)
def test_a_compatible_change_is_told_and_breaks_nothing(repo, old, new):
    changes = repo.edit(old, new)
    assert changes
    assert [change for change in changes if change["group"] == "break"] == []


def test_a_removed_agent(repo):
    file = repo.spec("a", "")
    repo.commit()
    file.unlink()
    file.parent.rmdir()
    assert [(c["agent"], c["group"], c["file"]) for c in repo.changes()] == [("a", "break", "specs/a.yaml")]


def test_a_shared_type_is_found_in_its_own_file(repo):
    repo.write("specs/_shop.yaml", "types:\n  Order:\n    fields:\n      id: string\n      total: integer\n")
    repo.spec("a", "imports: [_shop.yaml]\noutput: list of Order")
    repo.commit()
    repo.write("specs/_shop.yaml", "types:\n  Order:\n    fields:\n      id: string\n      total: number\n")
    assert {(change["file"], change["line"]) for change in repo.changes()} == {("specs/_shop.yaml", 5)}


def test_a_renamed_shared_file_breaks_imports_of_its_types(repo):
    shared = repo.write("specs/_shop.yaml", "types: {Order: {fields: {id: string}}}")
    repo.spec("a", "imports: [_shop.yaml]\noutput: Order")
    repo.commit()
    shared.rename(shared.with_name("_store.yaml"))
    repo.spec("a", "imports: [_store.yaml]\noutput: Order")
    assert [c["message"] for c in repo.changes()] == ["The shared module '_shop' can no longer be imported."]


def test_a_new_kind_of_pause_breaks(repo):
    asks, waits = HTTP % "approval: true", "tools: {t: {description: T., external: true}}"
    assert "can now pause for a result" in repo.said(asks, waits, "break")
    assert "can now pause for approval" in repo.said(waits, asks, "break")


def test_an_input_that_is_a_type_is_compared_by_its_shape(repo):
    def breaks(old, new):
        return repo.said(*(f"{text}\nprompt: 'Got {{{{ input }}}}'" for text in (old, new)), "break")

    assert not breaks("input: {a: string}", "types: {T: {fields: {a: string}}}\ninput: T")
    assert not breaks("input: list of integer", "input: list of number")
    assert "input" in breaks("input: list of string", "input: list of integer")
    assert "input" in breaks("input: {a: string}", "input: string")
