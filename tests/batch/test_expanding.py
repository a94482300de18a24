"""`--expand` writes a row for each item of a list."""

from datetime import date

import pytest

from support.model_server import chat_reply, error_reply, tool_call

TYPES = "types: {Line: {fields: {name: string, price: decimal, due: optional date}}}\n"
NOTE = TYPES + "output: {name: string, lines: list of Line, total: decimal}\n"
LINES = [{"name": "=1+1", "price": "-2.50", "due": "2026-03-11"}, {"name": '007\n"ü"', "price": "4", "due": None}]


@pytest.fixture(autouse=True)
def _notes(project, server):
    def answer(request):
        if (prompt := request.json["messages"][-1]["content"]) == "fail":
            return error_reply(400)
        if prompt == "ask":
            return chat_reply(tool_calls=[tool_call("ask", {})])
        output = {"name": "=N", "lines": [] if prompt == "none" else LINES, "total": "1.50"}
        return chat_reply(tool_calls=[tool_call("final_result", output)])

    server.answer = answer
    project.spec(NOTE)
    project.write("in.csv", "id,prompt\n1,two\n2,none\n3,fail\n")


def batch(project, *options, output="out.csv"):
    return project.batch(*options, source="in.csv", output=output)


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ",")])
def test_each_item_is_a_row_and_no_row_is_lost(project, delimiter, mark):
    project.write("in.csv", "id,prompt\n1,two\n2,none\n3,fail\n".replace(",", delimiter))
    assert "--expand" not in batch(project, "--expand", "lines").stdout
    *rows, failed = project.table(delimiter)
    assert rows == [
        ["id", "prompt", "name", "lines.name", "price", "due", "total", "error"],
        ["1", "two", "'=N", "'=1+1", f"-2{mark}50", "2026-03-11", f"1{mark}50", ""],
        ["1", "two", "'=N", '007\n"ü"', "4", "", f"1{mark}50", ""],
        ["2", "none", "'=N", "", "", "", f"1{mark}50", ""],
    ]
    assert failed[:7] == ["3", "fail", "", "", "", "", ""] and "400" in failed[7]


def test_items_stay_in_their_columns_between_tabs(project):
    batch(project, "--expand", "lines", output="out.tsv")
    (project.root / "out.tsv").rename(project.root / "out.csv")
    assert [(row[0], *row[3:5]) for row in project.table("\t")[1:4]] == [
        ("1", "'=1+1", "-2.50"),
        ("1", '007\n"ü"', "4"),
        ("2", "", ""),
    ]


def test_more_items_than_a_workbook_has_rows_lose_no_answer(project, server, monkeypatch):
    monkeypatch.setattr("agentc_commands.batch.formats.sheet_output.MOST_ROWS", 3)
    assert "at most 3 rows. Leave out --expand" in batch(project, "--expand", "lines", output="out.xlsx").stderr
    assert not (project.root / "out.xlsx").exists()
    batch(project, output="out.xlsx")
    assert len(project.cells("out.xlsx")) == 4
    monkeypatch.setattr("agentc_commands.batch.formats.sheet_output.MOST_ROWS", 4)
    batch(project, "--expand", "lines", output="out.xlsx")
    assert (len(project.cells("out.xlsx")), len(server.requests)) == (5, 3)


def test_a_workbook_has_real_numbers_and_dates(project):
    batch(project, "--expand", "lines", output="out.xlsx")
    assert [row[3:7] for row in project.cells("out.xlsx")[1:4]] == [
        ["=1+1", -2.5, date(2026, 3, 11), 1.5],
        ['007\n"ü"', 4, "", 1.5],
        ["", "", "", 1.5],
    ]


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_the_flag_can_be_added_and_dropped_for_nothing(project, server, output):
    assert "add --expand lines" in batch(project, output=output).stdout
    plain = project.cells(output)
    batch(project, "--expand", "lines", output=output)
    assert len(project.cells(output)) == 5
    batch(project, output=output)
    assert (project.cells(output), len(server.requests)) == (plain, 3)


def test_a_file_that_was_cut_off_anywhere_is_completed(project, server):
    batch(project, "--expand", "lines")
    whole = (project.root / "out.csv").read_bytes()
    for length in (0, whole.index(b"007"), len(whole) - 5):
        project.write("out.csv", whole[:length])
        batch(project, "--expand", "lines")
        assert ((project.root / "out.csv").read_bytes(), len(server.requests)) == (whole, 3)
    project.write("out.csv", whole + b"Mine")
    assert "did not write" in batch(project).stderr


def test_an_item_may_get_another_field(project):
    batch(project, "--expand", "lines")
    project.spec(NOTE.replace("due:", "unit: optional string, due:"))
    batch(project, "--expand", "lines")
    assert [row[4:7] for row in project.table()[:2]] == [["price", "unit", "due"], ["-2.50", "", "2026-03-11"]]


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_a_resumed_row_becomes_its_items(project, output):
    project.spec(NOTE + "tools: {ask: {description: Asks a person., external: true, returns: string}}")
    project.write("in.csv", "id,prompt\n1,two\n2,ask\n3,none\n")
    assert batch(project, "--expand", "lines", output=output).exit_code == 3
    assert "Updated" in project.agentc("resume", project.cells(output)[3][-2], "--result", '"two"').stderr
    assert [row[0] for row in project.cells(output)[1:]] == ["1", "1", "2", "2", "3"]


@pytest.mark.parametrize(
    ("type_", "value", "expected"),
    [
        ("Line", LINES[:1], [["name", "price", "due"], ["'=1+1", "-2.50", "2026-03-11"]]),
        ("string", ["a", "=b"], [["output"], ["a"], ["'=b"]]),
    ],
)
def test_an_output_that_is_a_list_is_called_output(project, server, type_, value, expected):
    project.spec(f"{TYPES * (type_ == 'Line')}output: list of {type_}")
    project.write("in.csv", "prompt\na\n")
    server.answer = lambda request: chat_reply(tool_calls=[tool_call("final_result", {wrapper(request): value})])
    assert batch(project, "--expand", "output").exit_code == 0
    assert [row[1:-1] for row in project.table()] == expected


def wrapper(request):
    (name,) = request.json["tools"][0]["function"]["parameters"]["properties"]
    return name


@pytest.mark.parametrize(
    ("name", "output", "reason"),
    [("line", "out.csv", "did you mean 'lines'"), ("total", "out.csv", "use 'lines'"), ("lines", "out.jsonl", "CSV")],
)
def test_what_cannot_be_expanded_is_refused_before_any_request(project, server, name, output, reason):
    assert reason in batch(project, "--expand", name, output=output).stderr
    assert (server.requests, project.stored()) == ([], b"")
