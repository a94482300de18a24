"""`python site/build.py OUT` builds docs/ of the current folder into a static site, and replaces OUT with it.

The pages are written for GitHub, so Zensical gets a copy in which no link leaves the site.
"""

import posixpath
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w

FRONT_PAGE = "docs/index.md"
CODE_OR_LINK = re.compile(r"^(?P<fence> *```+).*?^(?P=fence)$|`[^`\n]*`|\]\((?P<path>[^):#]+)(?=[)#])", re.M | re.S)
CONTENTS = re.compile(r"^(?P<level>##+) (?P<heading>.+)|^\| \[(?P<title>.+?)\]\((?P<path>.+?)\)", re.M)


def build(output: Path) -> int:
    with TemporaryDirectory() as scratch:
        settings = tomllib.loads(Path(__file__).with_name("zensical.toml").read_text("utf-8"))
        settings["project"]["nav"] = menu()
        Path(scratch, "zensical.toml").write_text(tomli_w.dumps(settings), "utf-8")
        copy_pages(Path(scratch, "docs"))
        status = subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=scratch).returncode
        if status == 0:
            shutil.rmtree(output, ignore_errors=True)
            shutil.copytree(Path(scratch, "site"), output)
        return status


def menu() -> list[Any]:
    """Each heading of the front page is a part of the menu, with the pages that its table lists."""
    parts: list[list[Any]] = [[{"Start": "index.md"}]]
    for line in CONTENTS.finditer(Path(FRONT_PAGE).read_text("utf-8")):
        if line["heading"]:
            del parts[len(line["level"]) - 1 :]
            parts.append([])
            parts[-2].append({line["heading"]: parts[-1]})
        else:
            parts[-1].append({line["title"]: place_in_site(target_of(FRONT_PAGE, line["path"]))})
    return parts[0]


def copy_pages(folder: Path) -> None:
    """Also makes a page of each linked file outside docs/. A missing one is left for Zensical to report."""
    shutil.copytree("docs", folder)
    paths = [page.as_posix() for page in Path("docs").rglob("*.md")]
    for path in paths:
        if path.endswith(".md"):
            text = Path(path).read_text("utf-8")
            linked = {target_of(path, link["path"]) for link in CODE_OR_LINK.finditer(text) if link["path"]}
            paths += [new for new in linked - set(paths) if not new.startswith("docs/") and Path(new).exists()]
            text = without_escaped_bars(relinked(path, text))
        else:
            text = listing(Path(path))
        copy = folder / place_in_site(path)
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(text, "utf-8")


def relinked(page: str, text: str) -> str:
    def relink(found: re.Match[str]) -> str:
        if not found["path"]:
            return found[0]
        target = place_in_site(target_of(page, found["path"]))
        return "](" + posixpath.relpath(target, posixpath.dirname(place_in_site(page)) or ".")

    return CODE_OR_LINK.sub(relink, text)


def without_escaped_bars(text: str) -> str:
    """In a table, GitHub needs a backslash before a bar in code. Zensical would show that backslash."""
    return re.sub(r"(?m)^\|.*", lambda row: re.sub("`.*?`", lambda code: code[0].replace(r"\|", "|"), row[0]), text)


def listing(path: Path) -> str:
    text = "\n".join(sorted(entry.name for entry in path.iterdir())) if path.is_dir() else path.read_text("utf-8")
    heading = f"---\nsearch: {{exclude: true}}\n---\n\n# `{path.as_posix()}`\n\nThis is in the repository of agentc.\n"
    return f"{heading}\n``````{path.suffix.lstrip('.')}\n{text.rstrip()}\n``````\n"


def target_of(page: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def place_in_site(path: str) -> str:
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"repository/{re.sub(r'[/.]', '-', path).strip('-')}.md"


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1])))
