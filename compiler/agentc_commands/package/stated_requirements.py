"""The requirements that a project states, in requirements.txt or pyproject.toml."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from agentc_commands.package.refusal import CannotPackage

_AGENTC = ("agentc-compiler", "agentc-runtime")
_AGENTC_BY_PLACE = re.compile(r"[/\\]agentc(\.git|[/\\]runtime)?[/\\]?([@#\[]\S*)?$")


def stated_requirements(root: Path) -> Iterator[Requirement]:
    """Without agentc itself. A refusal never quotes a line, whose address may hold a password."""
    for place, text in (*_in_pyproject(root / "pyproject.toml"), *_in_list(root / "requirements.txt", set())):
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        if canonicalize_name(requirement.name) in _AGENTC if requirement else _AGENTC_BY_PLACE.search(text):
            continue
        if requirement is None or requirement.url:
            raise CannotPackage(f"{place} cannot be pinned. Give the library's name, and no address or folder.")
        yield requirement


def _in_pyproject(file: Path) -> Iterator[tuple[str, str]]:
    project = tomllib.loads(file.read_text("utf-8-sig")).get("project", {}) if file.is_file() else {}
    if canonicalize_name(project.get("name", "")) not in _AGENTC:  # The examples need nothing of the compiler.
        for number, text in enumerate(project.get("dependencies", []), 1):
            yield f"Dependency {number} in {file.name}", text


def _in_list(file: Path, seen: set[Path]) -> Iterator[tuple[str, str]]:
    if file.resolve() in seen or not (seen or file.is_file()):
        return
    seen.add(file.resolve())
    data = file.read_bytes()
    # PowerShell writes the output of `pip freeze` as UTF-16.
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r"(^|\s)#.*|\s--hash[= ].*|\\\s*$|^\s*(-e|--editable)\s", "", line).strip()
        if nested := re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", line):
            yield from _in_list(file.parent / nested[1], seen)
        elif line not in ("", ".", "./") and not line.startswith("-"):  # Options name registries.
            yield f"Line {number} of {file.name}", line
