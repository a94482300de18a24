"""The examples that explain each code are true."""

import pytest

from agentc_compiler.cli.explain import all_codes
from support.project import Scratch

WITH_EXAMPLES = [code for code in all_codes() if code.wrong]


def test_names_are_distinct():
    names = [code.name for code in all_codes()]
    assert len(names) == len(set(names)) > 30


@pytest.mark.parametrize("code", WITH_EXAMPLES, ids=lambda code: code.name)
def test_examples(code, tmp_path):
    project = Scratch(tmp_path)
    for path, text in code.files.items():
        project.write(path, text)
    needs_mypy = any(path.endswith(".py") for path in code.files)

    project.spec("example", code.wrong)
    assert {found["code"] for found in project.build(needs_mypy)} == {code.name}
    project.spec("example", code.right)
    assert project.build(needs_mypy) == []
