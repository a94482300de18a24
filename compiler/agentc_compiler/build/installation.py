"""Tells when the compiler itself has changed."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from agentc_compiler.project.files import digest

_OWN_PACKAGES = ("agentc_compiler", "agentc_runtime", "agentc_templates")
_LIBRARIES = (
    "datamodel_code_generator",
    "jinja2",
    "jsonschema_rs",
    "postgast",
    "pydantic",
    "regress",
    "ruamel.yaml",
    "ruff",
    "sqlglot",
    "yaml",
)


@cache
def compiler_digest() -> str:
    """Goes by the files, since an editable install changes while its version does not."""
    origins = {name: spec.origin or "" for name in _OWN_PACKAGES + _LIBRARIES if (spec := find_spec(name))}
    paths = [*origins.values()]
    for name in _OWN_PACKAGES:
        for folder, _, names in os.walk(Path(origins[name]).parent):
            paths += (f"{folder}/{name}" for name in names if not name.endswith(".pyc"))
    files = [(path, found.st_size, found.st_mtime_ns) for path in sorted(paths) if (found := os.stat(path))]  # noqa: PTH116
    return digest(ascii([sys.version, files]).encode())
