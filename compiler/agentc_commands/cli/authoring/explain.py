"""`agentc explain`."""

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
        for code in all_codes():
            click.echo(code.name.ljust(column) + shorten(code.explanation, _WIDTH - column, placeholder="..."))
        return
    # People paste the whole of `error[unknown-key]:`.
    bare = re.sub(r"^\w*\[|\]:?$", "", name.strip()).lower()
    if bare not in codes:
        match = closest(bare, codes)
        help = f"did you mean '{match}'?" if match else "'agentc explain' lists them."
        raise click.UsageError(f"There is no code '{name}': {help}")
    click.echo(_entry(codes[bare]))


def _entry(code: Code) -> str:
    examples = (f"{title}\n\n{indent(text, '    ')}" for title, text in _examples(code))
    return "\n\n".join([click.style(code.name, bold=True), _wrapped(code.explanation), *examples])


def _examples(code: Code) -> Iterator[tuple[str, str]]:
    for path, text in code.files.items():
        yield f"With `{path}`:", text.strip("\n")
    if code.wrong:
        yield "Wrong:", code.wrong.strip("\n")
        yield "Right:", code.right.strip("\n")


def _wrapped(text: str) -> str:
    return "\n\n".join(
        fill(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False) for paragraph in text.split("\n\n")
    )
