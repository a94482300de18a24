"""Where specs are found, and what a build does to the generated folder."""

import pytest

from support.project import MODEL, Scratch


@pytest.fixture
def project(tmp_path):
    return Scratch(tmp_path)


def generated(project, folder="generated"):
    root = project.root / folder
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()}


def codes(diagnostics):
    return [found["code"] for found in diagnostics]


def test_every_yaml_file_is_an_agent_unless_it_is_shared_or_hidden(project):
    for path in ["a.yaml", "b.yml", "team/order-help.yaml", "class.yaml", "2fa.yaml"]:
        project.write(f"specs/{path}", MODEL)
    for path in ["_shared.yaml", "_parts/c.yaml", ".#a.yaml", "notes.md"]:
        project.write(f"specs/{path}", "[")
    assert project.build() == []
    modules = {path.partition("/")[0] for path in generated(project)}
    assert modules == {"__init__.py", "ruff.toml", "a", "b", "order_help", "class_", "agent_2fa"}


@pytest.mark.parametrize(("file", "heading"), [("agentc.toml", ""), ("pyproject.toml", "[tool.agentc]\n")])
def test_configuration_moves_the_folders(project, file, heading):
    project.write(file, f'\ufeff{heading}specs = "agents"\r\ngenerated = "src/app/built"\r\n')
    project.write("src/app/__init__.py", "")
    project.write(
        "src/app/clock.py",
        """
        from app.built.a import NowResult

        def now() -> NowResult:
            return NowResult(hour=12)
        """,
    )
    project.write(
        "agents/a.yaml", MODEL + "tools: {now: {description: x, returns: {hour: integer}, python: app.clock:now}}"
    )
    assert Scratch(project.root / "agents").build(typecheck=True) == []
    assert "a/__init__.py" in generated(project, "src/app/built")


@pytest.mark.parametrize("line", ['spec = "agents"', 'generated = "../out"', 'generated = "my-code"', "specs = 1", "x"])
def test_a_mistake_in_the_configuration_is_reported_on_its_line(project, line):
    project.write("pyproject.toml", f"[tool.agentc]\n{line}\n")
    assert [(found["code"], found["line"]) for found in project.build()] == [("invalid-configuration", 2)]


def test_a_broken_spec_keeps_its_output_while_others_are_built(project):
    project.spec("a", "output: integer")
    project.build()
    before = generated(project)
    project.spec("a", "output: [")
    project.spec("b", "output: integer")
    assert codes(project.build()) == ["yaml-syntax"]
    assert generated(project).items() > before.items()


def test_output_goes_with_its_spec_but_other_files_stay(project):
    spec = project.spec("a", "")
    project.spec("b", "")
    project.build()
    project.write("generated/copy_of_a/__init__.py", generated(project)["a/__init__.py"])
    project.write("generated/b/notes.py", "")
    project.load("generated.a")
    spec.unlink()
    project.spec("b", "name: c")
    assert project.build() == []
    kept = {path for path in generated(project) if not path.endswith(".pyc")}
    assert kept == {"__init__.py", "ruff.toml", "copy_of_a/__init__.py", "b/notes.py", "c/__init__.py"}
    assert not (project.root / "generated/a").exists()


def test_a_file_that_no_build_wrote_is_never_overwritten(project):
    project.write("generated/__init__.py", "mine = 1\n")
    project.write("generated/a/__init__.py", "mine = 2\n")
    project.spec("a", "")
    assert codes(project.build()) == ["cannot-write"]
    assert generated(project) == {"__init__.py": b"mine = 1\n", "a/__init__.py": b"mine = 2\n"}


def test_comments_and_line_ends_do_not_change_the_output(project):
    text = MODEL + "deps:\n  who: string\ninstructions: |\n  Hello,\n  {{ deps.who }}.\n"
    project.write("specs/a.yaml", text)
    project.build()
    before = generated(project)
    project.write("specs/a.yaml", ("\ufeff# A note.\n\n" + text).replace("\n", "\r\n").encode())
    assert "0 files changed" in project.agentc("build", "--no-typecheck").stderr
    assert generated(project) == before


def test_check_fails_on_stale_output_and_changes_nothing(project):
    project.spec("a", "")
    assert project.agentc("check").exit_code == 1
    assert generated(project) == {}
    project.build()
    assert project.agentc("check").exit_code == 0

    project.spec("a", "output: integer")
    before = generated(project)
    result = project.agentc("check", "--format", "concise")
    assert result.exit_code == 1
    assert result.stdout.startswith("specs/a.yaml:1:1: error[stale-output]: generated/a/__init__.py is stale")
    assert generated(project) == before


def test_types_are_written_even_if_the_tool_is_missing(project):
    project.spec("a", "tools: {now: {description: x, returns: {hour: integer}, python: clock:now}}")
    assert codes(project.build(typecheck=True)) == ["missing-python"]
    assert project.load("generated.a").NowResult(hour=1).hour == 1


def test_a_build_runs_none_of_the_projects_code(project):
    trap = "import pathlib\npathlib.Path('ran').touch()\ndef now() -> str: return ''\n"
    for name in ["clock.py", "mypy.py", "plugin.py"]:
        project.write(name, trap)
    project.write("mypy.ini", "[mypy]\nplugins = plugin.py\n")
    project.spec("a", "tools: {now: {description: x, python: clock:now}}")
    assert project.build(typecheck=True) == []
    assert not (project.root / "ran").exists()


def test_a_syntax_error_in_a_tool_is_reported_in_its_file(project):
    project.write("clock.py", "\ndef now(:\n")
    project.spec("a", "tools: {now: {description: x, python: clock:now}}")
    assert [(d["code"], d["file"], d["line"]) for d in project.build(typecheck=True)] == [
        ("python-syntax", "clock.py", 2)
    ]
