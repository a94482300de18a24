"""Making, renaming and deleting agents."""

import shutil
from codecs import BOM_UTF8
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.page import Hold, append, button, choose, expect_no_problems

pytestmark = pytest.mark.slow

MODEL = "model: openai-chat:stub\n"
HELPER = f"{MODEL}description: Helps.\n"
CALLER = MODEL + "tools:\n  ask: {agent: helper}  # A helper.\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory, start_playground):
    root = tmp_path_factory.mktemp("agents")
    (root / "specs").mkdir()
    with start_playground(root) as playground:
        yield root, playground


class Project:
    def __init__(self, root, playground):
        self.specs, self.address, self._client = root / "specs", playground.address, playground.client
        shutil.rmtree(self.specs)
        self.specs.mkdir()

    def write(self, files):
        for name, text in files.items():
            (self.specs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.specs / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def files(self):
        found = (file for file in self.specs.rglob("*") if file.is_file())
        return {file.relative_to(self.specs).as_posix(): file.read_bytes().decode() for file in found}

    def ask(self, action, **body):
        return self._client.post(f"/agents/{action}", json=body)

    def rename(self, name, path="specs/helper.yaml", **more):
        return self.ask("rename", path=path, name=name, **more)


@pytest.fixture
def project(served):
    return Project(*served)


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("my-agent.yaml", MODEL, "my_agent"),
        ("my-agent.yaml", MODEL, "My--Agent_"),
        ("my agent.yml", MODEL, "my-agent"),
        ("team/my_agent.yaml", MODEL, "my_agent"),
        ("other.yaml", f"name: My agent\n{MODEL}", "my_agent"),
        ("mine.yml", f"name: other\n{MODEL}", "Mine"),
        ("my-agent.yaml", "[broken", "my_agent"),
        ("cafe\u0301.yaml", MODEL, "café"),
        ("file.yaml", MODEL, "\ufb01le"),
        ("class_.yaml", MODEL, "class"),
        *(("other.yaml", MODEL, name) for name in ("", "_shared", "../up", "a.b", "nul", "x" * 51)),
    ],
)
def test_a_name_that_cannot_be_told_from_another_is_refused(project, file, text, name):
    project.write(files := {file: text, "helper.yaml": HELPER})
    assert project.ask("create", name=name, model="openai-chat:stub").status_code in (400, 409)
    assert project.rename(name).status_code in (400, 409)
    assert project.files() == files


def test_what_refers_to_an_agent_follows_its_name(project):
    def files(name, module):
        desk = f"""{MODEL}handoffs: ["{name}"]
tests:
  it hands over:
    prompt: Hi 🙂
    script: [call: transfer_to_{name}, output: Done.]
    expect: [calls.transfer_to_{name} | length == 1]
"""
        return {
            f"{name}.yaml": "\ufeff" + f"name: {name}\n{HELPER}".replace("\n", "\r\n"),
            "desk.yaml": desk.replace("\n", "\r\n"),
            "_shared.yaml": f"capabilities:\n  - id: more\n    tools:\n      ask: {{agent: {name}}}  # A helper.\n",
            "user.yaml": f"{MODEL}imports: [_shared.yaml]\ncapabilities: [more]\n",
            "flow.yaml": f"input: string\nsteps:\n  - {{id: one, agent: {name}, prompt: Hi}}\n  - return: done\n",
            "own.yaml": f"{MODEL}agents:\n  helper: {{instructions: Hi}}\nsteps:\n  - {{agent: helper, prompt: Hi}}\n",
            f"_recordings/{module}/one.json": "{}",
        }

    project.write(files("helper", "helper"))
    reply = project.rename("Aide").json()
    assert reply == {"path": "specs/Aide.yaml", "changed": ["specs/_shared.yaml", "specs/desk.yaml", "specs/flow.yaml"]}
    assert project.files() == files("Aide", "Aide")


def test_a_name_that_yaml_reads_as_another_value_is_quoted(project):
    project.write({"helper.yaml": HELPER, "caller.yaml": CALLER})
    assert project.rename("null").json()["changed"] == ["specs/caller.yaml"]
    assert project.files()["caller.yaml"] == CALLER.replace("agent: helper", 'agent: "null"')


