"""The public names, parameters, commands, flags and codes are those in surface.txt.

A release may add to them, and never take one away. After adding, `UPDATE_GOLDEN=1` rewrites the file for review.
"""

import importlib
import inspect
import os
import pkgutil
from pathlib import Path

import click

import agentc_runtime
from agentc_compiler.cli import main
from agentc_compiler.cli.explain import all_codes

SURFACE = Path(__file__).with_name("surface.txt")
MADE_ONLY_BY_AGENTC = ("Agent", "AgentRun", "App", "Paused", "ReplySink", "RunContext", "StreamedRun", "Tool")


def parameters(function):
    """Without the types and the values of defaults, which Pythons print differently."""
    signature = inspect.signature(function)
    bare = (
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in signature.parameters.values()
        if not each.name.startswith("_")
    )
    return str(inspect.Signature(bare, __validate_parameters__=False)).replace("Ellipsis", "...")


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("agentc_runtime")


def described(name, thing, *, with_members):
    if inspect.isroutine(thing) and is_ours(thing):
        yield name + parameters(thing)
    elif not (inspect.isclass(thing) and is_ours(thing)):
        yield name
    else:
        is_made = inspect.isfunction(thing.__init__) and (
            ".compiled." in name or thing.__name__ not in MADE_ONLY_BY_AGENTC
        )
        yield name + (parameters(thing.__init__).replace("self, ", "") if is_made else "")
        own = {key for base in thing.__mro__ if is_ours(base) for key in [*vars(base), *inspect.get_annotations(base)]}
        for member in sorted(key for key in own if with_members and not key.startswith("_")):
            yield from described(f"{name}.{member}", getattr(thing, member, None), with_members=False)


def python_names():
    inner = (found.name for found in pkgutil.walk_packages(agentc_runtime.__path__, "agentc_runtime."))
    for path in ["agentc_runtime", *sorted(name for name in inner if "._" not in name)]:
        module = importlib.import_module(path)
        for name in module.__all__:
            is_opaque = ".compiled" in path or name == "Tool"
            yield from described(f"{path}.{name}", getattr(module, name), with_members=not is_opaque)


def commands():
    for name, command in sorted(main.commands.items()):
        yield " ".join(["agentc", name, *map(option, command.params)])


def option(parameter):
    choices = f"={'|'.join(parameter.type.choices)}" if isinstance(parameter.type, click.Choice) else ""
    return "/".join(parameter.opts) + choices if isinstance(parameter, click.Option) else parameter.human_readable_name


def test_the_surface_is_as_pinned():
    lines = [*commands(), *(f"code {code.name}" for code in all_codes()), *python_names()]
    if os.environ.get("UPDATE_GOLDEN"):
        SURFACE.write_text("\n".join(lines) + "\n")
    assert lines == SURFACE.read_text().splitlines()
