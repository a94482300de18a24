"""Runs the examples in the README and docs/. docs/contributing.md says what each kind of block means."""

import json
import re
from dataclasses import dataclass
from textwrap import dedent

import pytest

from support.examples import ROOT
from support.mcp_projects import lock
from support.mcp_server import over_http
from support.model_server import ModelServer, chat_reply

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
# What the model on loopback says to a page's examples, where plain text will not do.
REPLIES = {"README.md": json.dumps({"response": [{"owner": "Ada", "task": "Send the budget."}]})}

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
    if page == "docs/mcp.md":
        with over_http() as tracker:
            lock(scratch, "--deps", json.dumps({"tracker_url": tracker.url, "tracker_token": "token-of-ada"}))


@pytest.mark.parametrize("page", [page for page in PAGES if files(page) or snippets(page, "python")])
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


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in read("README.md")] == []


def test_the_readme_shows_a_spec_that_a_clone_has():
    [spec] = files("README.md")
    assert read(spec.path) == spec.text
