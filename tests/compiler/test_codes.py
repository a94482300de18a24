"""The examples that explain each code are true."""

import pytest

from support.codes import code_names, entry


def test_names_are_distinct():
    assert len(code_names()) == len(set(code_names())) > 30


@pytest.mark.parametrize("name", [name for name in code_names() if "Wrong" in entry(name)[1]])
def test_examples(name, scratch):
    examples = entry(name)[1]
    files = {title.split("`")[1]: text for title, text in examples.items() if title.startswith("With")}
    for path, text in files.items():
        scratch.write(path, f"{text}\n")
    needs_mypy = any(path.endswith(".py") for path in files)

    scratch.spec("example", examples["Wrong"])
    assert {found["code"] for found in scratch.build(needs_mypy)} == {name}
    scratch.spec("example", examples["Right"])
    assert scratch.build(needs_mypy) == []
