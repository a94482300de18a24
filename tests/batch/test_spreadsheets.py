import json

import pytest

from support.model_server import chat_reply, tool_call

ORDER = """
input:
  full_name: string
  amount: decimal
prompt: "{{ input.full_name }}|{{ input.amount }}"
"""


def answers(project, content, *options):
    project.write("in.csv", content if isinstance(content, bytes) else content.encode())
    result = project.batch(*options, source="in.csv")
    return [row["error"] or row["output"] for row in project.results()] if result.stdout else result.stderr


@pytest.mark.parametrize(
    "content",
    [
        'full_name,amount\n"Zoë\n李",1.50\nBo,-2',
        '\ufefffull_name;amount\r\n"Zoë\n李";1,50\r\n;\r\n\r\nBo;-2\r\n',
        'sep=;\nid;Full Name;AMOUNT;\n1;"Zoë\n李";1,50;\n2;Bo;\N{MINUS SIGN}2;\n',
        'Orders, "March"\n"Amount\ndue"\t\n\ninput.amount\tinput.full_name\n1.50\t"Zoë\n李"\n-2\tBo\n',
        ',,\r,full_name, amount\r, "Zoë\n李","1,50"\r,Bo , -2 \r',
    ],
)
def test_each_way_of_saving_gives_the_same_rows(project, content):
    project.spec(ORDER)
    assert answers(project, content) == ["Zoë\n李|1.50", "Bo|-2"]


def test_a_single_column_is_not_split(project):
    assert answers(project, 'prompt\nHello, you; there\n"a ""b"""\n') == ["Hello, you; there", 'a "b"']


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("full_name,amount\nBo,\x001", "line 2: a NUL byte"),
        (b"PK\x03\x04rest", "is a workbook"),
        ("Bo,1\nAl,2", "no header was found"),
        ("full_name,sum\nBo,1", "no column 'amount'"),
        ("full_name,amount,Amount\nBo,1,2", "two columns set input.amount"),
        ("full_name,amount,deps.x\nBo,1,2", "'deps.x' names no field"),
        ('full_name,amount\nBo,1\n"Al,2\nCy,3', "line 3: a quote"),
        ("full_name,amount\n", "has no rows"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_before_any_request(project, server, content, reason):
    project.spec(ORDER)
    assert reason in answers(project, content)
    assert (server.requests, project.stored()) == ([], b"")


@pytest.mark.parametrize(
    ("delimiter", "cells", "expected"),
    [
        (",", ["1.234"], "Bo|1.234"),
        (",", ['"1,234"'], "could be thousands"),
        (",", ["1,5"], "more cells than the header"),
        (";", ["1.234"], "could be thousands"),
        (";", ["1,234"], "could be thousands"),
        (";", ["1,234", "2,5"], "Bo|1.234"),
        (";", ["1.234", "2,5"], "Bo|1234"),
        (";", ["0,125"], "Bo|0.125"),
        (";", ["1.234,5"], "Bo|1234.5"),
        (";", ["5 kg"], "not a plain number"),
    ],
)
def test_a_number_is_read_or_refused_but_never_guessed(project, delimiter, cells, expected):
    project.spec(ORDER)
    content = "\n".join([f"full_name{delimiter}amount", *(f"Bo{delimiter}{cell}" for cell in cells)])
    assert expected in "".join(answers(project, content))


def test_cells_are_read_by_the_type_of_their_field(project):
    project.spec(
        "input: {code: string, n: integer, ok: boolean, size: [small, large], tags: list of string, day: optional date}"
        "\nprompt: '{{ input | tojson }}'"
    )
    rows = ['007,007,TRUE,Large,"[""a""]",2026-01-31', "x,0,no,small,[],", "x,1 kg,no,small,[],", "x,1,no,small,a,"]
    full, sparse, unit, bare = answers(project, "\n".join(["code,n,ok,size,tags,day", *rows]))
    assert json.loads(full) == {"code": "007", "n": 7, "ok": True, "size": "large", "tags": ["a"], "day": "2026-01-31"}
    assert json.loads(sparse) == {"code": "x", "n": 0, "ok": False, "size": "small", "tags": [], "day": None}
    assert "no unit" in unit and "as JSON" in bare


def test_a_name_that_is_both_an_input_and_a_dep_needs_its_prefix(project):
    project.spec("deps: {x: string}\ninput: {x: string}\nprompt: '{{ input.x }}{{ deps.x }}'")
    assert "could be input.x or deps.x" in answers(project, "x\na")
    assert answers(project, "deps.x,input.x\nb,a") == ["ab"]


def test_a_column_that_nearly_names_a_field_gets_a_warning(project):
    project.spec("deps: {language: {type: string, default: English}}\ninstructions: '{{ deps.language }}'")
    project.write("in.csv", "prompt,langauge\na,Welsh")
    assert "Did you mean 'language'?" in project.batch(source="in.csv").stderr


def test_no_text_becomes_a_formula(project):
    formulas = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\n=1", "\uff1d1"]
    project.jsonl(*({"prompt": text, "=key": "-5"} for text in [*formulas, "a;=1"]))
    project.batch(output="out.csv")
    header, *rows = project.table()
    assert header == ["prompt", "'=key", "output", "error"]
    assert rows[:-1] == [[f"'{text}", "-5", f"'{text}", ""] for text in formulas]
    written = (project.root / "out.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf") and written.endswith(b'"a;=1",-5,"a;=1",\r\n')


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ",")])
def test_each_output_field_has_a_column_and_numbers_stay_numbers(project, server, delimiter, mark):
    project.spec("output: {note: string, score: number, price: decimal, tags: list of string}")
    output = {"note": "1.5", "score": -0.5, "price": "-2.50", "tags": ["é"]}
    server.answer = lambda request: chat_reply(tool_calls=[tool_call("final_result", output)])
    project.write("in.csv", "note,prompt,error\nmine,a,\nmine,,".replace(",", delimiter))
    project.batch(source="in.csv", output="out.csv")
    assert project.table(delimiter) == [
        ["note", "prompt", "error", "output.note", "score", "price", "tags", "error_2"],
        ["mine", "a", "", "1.5", f"-0{mark}5", f"-2{mark}50", '["é"]', ""],
        ["mine", "", "", "", "", "", "", "Line 3: The prompt is empty."],
    ]


