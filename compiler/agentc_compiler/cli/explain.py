"""`agentc explain`, and the reference page of codes."""

import importlib
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill, indent, shorten

import click

import agentc_compiler
from agentc_compiler.diagnostics import Code
from agentc_compiler.diagnostics.wording import closest

_WIDTH = 100
_INTRODUCTION = """\
<!-- Generated from the compiler's codes by `UPDATE_GOLDEN=1 pytest tests/cli/test_explain.py`. Do not edit. -->

# Diagnostics

Every error and warning has a code, as in `error[unknown-key]`, which does not change between versions.
`agentc explain CODE` prints its entry from this page. Most examples leave out the `model` line."""


def all_codes() -> list[Code]:
    root = Path(agentc_compiler.__file__).parent
    names = (".".join(path.relative_to(root.parent).with_suffix("").parts) for path in root.rglob("codes.py"))
    modules = map(importlib.import_module, names)
    found = {id(value): value for module in modules for value in vars(module).values() if isinstance(value, Code)}
    return sorted(found.values(), key=lambda code: code.name)


def explain(name: str | None) -> None:
    codes = {code.name: code for code in all_codes()}
    if name is None:
        column = max(map(len, codes)) + 2
        for code in codes.values():
            click.echo(code.name.ljust(column) + shorten(code.explanation, _WIDTH - column, placeholder="..."))
        return
    # People paste the whole of `error[unknown-key]:`.
    bare = re.sub(r"^\w*\[|\]:?$", "", name.strip()).lower()
    if bare not in codes:
        match = closest(bare, codes)
        help = f"did you mean '{match}'?" if match else "'agentc explain' lists them."
        raise click.UsageError(f"There is no code '{name}': {help}")
    click.echo(_plain_entry(codes[bare]))


def reference_page() -> str:
    """docs/diagnostics.md"""
    return "\n\n".join([_INTRODUCTION, *map(_markdown_entry, all_codes())]) + "\n"


def _plain_entry(code: Code) -> str:
    examples = (f"{title}\n\n{indent(text, '    ')}" for title, _, text in _examples(code))
    return "\n\n".join([click.style(code.name, bold=True), _wrapped(code.explanation), *examples])


def _markdown_entry(code: Code) -> str:
    examples = (f"{title}\n\n```{language}\n{text}\n```" for title, language, text in _examples(code))
    return "\n\n".join([f"## {code.name}", _wrapped(code.explanation), *examples])


def _examples(code: Code) -> Iterator[tuple[str, str, str]]:
    """Each has a title, a language and a text. The tests of the docs would build `yaml` blocks, so these are `yml`."""
    for path, text in code.files.items():
        yield f"With `{path}`:", Path(path).suffix[1:].replace("yaml", "yml"), text.strip("\n")
    if code.wrong:
        yield "Wrong:", "yml", code.wrong.strip("\n")
        yield "Right:", "yml", code.right.strip("\n")


def _wrapped(text: str) -> str:
    return "\n\n".join(
        fill(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False) for paragraph in text.split("\n\n")
    )
