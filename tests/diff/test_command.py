"""Revisions, refusals and formats."""

import re
import shutil

import pytest

from support.project import Scratch


def test_nothing_of_the_repository_is_touched_or_run(repo):
    marker = repo.root.parent / "ran"
    repo.write("shop.py", f"open({str(marker)!r}, 'w')\ndef t() -> str: return ''\n")
    repo.write(".gitattributes", "*.yaml filter=mark export-ignore\n")
    repo.spec("a", "tools: {t: {description: T., python: 'shop:t'}}")
    repo.commit()
    repo.git("config", "filter.mark.smudge", f"touch {marker}; cat")
    repo.write(".git/hooks/post-checkout", f"#!/bin/sh\ntouch {marker}\n").chmod(0o755)
    repo.spec("a", "tools: {t: {description: U., python: 'shop:t'}}")

    def files():
        return {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file()}

    before = files()
    assert [change["diff"] for change in repo.changes()] == [["-T.", "+U."]]
    assert files() == before
    assert not marker.exists()


def test_a_project_in_a_folder_whose_configuration_changed(repo):
    inner = type(repo)(repo.root / "my app")
    inner.spec("a", "instructions: Hi.")
    repo.spec("other", "")
    repo.commit()
    (inner.root / "specs").rename(inner.root / "agents")
    inner.write("agentc.toml", 'specs = "agents"')
    assert inner.changes() == []
    inner.write("agentc.toml", 'specs = "agents"\ngenerated = "built"')
    assert "imported from 'built'" in inner.changes()[0]["message"]
    assert inner.agentc("diff", "HEAD", "--format", "github").stdout.startswith(
        "::error file=my app/agentc.toml,line=1"
    )


def test_a_project_that_did_not_exist(repo):
    repo.spec("other", "")
    repo.commit()
    inner = type(repo)(repo.root / "new")
    inner.spec("a", "")
    assert {(c["agent"], c["message"]) for c in inner.changes() if c["group"] == "model"} == {
        ("a", "The agent is new.")
    }


def test_links_inside_the_project_are_followed(repo):
    repo.write("tone.md", "Be brief.")
    repo.spec("a", "instructions: {file: _tone.md}")
    (repo.root / "specs/_tone.md").symlink_to("../tone.md")
    repo.commit()
    assert repo.changes() == []


def test_a_spec_that_did_not_build_is_noted_and_skipped(repo):
    repo.spec("a", "output: nonsense")
    repo.spec("b", "output: {a: string}")
    repo.commit()
    repo.spec("a", "output: string")
    repo.spec("b", "output: {a: string, b: string}")
    assert [(c["group"], c["file"]) for c in repo.changes()] == [("model", "specs/b.yaml"), ("note", "specs/a.yaml")]


def test_a_configuration_that_was_invalid_is_noted(repo):
    file = repo.write("agentc.toml", "specs = ")
    repo.spec("a", "")
    repo.commit()
    file.unlink()
    assert ["nothing is compared" in change["message"] for change in repo.changes()] == [True]


@pytest.mark.parametrize(("path", "text"), [("specs/a.yaml", "model: 1"), ("agentc.toml", "specs = ")])
def test_what_does_not_build_now_is_refused(repo, path, text):
    repo.spec("a", "")
    repo.commit()
    repo.write(path, text)
    result = repo.agentc("diff", "HEAD", "--format", "json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"--> {path}:1" in result.stderr


@pytest.mark.parametrize("ref", ["nowhere", "", "--all", "--output=made", "^HEAD", "HEAD..HEAD", "HEAD:specs"])
def test_a_bad_ref_is_refused(repo, ref):
    repo.spec("a", "")
    repo.commit()
    result = repo.agentc("diff", "--", ref)
    assert result.exit_code == 2
    assert f"git knows no revision '{ref}'" in result.stderr
    assert repo.git("status", "--short") == ""


@pytest.mark.parametrize("ref", ["-odd", ":/A change", "v1"])
def test_any_name_of_a_commit_will_do(repo, ref):
    repo.spec("a", "")
    repo.commit()
    repo.git("update-ref", "refs/tags/-odd", "HEAD")
    repo.git("tag", "-a", "v1", "-m", "First")
    assert repo.changes(ref) == []


def test_a_shallow_clone_says_what_to_fetch(repo):
    repo.spec("a", "")
    repo.commit()
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "../shallow")
    clone = Scratch(repo.root.parent / "shallow")
    assert clone.agentc("diff", "HEAD").stdout == "No change to the agents since 'HEAD'.\n"
    result = clone.agentc("diff", "HEAD^")
    assert (result.exit_code, "git fetch --unshallow" in result.stderr) == (2, True)


def test_without_specs_a_repository_or_git(repo, monkeypatch):
    def refusal():
        result = repo.agentc("diff", "HEAD")
        assert result.exit_code == 2
        return result.stderr

    repo.write("agentc.toml", "")
    repo.commit()
    assert "no specs/ folder" in refusal()
    shutil.rmtree(repo.root / ".git")
    assert "has to be in a git repository" in refusal()
    monkeypatch.setenv("PATH", str(repo.root))
    assert "Cannot run git" in refusal()


def test_annotations_stand_on_their_lines(repo):
    old = "instructions: Hi.\nlimits:\n  requests: 5\noutput:\n  a: string\n  b: string"
    repo.edit(old, old.replace("Hi", "Bye").replace("5", "6").replace("b: string", "b: date"))
    result = repo.agentc("diff", "HEAD", "--format", "github")
    assert result.exit_code == 1
    found = re.findall(r"^::(\w+) file=specs/a.yaml,line=(\d+)", result.stdout, re.MULTILINE)
    assert found == [("error", "6"), ("warning", "3"), ("notice", "1"), ("notice", "6")]


def test_a_spec_stays_text_in_every_format(repo):
    hostile = r'"```\n::error::forged\r\e[2J\u202e <img src=x> `@all` [a](b) \x02"'
    repo.edit("", f"instructions: {hostile}\nmetadata: {{{hostile}: 1}}")
    text, markdown, github = (repo.agentc("diff", "HEAD", "--format", f).stdout for f in ("text", "markdown", "github"))
    for output in (text, markdown, github):
        assert "forged" in output
        assert output.replace("\n", "").isprintable()
        assert not re.search(r"^\s*::error", output, re.MULTILINE)
    outside_code = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", markdown, flags=re.DOTALL)
    assert not re.search(r"forged|[<@\[`]", outside_code)


@pytest.mark.parametrize("command", ["check", "build --no-typecheck", "test", "diff HEAD"])
@pytest.mark.parametrize(("path", "text"), [("specs/a.yaml", "modle: a"), ("agentc.toml", "specs = 1")])
def test_annotations_name_files_from_the_top_of_the_repository(repo, command, path, text):
    inner = type(repo)(repo.root / "apps/shop")
    inner.spec("a", "")
    repo.commit()
    inner.write(path, text)
    result = type(repo)(inner.root / "specs").agentc(*command.split(), "--format", "github")
    assert f"::error file=apps/shop/{path},line=1," in result.stdout
