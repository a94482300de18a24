import json
import subprocess

import pytest

from support.model_server import chat_reply, error_reply, tool_call
from support.project import AGENTC

GIVEN = '=a, "b"\nc'


@pytest.fixture(autouse=True)
def asking(project, server):
    def answer(request):
        last = request.json["messages"][-1]["content"]
        if last == "fail":
            return error_reply(400)
        return chat_reply(tool_calls=[tool_call("ask", {})]) if "ask" in last else chat_reply(last)

    project.spec("tools: {ask: {description: Asks a person., external: true, returns: string}}")
    project.jsonl({"prompt": "ask", "note": GIVEN}, "b")
    server.answer = answer


def resume(project, result):
    (pause_file,) = project.root.glob("*.paused/*.paused.json")
    return project.agentc("resume", str(pause_file), "--result", json.dumps(result))


def outputs(project, output):
    if output == "out.jsonl":
        return [(row["given"].get("note", ""), row["output"], row["paused"] or "") for row in project.results()]
    if output == "out.csv":
        return [(row[1].removeprefix("'"), *row[2:4]) for row in project.table()[1:]]
    return [tuple(row[1:4]) for row in project.cells(output)[1:]]


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.xlsx"])
def test_resuming_a_row_updates_the_output(project, server, output):
    assert project.batch(output=output).exit_code == 3
    assert resume(project, "ask again").exit_code == 3
    assert (project.root / outputs(project, output)[0][2]).exists()
    assert "Updated" in resume(project, "done").stderr
    assert outputs(project, output) == [(GIVEN, "done", ""), ("", "b", "")]
    again = project.batch("--retry-failed", output=output)
    assert (again.exit_code, len(server.requests)) == (0, 4) and "Requests: 4," in again.stdout


def test_a_row_that_is_resumed_while_the_batch_runs_is_taken_in_at_its_end(project, server):
    answer, notes = server.answer, []

    def resuming_first(request):
        if request.json["messages"][-1]["content"] == "b":
            (pause_file,) = project.root.glob("*.paused/*.paused.json")
            command = [*AGENTC, "resume", pause_file]
            done = subprocess.run([*command, "--result", '"done"'], cwd=project.root, capture_output=True, text=True)
            notes.append(done.stderr)
        return answer(request)

    server.answer = resuming_first
    assert project.batch("--concurrency", "1").exit_code == 0
    assert "not updated yet" in notes[0] and project.results("output") == ["done", "b"]


def test_an_edited_output_is_left_alone_and_the_results_wait(project):
    project.batch()
    project.write("out.jsonl", "mine")
    resume(project, "ask again")
    result = resume(project, "done")
    assert (result.stdout, (project.root / "out.jsonl").read_text()) == ("done\n", "mine")
    (project.root / "out.jsonl").unlink()
    project.batch()
    assert project.results("output") == ["done", "b"]


def test_a_row_fails_only_once_its_pause_is_used_up(project):
    project.batch()
    assert resume(project, {"not": "text"}).exit_code == 1
    assert (project.root / project.results("paused")[0]).exists()
    assert resume(project, "fail").exit_code == 1
    assert "400" in project.results("error")[0] and project.results("paused") == [None, None]