def test_a_union_has_a_column_for_its_kind(project, server):
    project.spec("types: {A: {fields: {x: string}}, B: {fields: {y: integer}}}\noutput: A or B")
    server.script(chat_reply(tool_calls=[tool_call("final_result_B", {"y": 1})]))
    project.jsonl("a")
    project.batch(output="out.csv")
    assert project.table() == [["prompt", "kind", "x", "y", "error"], ["a", "B", "", "1", ""]]


@pytest.mark.parametrize(
    ("field", "header"),
    [
        ("note", "Note (1-6);id"),
        ("note_1_6", "Note (1-6);id"),
        ("note", "Note:;id"),
        ("note", "Note;Note (old)"),
        ("größe_cm", "Größe [cm];Größe [in]"),
    ],
)
def test_a_heading_is_matched_across_punctuation(project, field, header):
    project.spec(f"input: {{{field}: integer}}\nprompt: '{{{{ input.{field} }}}}'")
    assert answers(project, f"Survey\n{header}\n1;2") == ["1"]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("full_name,Amount (net),Amount (gross)", "Did you mean 'Amount (net)' or 'Amount (gross)'?"),
        ("full_name,id,Amont", "It has 'full_name', 'id' and 'Amont'. Did you mean 'Amont'?"),
        ("Full name of buyer,id,Sum", "has 'Full name of buyer', 'id' and 'Sum'. Did you mean 'Full name of buyer'?"),
    ],
)
def test_headings_that_do_not_match_are_listed(project, header, words):
    project.spec(ORDER)
    assert words in answers(project, f"{header}\nBo,1,2")


def test_a_column_that_only_resembles_an_optional_field_is_still_passed_through(project):
    project.spec("input: {a: string, team: {type: string, default: none}}\nprompt: '{{ input.a }} {{ input.team }}'")
    project.write("in.csv", "a,Team (last year)\nx,Sales")
    assert "Did you mean 'team'?" in project.batch(source="in.csv").stderr
    assert project.results("output") == ["x none"]
