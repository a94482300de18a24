"""The site that `make docs` builds."""

import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from support.examples import ROOT


def build(project, output):
    return subprocess.run([sys.executable, ROOT / "site/build.py", output], cwd=project, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    done = build(ROOT, output := tmp_path_factory.mktemp("site"))
    assert done.returncode == 0, done.stdout + done.stderr
    return output


@pytest.fixture(scope="module")
def pages(site):
    found = (page for page in site.rglob("*.html") if page.name != "404.html")
    return {page: BeautifulSoup(page.read_text("utf-8"), "html.parser") for page in found}


def test_every_link_and_resource_is_in_the_site(pages):
    for page, html in pages.items():
        for element in html.select("[href], [src]"):
            address = urlsplit(element.get("href") or element.get("src") or "")
            if address.netloc:
                assert element.name == "a", f"{page.name} loads {address.geturl()}"
                continue
            target = (page.parent / unquote(address.path)).resolve() if address.path else page
            assert target.exists(), f"{page.name} links to {address.path}"


def test_a_linked_spec_has_a_page_of_its_own(site, pages):
    link = pages[site / "reference/examples.html"].article.find("a", string="refund")
    shown = pages[(site / "reference" / link["href"]).resolve()].article.pre.text
    assert shown == (ROOT / "specs/refund.yaml").read_text("utf-8")


def test_each_page_has_the_lists_tables_and_code_that_github_shows(site, pages):
    def outline(html):
        counts = {name: len(html.find_all(name)) for name in ("li", "tr", "pre", "h2", "h3")}
        return counts, [" ".join(code.text.split()) for code in html.select("td code")]

    for source in (ROOT / "docs").rglob("*.md"):
        on_github = BeautifulSoup(MarkdownIt().enable("table").render(source.read_text("utf-8")), "html.parser")
        in_site = pages[site / source.relative_to(ROOT / "docs").with_suffix(".html")].article
        assert outline(in_site) == outline(on_github), source.name


@pytest.mark.parametrize(
    ("link", "status"), [("a.md#a-b", 0), ("b.md", 1), ("a.md#c", 1), ("../LICENSE", 0), ("../COPYING", 1)]
)
def test_a_dead_link_fails_the_build(scratch, link, status):
    scratch.write("docs/index.md", f"# Manual\n\nSee [this]({link}).\n")
    scratch.write("docs/a.md", "# A, b\n")
    scratch.write("LICENSE", "Free.")
    assert build(scratch.root, "out").returncode == status
    assert (scratch.root / "out").exists() == (status == 0)


@pytest.fixture
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_a_search_finds_a_page(address, page):
    page.goto(address)
    page.get_by_role("button", name="Search").first.click()
    page.get_by_placeholder("Search").fill("sarcasm")
    page.locator("a[href*='first-workflow']").filter(has_text="sarcasm").click()
    expect(page).to_have_url(re.compile("tutorial/first-workflow.html"))
    expect(page.get_by_role("heading", level=1)).to_contain_text("Your first workflow")
