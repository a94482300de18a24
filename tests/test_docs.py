"""Runs the examples in the README and docs/. docs/contributing/working.md says what each kind of block means."""

import json
import re
import tomllib
from dataclasses import dataclass
from textwrap import dedent

import pytest

from support.examples import ROOT
from support.mcp_projects import lock
from support.mcp_server import over_http
from support.model_server import ModelServer, chat_reply

MANUAL = sorted(page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md"))
PAGES = ["README.md", "CHANGELOG.md", *MANUAL]
FRONT_PAGE = "docs/index.md"
# tests/manual/ follows these from their first command to their last.
EXAMPLE_PAGES = [page for page in PAGES if not page.startswith(("docs/tutorial/", "docs/recipes/"))]
# What the model on loopback says to a page's examples, where plain text will not do.
REPLIES = {"docs/reference/examples.md": json.dumps({"response": [{"owner": "Ada", "task": "Send the budget."}]})}

FENCED = re.compile(
    r"^(?: *<!-- (?P<path>\S+) -->\n)?(?P<fence> *```+)(?P<language>[\w-]*)\n(?P<text>.*?)^(?P=fence)$", re.M | re.S
)
PATH_COMMENT = re.compile(r"# ([\w./-]+\.\w+)\n")


@dataclass
class Block:
    line: int
    language: str
    path: str | None
    text: str


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    source = read(page)
    for found in FENCED.finditer(source):
        text = dedent(found["text"])
        comment = PATH_COMMENT.match(text)
        line = source.count("\n", 0, found.start("text")) + 1
        yield Block(line, found["language"], comment[1] if comment else found["path"], text)


def files(page):
    return [block for block in blocks(page) if block.path]


def snippets(page, language):
    return [block for block in blocks(page) if block.language == language and not block.path]


def prose(page):
    return FENCED.sub("", read(page))


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", re.sub(r"`.*?`", "", prose(page))):
        yield (ROOT / page).parent / path if path else ROOT / page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def lock_if_needed(page, scratch):
    if page == "docs/reference/mcp.md":
        with over_http() as tracker:
            lock(scratch, "--deps", json.dumps({"tracker_url": tracker.url, "tracker_token": "token-of-ada"}))


@pytest.mark.parametrize("page", [page for page in EXAMPLE_PAGES if files(page) or snippets(page, "python")])
def test_a_page_builds_and_runs(page, scratch, monkeypatch):
    paths = [block.path for block in files(page)]
    assert len(paths) == len(set(paths)), "one file would hide another"
    for block in files(page):
        scratch.write(block.path, block.text)
    if paths:
        lock_if_needed(page, scratch)
        assert scratch.build(typecheck=True) == []
        if any("\ntests:" in block.text for block in files(page)):
            assert scratch.agentc("test").exit_code == 0
        scratch.load("generated")

    monkeypatch.chdir(scratch.root)
    with ModelServer(default=chat_reply(REPLIES.get(page, "Hello."))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        namespace = {"__name__": "__main__"}
        for block in snippets(page, "python"):
            # The padding makes a traceback show the page's own lines.
            exec(compile("\n" * (block.line - 1) + block.text, ROOT / page, "exec"), namespace)


@pytest.mark.parametrize(
    ("page", "fragment"),
    [pytest.param(page, block, id=f"{page}:{block.line}") for page in PAGES for block in snippets(page, "yaml")],
)
def test_a_fragment_builds(page, fragment, scratch):
    for block in files(page):
        scratch.write(block.path, block.text)
    scratch.spec("fragment", fragment.text)
    lock_if_needed(page, scratch)
    assert scratch.build() == []


@pytest.mark.parametrize("page", PAGES)
def test_every_fence_is_understood(page):
    assert not re.findall(r"^ *```.*", prose(page), re.M)


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file(page):
    assert [target for target, _ in links(page) if not target.exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_anchor_leads_to_a_heading(page):
    assert [f"{target}#{anchor}" for target, anchor in links(page) if anchor and anchor not in anchors(target)] == []


def test_the_front_page_lists_every_page():
    listed = {target for target, _ in links(FRONT_PAGE)}
    assert [page for page in MANUAL if page != FRONT_PAGE and ROOT / page not in listed] == []


def test_the_smallest_example_is_a_spec_that_a_clone_has():
    [spec] = files("docs/reference/examples.md")
    assert read(spec.path) == spec.text


def test_the_readme_shows_a_workflow_that_runs_and_an_error_that_a_build_gives(scratch, monkeypatch):
    [spec], [error] = files("README.md"), snippets("README.md", "text")
    scratch.write(spec.path, spec.text)
    with ModelServer(*map(chat_reply, ['{"kind": "spam"}', '{"kind": "question"}', "From ten."])) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        replies = [scratch.agentc("run", "desk", email).stdout for email in ("You have won!", "When are you open?")]
    assert replies == ["Ignored.\n", "From ten.\n"]

    scratch.write(spec.path, spec.text.replace("[spam, question]", "[spam, question, complaint]"))
    assert scratch.agentc("build", "--no-typecheck").stdout.strip() == error.text.strip()


def test_the_page_on_installing_names_every_extra():
    extras = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"].keys() - {"dev"}
    assert [extra for extra in extras if f"`{extra}`" not in read("docs/reference/installing.md")] == []
