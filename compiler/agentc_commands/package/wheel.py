"""A wheel of the runtime, made from the files that are installed."""

import base64
import csv
import hashlib
import io
import tomllib
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement

import agentc_runtime
from agentc_commands.package.refusal import CannotPackage

_SOURCE = Path(agentc_runtime.__file__).parent


@cache
def runtime_project() -> dict[str, Any]:
    """The `[project]` table of the runtime. A checkout has it beside the code, and an install among its metadata."""
    beside = _SOURCE.parent / "pyproject.toml"
    if beside.is_file() and _SOURCE.parent.name == "runtime":
        text: str | None = beside.read_text("utf-8")
    else:
        text = distribution("agentc-compiler").read_text("extra_metadata/runtime.toml")
    if text is None:
        raise CannotPackage("This install of agentc lacks the list of what its runtime requires. Install it again.")
    project: dict[str, Any] = tomllib.loads(text)["project"]
    return project


def runtime_wheel() -> tuple[str, bytes]:
    """Its name and content."""
    files = {
        f"{_SOURCE.name}/{file.relative_to(_SOURCE).as_posix()}": file.read_bytes()
        for file in _SOURCE.rglob("*")
        if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(_SOURCE).parts)
    }
    files = dict(sorted(files.items()))
    # pip leaves an installed version as it is, so other code needs another version.
    version = f"{runtime_project()['version']}+g{hashlib.sha256(_record(files)).hexdigest()[:10]}"
    info = f"agentc_runtime-{version}.dist-info"
    files[f"{info}/METADATA"] = "".join(f"{line}\n" for line in _metadata(version)).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: agentc\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    if licence := distribution("agentc-compiler").read_text("licenses/LICENSE"):
        files[f"{info}/licenses/LICENSE"] = licence.encode()
    files[f"{info}/RECORD"] = _record(files) + f"{info}/RECORD,,\n".encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)  # Its date is fixed, so the same files give the same bytes.
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"agentc_runtime-{version}-py3-none-any.whl", content.getvalue()


def _metadata(version: str) -> Iterator[str]:
    project = runtime_project()
    yield from ("Metadata-Version: 2.4", f"Name: {project['name']}", f"Version: {version}")
    yield from (f"Summary: {project['description']}", f"License-Expression: {project['license']}")
    yield f"Requires-Python: {project['requires-python']}"
    yield from (f"Requires-Dist: {requirement}" for requirement in project["dependencies"])
    for extra, requirements in project["optional-dependencies"].items():
        yield f"Provides-Extra: {extra}"
        for requirement in map(Requirement, requirements):
            own = f"({requirement.marker}) and " if requirement.marker else ""
            requirement.marker = Marker(f"{own}extra == '{extra}'")
            yield f"Requires-Dist: {requirement}"


def _record(files: dict[str, bytes]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        rows.writerow([path, f"sha256={digest}", len(data)])
    return text.getvalue().encode()
