"""A batch goes on after its input has been corrected."""

import json
import sqlite3
from contextlib import closing

import pytest

from support.documents import pdf
from support.model_server import Reply, chat_reply, error_reply, tool_call


@pytest.fixture(autouse=True)
def _numbers(project):
    project.spec("input: {n: decimal}\nprompt: 'n={{ input.n }}'")


def batch(project, cells, *options, output="out.jsonl"):
    project.write("in.csv", "n;note\n" + "".join(f"{cell};\n" for cell in cells.split()))
    return project.batch(*options, source="in.csv", output=output)


def asked(server):
    return sorted(each.json["messages"][0]["content"] for each in server.requests)


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_only_the_corrected_row_is_run_and_only_when_asked(project, server, output):
    batch(project, "1 two 3", output=output)
    before = project.stored()
    assert "Add --retry-failed" in batch(project, "1 2.5 3", output=output).stderr
    assert project.stored() == before
    assert batch(project, "1 2.5 3", "--retry-failed", output=output).exit_code == 0
    assert batch(project, "1 2.5 3", output=output).exit_code == 0
    rows = project.cells(output, ";")
    assert [(row[0], row[2]) for row in rows[1:]] == [("1", "n=1"), ("2.5", "n=2.5"), ("3", "n=3")]
    assert asked(server) == ["n=1", "n=2.5", "n=3"]


@pytest.mark.parametrize(("cells", "new"), [("1 1 3", []), ("3 1 4 1", ["n=4"]), ("1 1 1 3", ["n=1"])])
def test_answers_follow_their_rows(project, server, cells, new):
    batch(project, "1 two 1 3")
    assert batch(project, cells, "--retry-failed").exit_code == 0
    found = [(row["line"], row["given"]["n"], row["output"]) for row in project.results()]
    assert found == [(line, cell, f"n={cell}") for line, cell in enumerate(cells.split(), 2)]
    assert asked(server) == sorted(["n=1", "n=1", "n=3", *new])


def test_new_rows_need_no_flag(project, server):
    batch(project, "1")
    assert (batch(project, "1 2").exit_code, asked(server)) == (0, ["n=1", "n=2"])


@pytest.mark.parametrize(("first", "second"), [("1 two", "5 2"), ("1 two", "2"), ("1.234 2.5", "1.234 2,5")], ids=str)
def test_an_answered_row_must_stay_and_be_read_as_it_was(project, server, first, second):
    server.answer = lambda request: error_reply(400) if "n=2.5" in request.body.decode() else server.echo(request)
    batch(project, first)
    before, sent = project.stored(), len(server.requests)
    assert "The row that was on line 2 is answered" in batch(project, second, "--retry-failed").stderr
    assert (project.stored(), len(server.requests)) == (before, sent)


def test_a_moved_row_keeps_its_calls_and_a_changed_one_starts_anew(project, server):
    tool = f"tools: {{pay: {{description: Pay., returns: string, http: {{url: '{server.url}/pay'}}}}}}"
    project.spec(f"input: {{n: decimal}}\nprompt: 'n={{{{ input.n }}}}'\n{tool}")
    is_down, payments = True, []

    def answer(request):
        if request.path == "/pay":
            payments.append(request)
            return Reply('"Paid"')
        if len(messages := request.json["messages"]) == 1:
            return chat_reply(tool_calls=[tool_call("pay")])
        return error_reply(500) if is_down else chat_reply(messages[0]["content"])

    server.answer = answer
    batch(project, "1 2")
    is_down = False
    assert "calls its tools again" in batch(project, "2 7").stderr and len(payments) == 2
    result = batch(project, "2 7", "--retry-failed")
    assert (project.results("output"), len(payments)) == (["n=2", "n=7"], 3) and "tool calls: 3" in result.stdout


def test_rows_that_asked_no_model_are_not_run_again_for_an_output_that_is_gone(project, server):
    tool = f"tools: {{pay: {{description: Pay., returns: string, http: {{method: POST, url: '{server.url}/pay'}}}}}}"
    project.write("specs/a.yaml", f"input: {{n: decimal}}\n{tool}\nsteps: [{{tool: pay}}]")
    server.answer = lambda request: Reply('"Paid"')
    assert batch(project, "1").exit_code == 0
    (project.root / "out.jsonl").unlink()
    assert batch(project, "1 2").exit_code == 0
    assert (project.results("output"), len(server.requests)) == (["Paid", "Paid"], 2)


def test_a_journal_without_digests_learns_them_from_the_unchanged_file(project):
    batch(project, "1 two")
    with closing(sqlite3.connect(project.root / "out.jsonl.journal")) as database:
        database.executescript("DROP TABLE inputs; DELETE FROM settings WHERE name = 'rows'")
    assert "the file has changed" in batch(project, "1 2", "--retry-failed").stderr
    batch(project, "1 two")
    assert batch(project, "1 2", "--retry-failed").exit_code == 0


def test_a_broken_line_of_json_can_be_mended(project):
    good = json.dumps({"input": {"n": 2}, "id": 2})
    project.write("in.jsonl", "{oops\n" + good)
    project.batch(output="out.csv")
    project.write("in.jsonl", '{"id": 1, "input": {"n": 1}}\n' + good)
    assert project.batch("--retry-failed", output="out.csv").exit_code == 0
    assert project.table()[1:] == [["1", "1", "n=1", ""], ["2", "2", "n=2", ""]]


def test_a_damaged_file_in_a_folder_can_be_replaced(project, server):
    project.spec("input: {scan: file}\nprompt: Read this.")
    server.answer = lambda request: chat_reply(request.json["messages"][-1]["content"][-1]["file"]["filename"])
    project.write("scans/b.pdf", "Not a PDF.")
    project.write("scans/c.pdf", pdf(["C"]))
    project.batch(source="scans")
    for name in "ab":
        project.write(f"scans/{name}.pdf", pdf([name]))
    assert project.batch("--retry-failed", source="scans").exit_code == 0
    assert (project.results("output"), len(server.requests)) == (["a.pdf", "b.pdf", "c.pdf"], 3)
    project.write("scans/c.pdf", pdf(["Another"]))
    assert "scans/c.pdf is answered" in project.batch("--retry-failed", source="scans").stderr
