"""A folder of images and PDFs as the input of a batch."""

import json

import pytest

from support.documents import pdf
from support.model_server import chat_reply

READS_A_FILE = "input: {scan: file}\nprompt: Read this."


@pytest.fixture(autouse=True)
def _reads_files(project, server):
    server.answer = lambda request: chat_reply(request.json["messages"][-1]["content"][-1]["file"]["filename"])
    project.spec(READS_A_FILE)
    project.write("scans/b.pdf", pdf(["B"]))


def test_each_file_is_a_row_in_the_order_of_the_paths(project):
    for name in ("März, 2026/c.PDF", "a.pdf", ".hidden/d.pdf", "._a.pdf"):
        project.write(f"scans/{name}", pdf([name]))
    project.write("scans/notes.txt", "Call back.")
    (project.root / "scans/again").symlink_to(project.root / "scans")

    result = project.batch(source="scans")
    assert result.exit_code == 0
    assert result.stderr == "Only images and PDFs are read. Left out: scans/notes.txt\n"
    assert project.results("given") == [{"scan": f"scans/{name}"} for name in ("März, 2026/c.PDF", "a.pdf", "b.pdf")]
    assert project.results("output") == ["c.PDF", "a.pdf", "b.pdf"]


def test_a_damaged_file_fails_only_its_row(project):
    project.write("scans/a.pdf", "Not a PDF.")
    assert project.batch(source="scans").exit_code == 1
    assert "a.pdf is not a PNG" in project.results("error")[0]
    assert project.results("output") == [None, "b.pdf"]


def test_a_new_file_of_the_same_name_is_not_taken_for_done(project, server):
    assert [project.batch(source="scans").exit_code for _ in range(2)] == [0, 0]
    project.write("scans/b.pdf", pdf(["Another"]))
    assert "was begun with another input" in project.batch(source="scans").stderr
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "spec",
    [
        "input: file\nprompt: Read this.",
        "input: {scan: file, note: optional string}\nprompt: Read this. {{ input.note | default('') }}",
        READS_A_FILE + "\ndeps: {scan: {type: string, default: x}}",
    ],
)
def test_other_inputs_that_take_one_file(project, spec):
    project.spec(spec)
    assert project.batch(source="scans").exit_code == 0
    assert project.results("output") == ["b.pdf"]


@pytest.mark.parametrize(
    "spec", ["", "input: {a: file, b: file}\nprompt: Read.", "input: {scan: file, n: string}\nprompt: '{{ input.n }}'"]
)
def test_an_agent_that_needs_other_input_is_refused(project, server, spec):
    project.spec(spec)
    assert "exactly one field of type file" in project.batch(source="scans").stderr
    assert not server.requests


def test_deps_come_from_the_option(project):
    project.spec(READS_A_FILE + "\ndeps: {team: string}")
    assert "needs the dep 'team'. Pass it with --deps." in project.batch(source="scans").stderr
    assert project.batch("--deps", json.dumps({"team": "Accounts"}), source="scans").exit_code == 0


def test_a_folder_without_such_files_is_refused(project):
    project.write("other/notes.txt", "Call back.")
    assert "holds no images or PDFs" in project.batch(source="other").stderr
