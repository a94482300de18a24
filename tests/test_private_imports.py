"""Tests use what users can: the `agentc` command, generated modules and the runtime's public modules."""

import re

from support.examples import ROOT

PRIVATE = re.compile(r"""(from |import |setattr\(")agentc_(compiler|commands|runtime(\.\w+)*\._)""")
EXCEPTIONS = {
    "The engine": ["graph/"],
    "The doors to the command line and to the library": ["support/project.py", "support/library.py"],
    "The fuzzer, which has to reach single parsers": ["fuzz/"],
    "Checks that our own tables and classes are complete": [
        "compatibility/test_stored_keys.py",
        "diff/test_changes.py",
        "templates/test_filter_table.py",
        "tools/test_kinds.py",
    ],
    "What no server on loopback can show, or none quickly": [
        "batch/test_expanding.py",
        "durable/test_replay.py",
        "durable/test_replayed_hooks.py",
        "providers/test_default_hosts.py",
        "providers/test_event_reader.py",
        "serving/test_mounting.py",
    ],
    "Statistics and reports of more rows than a test could run": ["evals/test_reports.py", "evals/test_statistics.py"],
    "Hundreds of cases for one stage of the compiler": [
        "models/test_agreement.py",
        "models/test_awkward_definitions.py",
        "models/test_codec.py",
        "schemas/test_import.py",
        "support/generated_models.py",
        "support/json_schemas.py",
    ],
}


def test_only_the_exceptions_import_private_modules():
    files = {file.relative_to(ROOT / "tests").as_posix(): file for file in (ROOT / "tests").rglob("*.py")}
    found = [name for name, file in files.items() if PRIVATE.search(file.read_text("utf-8"))]
    allowed = tuple(path for paths in EXCEPTIONS.values() for path in paths)
    assert [name for name in found if not name.startswith(allowed)] == []
    assert [path for path in allowed if not any(name.startswith(path) for name in found)] == []