def test_what_cannot_follow_is_named_before_anything_changes(project):
    files = {"helper.yaml": HELPER, "desk.yaml": f"{MODEL}handoffs: [helper]\n"}
    project.write(files := files | {"_recordings/desk/one.json": '{"tools": ["transfer_to_helper"]}'})
    [broken] = project.rename("aide").json()["breaks"]
    assert "specs/_recordings/desk/one.json" in broken and project.files() == files
    assert project.rename("aide", accepted=[broken]).json()["path"] == "specs/aide.yaml"


def test_a_user_that_cannot_be_read_is_named(project):
    project.write({"helper.yaml": HELPER, "caller.yaml": f"{CALLER}[broken"})
    assert "specs/caller.yaml" in project.rename("aide").json()["breaks"][0]
    assert project.ask("users", path="specs/helper.yaml").json() == {"users": [], "unsure": ["specs/caller.yaml"]}


@pytest.mark.parametrize(
    "obstacle",
    [
        {"_recordings/aide/old.json": "{}"},
        {"flow.yaml": MODEL + "agents:\n  aide: {instructions: Hi}\nsteps:\n  - {agent: helper, prompt: Hi}\n"},
    ],
)
def test_a_rename_that_cannot_be_finished_changes_nothing(project, obstacle):
    project.write(files := {"helper.yaml": HELPER, "caller.yaml": CALLER, "_recordings/helper/a.json": "{}"} | obstacle)
    assert project.rename("aide").status_code == 409
    assert project.files() == files


def test_a_recorded_test_passes_after_a_rename(scratch, dev):
    specs = Path(__file__).parents[2] / "specs"
    shutil.copytree(specs / "_recordings/ticket_triage", scratch.root / "specs/_recordings/ticket_triage")
    shutil.copytree(specs / "_data", scratch.root / "specs/_data")
    shutil.copy(specs / "ticket_triage.yaml", scratch.root / "specs")
    reply = dev().client.post("/agents/rename", json={"path": "specs/ticket_triage.yaml", "name": "sorting"})
    assert reply.json()["path"] == "specs/sorting.yaml"
    result = scratch.agentc("test", "sorting")
    assert result.exit_code == 0, result.output


def test_only_what_was_deleted_is_restored_and_over_nothing(project):
    project.write({"helper.yaml": HELPER})
    deleted = {"path": "specs/helper.yaml", **project.ask("delete", path="specs/helper.yaml").json()}
    project.write({"Helper.yaml": MODEL})
    assert project.ask("restore", **deleted).status_code == 409
    assert project.ask("restore", path="specs/Helper.yaml", kept_in=".").status_code == 404
    assert project.ask("delete", path="specs/../helper.yaml").status_code == 403
    assert project.files() == {"Helper.yaml": MODEL}


def test_in_the_page(project, page):
    project.write({"helper.yaml": BOM_UTF8 + HELPER.encode(), "caller.yaml": CALLER, "_recordings/helper/a.json": "{}"})
    page.goto(project.address)
    button(page, "+ New agent").click()
    page.keyboard.type("Helper_\n")
    expect(page.locator("#naming-error")).to_contain_text("specs/helper.yaml")
    button(page, "Cancel").click()

    choose(page, "helper")
    append(page, "# One\n")
    button(page, "Rename").click()
    expect(page.locator("#naming")).to_be_visible()
    renames = Hold(page, "**/api/agents/rename")
    page.keyboard.type("aide\n")
    renames.wait()
    expect(page.locator("#naming-cancel")).to_be_disabled()
    renames.release()
    expect(page.locator("#note")).to_have_text("Renamed to aide, also in specs/caller.yaml.")
    expect(page.locator("#agent")).to_have_text("aide")
    expect_no_problems(page)

    append(page, "# Two\n")
    button(page, "Delete").click()
    expect(page.locator("#deleting")).to_contain_text("It is used by specs/caller.yaml")
    page.locator("#deleting").get_by_role("button", name="Delete").click()
    expect(page.locator("#problems")).to_contain_text("there is no agent 'aide'")
    assert [*project.files()] == ["caller.yaml"]
    button(page, "Undo").click()
    expect_no_problems(page)
    assert project.files() == {
        "aide.yaml": f"\ufeff{HELPER}# One\n# Two\n",
        "caller.yaml": CALLER.replace("agent: helper", "agent: aide"),
        "_recordings/aide/a.json": "{}",
    }
